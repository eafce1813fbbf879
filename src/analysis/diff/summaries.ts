import { isDeepStrictEqual } from "node:util";
import { asObject, type JsonObject, stringsIn } from "../../json/value.ts";
import { LISTS, nameOfItem } from "../../mcp/lists.ts";
import { byName, optionsById } from "./advertised.ts";
import { Changes, type Differences } from "./changes.ts";
import { type Delta, eachMember } from "./delta.ts";
import { compareProfiles, PROFILE_FIELDS, type Profile } from "./profile.ts";

const COUNTED = ["auth_methods", "models", "modes"] as const;
const OF_SESSION = /^(?:models|modes)(?:_count)?$|^current_|^config_options$/;

/** A summary's row, and what its recording adds if that is still there: the definitions behind the names. */
export interface SummaryRow {
  row: JsonObject;
  recorded?: Profile;
}

/** Both take their rows by target. */
export function compareSummaries(
  a: Record<string, SummaryRow>,
  b: Record<string, SummaryRow>,
  ignore?: string[],
): Differences {
  const changes = new Changes(ignore);
  const deltas = eachMember(a, b, (before, after) => compareRows(before as SummaryRow, after as SummaryRow));
  changes.add(deltas, ["agents"]);
  return changes.result();
}

function compareRows(a: SummaryRow | undefined, b: SummaryRow | undefined): Delta[] {
  if (!a || !b) return [{ path: [], before: a && brief(a), after: b && brief(b), breaking: !b }];
  const [before, after] = [profileOf(a.row), profileOf(b.row)];
  const unsaid: Delta[] = [];
  for (const field of COUNTED) {
    if (before[field] && after[field]) before[`${field}_count`] = after[`${field}_count`] = undefined;
  }
  for (const { name } of LISTS) {
    if (!before[name] || !after[name]) continue;
    const [listA, listB] = [definitions(a, name), definitions(b, name)];
    if (listA && listB) [before[name], after[name]] = [listA, listB];
    else if (stringsIn(a.row[name]).length > 0) {
      unsaid.push({ path: [name], excuse: "compared by name only: a recording is missing" });
    }
  }
  return [...compareProfiles(before, after), ...unsaid];
}

const brief = ({ row }: SummaryRow): JsonObject => ({ status: row.status, agent_version: row.agent_version });

/** The recording's list, unless it is of another run than the row. */
function definitions({ row, recorded }: SummaryRow, list: (typeof LISTS)[number]["name"]): unknown {
  const items = recorded?.[list];
  const names = Object.values(asObject(items)).map((item) => nameOfItem(asObject(item)));
  return isDeepStrictEqual(names.sort(), stringsIn(row[list]).sort()) ? items : undefined;
}

/** A row has empty lists and nulls also for what its run never got to see. */
function profileOf(row: JsonObject): Profile {
  const { status } = row;
  if (status !== "ok" && !row.protocol_version) return { status };
  const hadSession = status === "ok" || Boolean(row.session_id);
  const fields = PROFILE_FIELDS.filter((field) => hadSession || !OF_SESSION.test(field));
  const profile: Profile = Object.fromEntries(fields.map((field) => [field, row[field]]));
  profile.config_options &&= optionsById(row.config_options);
  if (stringsIn(row.commands).length === 0) profile.commands = undefined;
  for (const { name } of LISTS) {
    const names = status === "ok" && Array.isArray(row[name]) ? stringsIn(row[name]) : undefined;
    profile[name] = names && byName(names.map((item) => ({ name: item })));
  }
  return profile;
}
