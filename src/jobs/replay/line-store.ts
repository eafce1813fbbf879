import { UsageError } from "../../base/errors.ts";
import { formatCount, formatSize } from "../../base/wording.ts";
import type { JsonObject } from "../../json/value.ts";
import type { Message } from "../../wire/message.ts";

export const MAX_STORED_BYTES = 2 ** 30;
const MAX_STORED_LINES = 2_000_000;
const SLAB_BYTES = 4 * 2 ** 20;

/** Callers ask one message several things in a row. */
let lastParsed: { line: StoredLine; value: JsonObject } | undefined;

/** Bytes in a `LineStore`. They are decoded and parsed on each use, since a parsed frame takes several times the room. */
export class StoredLine implements Message {
  constructor(
    private readonly slab: Buffer,
    private readonly start: number,
    private end: number,
  ) {}

  get size(): number {
    return this.end - this.start;
  }

  get bytes(): Buffer {
    return this.slab.subarray(this.start, this.end);
  }

  get source(): string {
    return this.slab.toString("utf8", this.start, this.end);
  }

  /** Only of a line that is one message. */
  get value(): JsonObject {
    if (lastParsed?.line !== this) lastParsed = { line: this, value: JSON.parse(this.source) };
    return lastParsed.value;
  }

  /** Grows by `next`, if that is stored right behind it. */
  absorb(next: StoredLine): boolean {
    const adjacent = next.slab === this.slab && next.start === this.end;
    if (adjacent) this.end = next.end;
    return adjacent;
  }
}

/** Holds the lines of a run outside the heap, in no more room than their bytes take. */
export class LineStore {
  private slab = Buffer.alloc(0);
  private used = 0;
  private bytes = 0;
  private lines = 0;

  /** `name` says in a refusal whose lines they are. */
  constructor(private readonly name: string) {}

  add(line: string | Buffer): StoredLine {
    const size = Buffer.byteLength(line);
    this.bytes += size;
    if (this.bytes > MAX_STORED_BYTES) throw tooLarge(this.name);
    if (++this.lines > MAX_STORED_LINES)
      throw tooLarge(this.name, `${formatCount(MAX_STORED_LINES)} messages and other lines`);
    if (this.used + size > this.slab.length) {
      this.slab = Buffer.allocUnsafeSlow(Math.max(size, SLAB_BYTES));
      this.used = 0;
    }
    const start = this.used;
    this.used += typeof line === "string" ? this.slab.write(line, start) : line.copy(this.slab, start);
    return new StoredLine(this.slab, start, this.used);
  }
}

export function tooLarge(name: string, limit = formatSize(MAX_STORED_BYTES)): UsageError {
  return new UsageError(`${name} is too large to hold: the limit is ${limit}.`);
}
