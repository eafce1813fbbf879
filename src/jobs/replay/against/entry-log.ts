import { parseJson } from "../../../json/value.ts";
import type { Entry } from "../../../recording/entry.ts";
import { LineStore, type StoredLine } from "../line-store.ts";

/** The entries of a run, kept small until both runs are over and can be compared. */
export class EntryLog {
  private readonly store: LineStore;
  private readonly lines = new Map<number, StoredLine>();

  constructor(name: string) {
    this.store = new LineStore(name);
  }

  add({ line, t, direction, conn, size, json, deliberate, event, meta }: Entry): void {
    if (!json && !meta) return;
    const head = JSON.stringify({ line, t, direction, conn, size, deliberate, event, meta });
    this.lines.set(line, this.store.add(`${head}\n${json?.source ?? ""}`));
  }

  at(line: number): Entry {
    const text = (this.lines.get(line) as StoredLine).source;
    const cut = text.indexOf("\n");
    const entry: Entry = JSON.parse(text.slice(0, cut));
    if (!entry.meta) entry.json = parseJson(text.slice(cut + 1));
    return entry;
  }

  *[Symbol.iterator](): Generator<Entry> {
    for (const line of this.lines.keys()) yield this.at(line);
  }
}
