import { deflateRawSync, inflateRawSync } from "node:zlib";
import { RepeatParser } from "../../../json/repeat-parser.ts";
import { createEntry, type Entry } from "../../../recording/entry.ts";
import { MAX_STORED_BYTES } from "../line-store.ts";

const BLOCK_CHARACTERS = 2 ** 16;
// JSON text cannot hold it.
const SEPARATOR = "\0";

/** The frames and events of a run, packed until both runs are over and can be compared. */
export class EntryLog {
  private readonly blocks: Buffer[] = [];
  private unpacked = "";
  private bytes = 0;

  /** It has stopped taking entries. */
  get isFull(): boolean {
    return this.bytes > MAX_STORED_BYTES;
  }

  add({ line, t, direction, conn, deliberate, event, meta, json, size }: Entry): void {
    if ((!json && !meta) || this.isFull) return;
    const head = JSON.stringify([line, t, direction, conn, deliberate, event, meta]);
    this.bytes += size || head.length;
    this.unpacked += head + SEPARATOR + (json?.source ?? "") + SEPARATOR;
    if (this.unpacked.length > BLOCK_CHARACTERS) this.pack();
  }

  *[Symbol.iterator](): Generator<Entry> {
    this.pack();
    const parser = new RepeatParser();
    for (const block of this.blocks) {
      const parts = inflateRawSync(block).toString().split(SEPARATOR);
      for (let at = 1; at < parts.length; at += 2) {
        const [line, t, direction, conn, deliberate, event, meta] = JSON.parse(parts[at - 1] as string);
        const entry = createEntry(line, t, direction, conn);
        if (deliberate) entry.deliberate = true;
        if (meta) Object.assign(entry, { event, meta });
        else entry.json = parser.parse(parts[at] as string);
        yield entry;
      }
    }
  }

  private pack(): void {
    // The copy lets go of zlib's larger buffer.
    this.blocks.push(Buffer.from(deflateRawSync(this.unpacked, { level: 1 })));
    this.unpacked = "";
  }
}
