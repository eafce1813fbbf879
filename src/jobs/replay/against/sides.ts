// The two runs as the comparison sees them: only the calls that both made, under the same names.
import { Analysis } from "../../../analysis/analysis.ts";
import { Snapshot } from "../../../analysis/diff/snapshot.ts";
import { parseJson } from "../../../json/value.ts";
import type { Entry } from "../../../recording/entry.ts";
import { idOf, kindOf, type Message } from "../../../wire/message.ts";
import { enqueue, type Fifo } from "../fifo.ts";
import { replaceAt } from "../references.ts";
import type { Cue } from "../script.ts";
import type { Sent } from "./client.ts";
import type { EntryLog } from "./entry-log.ts";
import type { LiveHandles } from "./live-handles.ts";

export function snapshotOf(entries: Iterable<Entry>, mask: (text: string) => string): Snapshot {
  const analysis = new Analysis([]);
  const snapshot = new Snapshot(analysis, mask);
  for (const entry of entries) analysis.add(entry);
  return snapshot;
}

/** The entries of one connection, less the requests of `leftOut` and their responses. */
export function* recordedSide(entries: EntryLog, conn: number, leftOut: Cue[]): Generator<Entry> {
  const lines = new Set(leftOut.flatMap(({ line, response }) => [line, response?.line]));
  for (const entry of entries)
    if ((entry.conn === conn || entry.event === "close") && !lines.has(entry.line)) yield entry;
}

/** The live entries, with each request as it was recorded. wiredbg's own requests and spare polls are left out. */
export function* liveSide(live: EntryLog, requests: Sent[], handles: LiveHandles): Generator<Entry> {
  const waiting = new Map<string | undefined, Fifo<Sent>>();
  for (const sent of requests) enqueue(waiting, sent.id, sent);
  // For a transport that has to send a request again.
  const latest = new Map(requests.map((sent): [unknown, Sent] => [sent.id, sent]));
  const dropped = new Set<string | undefined>();
  for (const entry of live) {
    const message = entry.json as Message | undefined;
    const [kind, id] = message ? [kindOf(message.value), idOf(message)] : [];
    if (message && entry.direction === "received") {
      if (kind === "response" && dropped.delete(id)) continue;
      const source = handles.reverse(message.source);
      if (source !== message.source) entry.json = parseJson(source) ?? message;
    } else if (kind === "request") {
      const cue = (waiting.get(id)?.shift() ?? latest.get(id))?.cue;
      const original = cue?.shown ?? cue?.message;
      if (!original) {
        dropped.add(id);
        continue;
      }
      entry.json = parseJson(id === cue?.id ? original.source : replaceAt(original.source, ["id"], id ?? "null"));
    }
    yield entry;
  }
}
