import { asObject, type JsonObject, objectsIn, without } from "../../json/value.ts";
import { nameOfItem } from "../../mcp/lists.ts";
import { isStateless } from "../../mcp/revisions.ts";
import { holdsMask } from "../../recording/redaction/secret.ts";
import { type Delta, eachMember, isMembers, judged, MASKED, under } from "./delta.ts";
import { compareSchemas } from "./schemas.ts";
import { compareSets, compareValues } from "./values.ts";

/** What a peer advertised, under the names that `--json` uses. What a run did not see is undefined. */
export type Profile = Partial<Record<keyof typeof FIELDS, unknown>>;

type Comparer = (before: unknown, after: unknown) => Delta[];

const isLoss = ({ after }: Delta): boolean => after === undefined;
const plain: Comparer = (before, after) => compareValues(before, after);
const breaksIf =
  (breaks: (delta: Delta) => boolean): Comparer =>
  (before, after) =>
    judged(plain(before, after), breaks);
const names: Comparer = (before, after) => judged(compareSets([before].flat(), [after].flat()), isLoss);
const count = breaksIf(
  ({ before, after }) => typeof before === "number" && typeof after === "number" && after < before,
);

/** Definitions by name. To lose one is breaking. */
function named(compare: (before: JsonObject, after: JsonObject) => Delta[]): Comparer {
  return (a, b) =>
    eachMember(asObject(a), asObject(b), (before, after, name) => {
      // Most are alike to the letter, which is far quicker to see than that they mean the same.
      if (isMembers(before) && isMembers(after)) return plain(before, after).length === 0 ? [] : compare(before, after);
      return [{ path: [], before, after, breaking: after === undefined, excuse: holdsMask(name) ? MASKED : undefined }];
    });
}

const FIELDS = {
  status: breaksIf(({ before }) => before === "ok"),
  protocol: breaksIf(() => true),
  protocol_version: breaksIf(({ before, after }) => !isLaterInEra(before, after)),
  protocol_versions: names,
  agent_name: plain,
  agent_version: plain,
  instructions: plain,
  capabilities: compareCapabilities,
  auth_methods: names,
  auth_methods_count: count,
  models: names,
  models_count: count,
  current_model_id: plain,
  modes: names,
  modes_count: count,
  current_mode_id: plain,
  config_options: named(compareOptions),
  commands: names,
  tools: named(compareTools),
  prompts: named(comparePrompts),
  resources: named((a, b) => compareValues(without(a, ["uri"]), without(b, ["uri"]))),
  resource_templates: named(plain),
} satisfies Record<string, Comparer>;

export const PROFILE_FIELDS = Object.keys(FIELDS) as (keyof Profile)[];

export function compareProfiles(a: Profile, b: Profile): Delta[] {
  if (a.status === b.status && a.status !== "ok" && !a.protocol_version && !b.protocol_version) {
    return [{ path: ["capabilities"], excuse: "not compared: neither run completed a handshake" }];
  }
  return PROFILE_FIELDS.flatMap((field) => {
    const [before, after] = [a[field], b[field]];
    if (before === undefined && after === undefined) return [];
    if (before !== undefined && after !== undefined) return under([field], FIELDS[field](before, after));
    // A run that stopped earlier saw less, which its status already says.
    if (a.status !== b.status) return [];
    return { path: [field], excuse: `not compared: only ${before === undefined ? "B" : "A"} has it` };
  });
}

/** An MCP server that moves to a later revision still agrees to the earlier one, as a rule. */
function isLaterInEra(before: unknown, after: unknown): boolean {
  if (typeof before !== "string" || typeof after !== "string") return false;
  return after > before && isStateless(after) === isStateless(before);
}

/** `false` and `null` say the same as nothing. */
function compareCapabilities(before: unknown, after: unknown, key?: string): Delta[] {
  if (key === "_meta") return plain(before, after);
  if (isMembers(before) && isMembers(after)) return eachMember(before, after, compareCapabilities);
  const offers = (value: unknown): boolean => value !== undefined && value !== null && value !== false;
  if (!offers(before) && !offers(after)) return [];
  return judged(plain(before, after), (delta) => !offers(delta.after));
}

function compareOptions(a: JsonObject, b: JsonObject): Delta[] {
  return eachMember(a, b, (before, after, key) =>
    key === "values" ? names(before, after) : judged(plain(before, after), () => key === "type"),
  );
}

function compareTools(a: JsonObject, b: JsonObject): Delta[] {
  return eachMember(a, b, (before, after, key) => {
    if (key === "inputSchema") return compareSchemas(before, after, "input");
    if (key === "outputSchema" && before && after) return compareSchemas(before, after, "output");
    if (key === "outputSchema") return judged(plain(before, after), isLoss);
    // A tool that must be run as a task refuses a plain call.
    if (key === "execution") return judged(plain(before ?? {}, after ?? {}), (delta) => delta.after === "required");
    return key === "annotations" ? plain(before ?? {}, after ?? {}) : plain(before, after);
  });
}

function comparePrompts(a: JsonObject, b: JsonObject): Delta[] {
  const byName = (list: unknown): JsonObject =>
    Object.fromEntries(
      objectsIn(list).map((item) => [nameOfItem(item), { ...item, required: item.required === true }]),
    );
  const breaks = ({ path, after }: Delta): boolean =>
    path.length === 1 ? after === undefined || asObject(after).required === true : path[1] === "required" && !!after;
  return [
    ...plain(without(a, ["arguments"]), without(b, ["arguments"])),
    ...under(["arguments"], judged(plain(byName(a.arguments), byName(b.arguments)), breaks)),
  ];
}
