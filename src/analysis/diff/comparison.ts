import { clip, counted, formatCount } from "../../base/wording.ts";
import { asObject, type JsonObject, without } from "../../json/value.ts";
import { holdsMask } from "../../recording/redaction/secret.ts";
import type { Call, CallLog, MadeCall } from "./call-log.ts";
import { Changes, type Differences } from "./changes.ts";
import { type Delta, isMembers, judged } from "./delta.ts";
import { compareProfiles } from "./profile.ts";
import { MAX_REPLY_LENGTH, type Snapshot } from "./snapshot.ts";
import { comparable, compareValues, typeOf } from "./values.ts";

// Past the first, calls are compared early to free their memory. Past the second, unpaired ones are given up.
const HELD_BYTES = { settle: 4 * 2 ** 20, most: 24 * 2 ** 20 };

export interface RunDifferences extends Differences {
  calls_compared: number;
}

/** What changed from run `a` to run `b`. It uses up the calls of both. */
export function compareSnapshots(a: Snapshot, b: Snapshot, ignore?: string[]): RunDifferences {
  return new Comparison(a, b, ignore).result();
}

export class Comparison {
  private readonly changes: Changes;
  private compared = 0;
  /** Calls are no longer kept until the end. */
  private early = false;

  constructor(
    private readonly a: Snapshot,
    private readonly b: Snapshot,
    ignore?: string[],
  ) {
    this.changes = new Changes(ignore);
  }

  /** Keeps memory flat while two long recordings are read side by side. */
  relieve(): void {
    const [a, b] = [this.a.calls, this.b.calls];
    if (this.early) this.passTwins(a, b);
    else for (const log of [a, b]) log.groupAll();
    if (Math.min(a.bytes, b.bytes) > HELD_BYTES.settle || Math.max(a.bytes, b.bytes) > HELD_BYTES.most) {
      this.early = true;
      for (const [key, { length }] of a.byRequest) {
        const count = Math.min(length, b.byRequest.get(key)?.length ?? 0);
        if (count > 0) this.compareInOrder(key, a.take(key, count), b.take(key, count));
      }
    }
    for (const log of [a, b]) if (log.bytes > HELD_BYTES.most) forgetOldest(log);
  }

  result(): RunDifferences {
    const [a, b] = [this.a.calls, this.b.calls];
    for (const log of [a, b]) log.groupAll();
    this.changes.add(compareProfiles(this.a.advertised.profile(), this.b.advertised.profile()));
    for (const key of a.byRequest.keys()) if (b.byRequest.has(key)) this.compareRepeats(key, a.take(key), b.take(key));
    const unpaired = Object.entries({ A: a, B: b })
      .filter(([, { total }]) => total > this.compared)
      .map(([side, { total }]) => `${counted(total - this.compared, "call")} that only ${side} made`);
    if (unpaired.length > 0)
      this.changes.add([{ path: ["calls"], excuse: `not compared: ${unpaired.join(", and ")}` }]);
    if (this.a.hasCutReply || this.b.hasCutReply) {
      const excuse = `not compared past the limit of ${formatCount(MAX_REPLY_LENGTH)} characters`;
      this.changes.add([{ path: ["calls", "session/prompt", "result", "text"], excuse }]);
    }
    return { ...this.changes.result(), calls_compared: this.compared };
  }

  /** The runs' nth calls, if they are alike to the letter, need no closer look. */
  private passTwins(a: CallLog, b: CallLog): void {
    const lead = a.total - a.ungrouped.length - (b.total - b.ungrouped.length);
    const behind = lead > 0 ? b : a;
    for (const call of behind.ungrouped.splice(0, Math.abs(lead))) behind.group(call);
    const ofA = a.ungrouped.splice(0, b.ungrouped.length);
    for (const [index, y] of b.ungrouped.splice(0, ofA.length).entries()) {
      const x = ofA[index] as MadeCall;
      const twins = x.answer === y.answer && x.request.source === y.request.source;
      if (twins && !holdsMask(x.answer)) this.compared++;
      else {
        a.group(x);
        b.group(y);
      }
    }
  }

  /** A client that polls asks more often in one run than in another. What counts then is the last answer. */
  private compareRepeats(key: string, before: Call[], after: Call[]): void {
    const [lastA, lastB] = [before.at(-1) as Call, after.at(-1) as Call];
    const polled = before.length !== after.length && !this.changes.matter(compareCalls(lastA, lastB), lastA.path);
    if (polled) this.compareInOrder(key, [lastA], [lastB]);
    else this.compareInOrder(key, before.slice(0, after.length), after);
  }

  private compareInOrder(key: string, before: Call[], after: Call[]): void {
    for (const [index, a] of before.entries()) {
      const b = after[index] as Call;
      const deltas = compareCalls(a, b);
      if (deltas.length > 0)
        this.changes.add(deltas, a.path, { request: clip(key, 300), line_a: a.line, line_b: b.line });
      this.compared++;
    }
  }
}

function forgetOldest(log: CallLog): void {
  for (const [key, { length }] of log.byRequest) {
    if (log.bytes < HELD_BYTES.most / 2) return;
    log.take(key, length > 1 ? Math.ceil(length / 2) : 1);
  }
}

function compareCalls(a: Call, b: Call): Delta[] {
  if (a.answer === b.answer && !holdsMask(a.answer)) return [];
  const [before, after] = [outcomeOf(a), outcomeOf(b)];
  if (before.kind !== after.kind) {
    const effect = `it ${before.kind}, and now it ${after.kind}`;
    const breaking = before.kind === "succeeded" || after.kind === "got no answer";
    return [{ path: [], before: before.value, after: after.value, breaking, effect }];
  }
  // A client breaks on a member that is gone or has another type, not on another value or a shorter list.
  const breaks = ({ path, before, after }: Delta): boolean =>
    after === undefined
      ? typeof path.at(-1) === "string"
      : before !== undefined && before !== null && typeOf(before) !== typeOf(after);
  return judged(compareValues(before.value, after.value, true), breaks);
}

function outcomeOf({ answer }: Call): { kind: "succeeded" | "failed" | "got no answer"; value: unknown } {
  const { result, error } = asObject(comparable(answer));
  if (error !== undefined && error !== null) return { kind: "failed", value: { error } };
  if (result === undefined) return { kind: "got no answer", value: null };
  const value = { result: isMembers(result) ? essentials(result) : result };
  return { kind: asObject(result).isError === true ? "failed" : "succeeded", value };
}

/** Without what a revision adds to every result, and what only spells out a default. */
function essentials(result: JsonObject): JsonObject {
  const defaults = [result.isError === false && "isError", result.resultType === "complete" && "resultType"];
  return without(result, ["_meta", "ttlMs", "cacheScope", ...defaults.filter((key) => key !== false)]);
}
