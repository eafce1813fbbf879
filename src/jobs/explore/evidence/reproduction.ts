import { findUses, handlesIn, type Use } from "../../../flows/derive/handles.ts";
import { SavedValues } from "../../../flows/derive/saved-values.ts";
import { writeArguments } from "../../../flows/derive/steps.ts";
import { RawJson } from "../../../json/stringify.ts";
import type { JsonObject } from "../../../json/value.ts";
import type { PlannedCall } from "../machine.ts";
import type { RecordedCall } from "./calls.ts";
import type { Evidence } from "./evidence.ts";
import type { Sighting } from "./sighting.ts";

/** The steps that bring an anomaly about again. The last one fails for as long as the fault is there. */
export function flowFor({ call: last, kind, check, line }: Sighting, evidence: Evidence): JsonObject[] {
  if (!last) return [];
  // What showed before the first call needs no state.
  const { restore, needed }: LeadUp =
    line < last.requestLine ? { needed: new Set([last]) } : leadUp(last, kind, evidence);
  const earlier = evidence.calls.list
    .slice(0, last.index + 1)
    .filter((call) => call.conn === last.conn && (needed.has(call) || call.result !== undefined));
  // The next run gets other ids, so the calls that returned them come along, and save them.
  const uses = findUses(earlier).map((all) => all.filter((use) => handlesIn([use]).some(({ opaque }) => opaque)));
  const usesAt = (at: number): Use[] => (needed.has(earlier[at] as RecordedCall) ? (uses[at] ?? []) : []);
  for (let at = earlier.length - 1; at >= 0; at--) {
    for (const { call } of handlesIn(usesAt(at))) needed.add(earlier[call] as RecordedCall);
  }
  const variables = new SavedValues(handlesIn(earlier.flatMap((_, at) => usesAt(at))));
  const stepOf = ({ tool, args }: PlannedCall, used: Use[] = []): JsonObject => ({
    tool,
    args: args === "{}" ? undefined : new RawJson(writeArguments(args, used, variables)),
  });
  const steps = [...earlier.entries()].filter(([, call]) => needed.has(call));
  const written = steps.map(([at, call]): JsonObject => {
    const save = variables.savedBy(at);
    // Invalid arguments that crash or hang the server are refused once that is fixed.
    const refused = call.outcome === "failed" || (call.outcome === "unanswered" && call.deliberate);
    const refusal = refused ? { expect_error: true } : {};
    return {
      ...stepOf(call, uses[at]),
      save: save.size > 0 ? Object.fromEntries(save) : undefined,
      ...((call === last && check) || refusal),
    };
  });
  const start = steps.findIndex(([, { index }]) => restore && index >= restore.index);
  return restore ? written.toSpliced(start, 0, stepOf(restore)) : written;
}

interface LeadUp {
  needed: Set<RecordedCall>;
  /** A force that stands in for all that came before the call at `index`. */
  restore?: PlannedCall & { index: number };
}

/** The calls that led to `last`, from the latest point at which a force can put the app in the same state. */
function leadUp(last: RecordedCall, kind: Sighting["kind"], { calls, app, mask }: Evidence): LeadUp {
  const needed = new Set([last]);
  const lost = kind === "crash" || kind === "hang";
  // A force may be the cause itself, and then the state that it left matters too.
  let causeFound = !last.readOnly;
  for (let call: RecordedCall | undefined = last; call?.conn === last.conn; call = calls.list[call.index - 1]) {
    const arrival = app?.states.arrivals.get(call);
    const force = arrival && app?.machine.forcing(arrival.source);
    if (force) return { needed, restore: { tool: force.tool, args: mask(force.args), index: call.index } };
    // A read-only call changes no state, but it may log, and a tool may wear out.
    const mayMatter = !call.reading && (kind === "log" || last.reading ? !causeFound : lost && call.tool === last.tool);
    if (call === last || (call.readOnly && !mayMatter)) continue;
    needed.add(call);
    const landing = app?.forces.landings.get(call);
    if (causeFound && landing && landing.landed === landing.wanted) break;
    causeFound ||= !call.readOnly;
  }
  return { needed };
}
