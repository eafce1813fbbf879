import { UsageError } from "../base/errors.ts";
import { type Block, LineFramer } from "../framer/line-framer.ts";
import { splitLines } from "../framer/split-lines.ts";
import { type JsonObject, MAX_DEPTH, nestsTooDeep } from "../json/value.ts";
import type { Entry } from "./entry.ts";
import { chunksOf } from "./reading/chunks.ts";
import { EntryDecoder } from "./reading/entry-decoder.ts";
import { ReadMasker } from "./reading/read-masker.ts";
import type { Redactor } from "./redaction/redactor.ts";
import { writerState } from "./writer.ts";

export { wallClockOf } from "./reading/entry-decoder.ts";

// Escaping can make an entry six times the size of the line that it holds.
const MAX_ENTRY_BYTES = 400 * 2 ** 20;

export interface RecordingVisitor {
  entry(entry: Entry): void;
  /** A line that is torn, or is not an entry. Reading goes on. */
  skipped(line: number, reason: string): void;
  /** Awaited after the entries of each read, so that a slow consumer holds the reader back. */
  afterRead?(): Promise<void> | undefined | void;
  /** When following: all that has been written so far is read. */
  idle?(): Promise<void> | undefined | void;
}

export interface ReadPlan {
  /** Goes on as the file grows, until its `close` entry or the death of its writer. */
  follow?: boolean;
  /** Ends the read quietly, once the entries of the current read are through. */
  signal?: AbortSignal;
  /** Masks a recording that was not masked when it was written. */
  redactor?: Redactor;
}

/** Streams a recording of wiredbg or acpdbg. A file without a single entry is a usage error. */
export async function readRecording(file: string, visitor: RecordingVisitor, plan: ReadPlan = {}): Promise<void> {
  const framer = new LineFramer(MAX_ENTRY_BYTES);
  const lines = new LineReader(file, visitor, plan.redactor && new ReadMasker(plan.redactor));
  const following = plan.follow ? { mayGrow: () => lines.mayGrow(), caughtUp: () => visitor.idle?.() } : undefined;
  let first = true;
  for await (const chunk of chunksOf(file, plan.signal, following)) {
    lines.read(framer.push(chunk));
    if (first && lines.entries === 0 && chunk.includes(0))
      throw new UsageError(`${file} is not a recording: it is binary. Unpack it, or save it as UTF-8.`);
    first = false;
    await visitor.afterRead?.();
  }
  if (plan.signal?.aborted) return;
  lines.read(framer.end());
  if (lines.entries === 0) {
    const why = first
      ? "it is empty"
      : 'none of its lines is an entry, which is a whole JSON object with a "direction" and a frame, line or event';
    throw new UsageError(`${file} is not a recording: ${why}.`);
  }
  await visitor.afterRead?.();
}

class LineReader {
  entries = 0;
  private lines = 0;
  private start?: JsonObject;
  private closed = false;
  private readonly decoder = new EntryDecoder();

  constructor(
    private readonly file: string,
    private readonly visitor: RecordingVisitor,
    private readonly masker?: ReadMasker,
  ) {}

  mayGrow(): boolean {
    if (this.closed || (this.lines > 0 && this.entries === 0)) return false;
    return writerState(this.start, this.file) !== "dead";
  }

  read(blocks: Block[]): void {
    for (const { bytes, piece } of blocks) {
      if (piece === "first") this.visitor.skipped(++this.lines, "too long to be an entry");
      if (!piece) this.readBlock(bytes);
    }
  }

  private readBlock(bytes: Buffer): void {
    const { decoder, masker, visitor } = this;
    for (const line of splitLines(bytes)) {
      const entry = decoder.decode(line, ++this.lines);
      if (entry) {
        this.entries++;
        if (entry.direction === "meta") this.noteEvent(entry);
        masker?.mask(entry);
        visitor.entry(entry);
      } else if (line.text.trim() !== "") {
        const torn = line.eol === "none" && line.text.startsWith("{");
        if (nestsTooDeep(line.text)) visitor.skipped(this.lines, `it nests past the limit of ${MAX_DEPTH} levels`);
        else if (!torn) visitor.skipped(this.lines, "not an entry");
        // A live writer may be in the middle of that line.
        else if (writerState(this.start, this.file) !== "alive")
          visitor.skipped(this.lines, "torn: its writer was cut off");
      }
    }
  }

  private noteEvent({ event, meta }: Entry): void {
    if (event === "start") this.start = meta;
    if (event === "start" || event === "close") this.closed = event === "close";
  }
}
