import fs from "node:fs";
import { messageOf, UsageError } from "../base/errors.ts";
import { type Block, LineFramer } from "../framer/line-framer.ts";
import { type Line, splitLines } from "../framer/split-lines.ts";
import { childSpans } from "../json/spans.ts";
import { asObject, asString, isObject, type Json, type JsonObject, parseJson } from "../json/value.ts";
import { createEntry, DIRECTIONS, type Direction, type Entry } from "./entry.ts";
import { findFrame } from "./find-frame.ts";

// Escaping can make an entry six times the size of the line that it holds.
const MAX_ENTRY_BYTES = 400 * 2 ** 20;
const SMALL_ENTRY = 16 * 1024;

export interface RecordingVisitor {
  entry(entry: Entry): void;
  /** A line that is torn, or is not an entry. Reading goes on. */
  skipped(line: number, reason: string): void;
}

/** Streams a recording of wiredbg or acpdbg. A file without a single entry is a usage error. */
export async function readRecording(file: string, visitor: RecordingVisitor): Promise<void> {
  const framer = new LineFramer(MAX_ENTRY_BYTES);
  const decoder = new EntryDecoder(visitor);
  try {
    const stream = file === "-" ? process.stdin : fs.createReadStream(file, { highWaterMark: 2 ** 18 });
    for await (const chunk of stream) decoder.read(framer.push(chunk));
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new UsageError(`Cannot read ${file}: ${messageOf(error)}`);
  }
  decoder.read(framer.end());
  if (decoder.entries === 0) throw new UsageError(`${file} is not a recording: none of its lines is a UTF-8 entry.`);
}

class EntryDecoder {
  entries = 0;
  private lines = 0;
  private firstTime?: number;

  constructor(private readonly visitor: RecordingVisitor) {}

  read(blocks: Block[]): void {
    for (const { bytes, piece } of blocks) {
      if (piece === "first") this.visitor.skipped(++this.lines, "too long to be an entry");
      if (!piece) for (const line of splitLines(bytes)) this.decode(line);
    }
  }

  private decode({ text, eol }: Line): void {
    this.lines++;
    // This takes a BOM too.
    const source = text.trim();
    if (source === "") return;
    const stored = parseJson(source)?.value;
    if (isObject(stored) && DIRECTIONS.includes(stored.direction as Direction)) {
      this.entries++;
      this.visitor.entry(this.entryFrom(stored, source));
    } else
      this.visitor.skipped(this.lines, eol === "none" && !stored ? "torn: its writer was cut off" : "not an entry");
  }

  private entryFrom(stored: JsonObject, source: string): Entry {
    const conn = typeof stored.conn === "number" ? stored.conn : 1;
    const entry = createEntry(this.lines, this.timeOf(stored), stored.direction as Direction, conn);
    if (stored.eol === "crlf" || stored.eol === "none") entry.eol = stored.eol;
    if (stored.piece === true) entry.piece = true;
    if (stored.redacted === true) entry.redacted = true;
    if (stored.deliberate === true) entry.deliberate = true;
    if (entry.direction === "meta")
      return Object.assign(entry, { event: asString(stored.event), meta: asObject(stored.meta) });
    if (typeof stored.raw_base64 === "string") entry.bytes = Buffer.from(stored.raw_base64, "base64");
    entry.text = entry.bytes?.toString() ?? asString(stored.raw ?? stored.line);
    const key = isObject(stored.frame) ? "frame" : Array.isArray(stored.batch) ? "batch" : undefined;
    const frame = stored.json === true ? findFrame(entry.text ?? "") : undefined;
    entry.json = key ? new StoredJson(stored[key], source, key) : frame;
    entry.prefix = frame?.prefix ?? asString(stored.prefix);
    const exact = entry.text ?? (source.length > SMALL_ENTRY ? entry.json?.source : undefined);
    entry.size = entry.bytes?.length ?? (exact === undefined ? source.length : Buffer.byteLength(exact));
    return entry;
  }

  /** acpdbg's entries have no `t`. */
  private timeOf({ t, ts }: JsonObject): number {
    if (typeof t === "number") return t;
    const time = Date.parse(asString(ts) ?? "");
    if (Number.isNaN(time)) return 0;
    this.firstTime ??= time;
    return time - this.firstTime;
  }
}

/** Few frames are ever asked for their text, so it is cut out of the entry only on demand. */
class StoredJson implements Json {
  constructor(
    readonly value: unknown,
    private readonly entrySource: string,
    private readonly key: string,
  ) {}

  get source(): string {
    const span = childSpans(this.entrySource).findLast(({ key }) => key === this.key);
    return this.entrySource.slice(span?.start, span?.end);
  }
}
