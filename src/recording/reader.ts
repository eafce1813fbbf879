import { UsageError } from "../base/errors.ts";
import { type Block, LineFramer } from "../framer/line-framer.ts";
import { type Line, splitLines } from "../framer/split-lines.ts";
import { type JsonObject, pastLimit } from "../json/value.ts";
import type { Entry } from "./entry.ts";
import { chunksOf } from "./reading/chunks.ts";
import { EntryDecoder } from "./reading/entry-decoder.ts";
import { ReadMasker } from "./reading/read-masker.ts";
import type { Redactor } from "./redaction/redactor.ts";
import { writerState } from "./writer-state.ts";

export { wallClockOf } from "./reading/entry-decoder.ts";

// Escaping can make an entry six times the size of the line that it holds.
const MAX_ENTRY_MIB = 400;
const NO_ENTRY =
  'none of its lines is an entry, which is a whole JSON object with a "direction" and a frame, line or event. ' +
  "If it was pretty-printed, `jq -c .` puts each entry back on one line";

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
  const framer = new LineFramer(Number.POSITIVE_INFINITY);
  const lines = new LineReader(file, visitor, plan.redactor && new ReadMasker(plan.redactor));
  const following = plan.follow ? { mayGrow: () => lines.mayGrow(), caughtUp: () => visitor.idle?.() } : undefined;
  const refusal = (why: string): UsageError => new UsageError(`${file} is not a recording: ${why}.`);
  let empty = true;
  for await (const chunk of chunksOf(file, plan.signal, following)) {
    lines.read(framer.push(chunk));
    if (empty && lines.entries === 0 && chunk.includes(0)) throw refusal(whyBinary(chunk));
    if (framer.unfinishedBytes > MAX_ENTRY_MIB * 2 ** 20) {
      throw refusal(`line ${lines.lines + 1} is longer than the limit of ${MAX_ENTRY_MIB} MiB`);
    }
    empty = false;
    await visitor.afterRead?.();
  }
  if (plan.signal?.aborted) return;
  lines.read(framer.end());
  if (lines.entries === 0) throw refusal(empty ? "it is empty" : NO_ENTRY);
  await visitor.afterRead?.();
}

function whyBinary(start: Buffer): string {
  return ["fffe", "feff"].includes(start.toString("hex", 0, 2))
    ? "it is UTF-16, as from PowerShell's `>`. Save it as UTF-8"
    : "it is binary. Unpack it, or save it as UTF-8";
}

class LineReader {
  entries = 0;
  lines = 0;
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
    for (const { bytes } of blocks) for (const line of splitLines(bytes)) this.readLine(line);
  }

  private readLine(line: Line): void {
    const entry = this.decoder.decode(line, ++this.lines);
    if (entry) {
      this.entries++;
      if (entry.direction === "meta") this.noteEvent(entry);
      this.masker?.mask(entry);
      this.visitor.entry(entry);
    } else {
      const reason = this.whySkipped(line);
      if (reason) this.visitor.skipped(this.lines, reason);
    }
  }

  private whySkipped({ text, eol }: Line): string | undefined {
    if (text.trim() === "") return undefined;
    const excess = pastLimit(text);
    if (excess) return `it ${excess}`;
    if (eol !== "none" || !text.startsWith("{")) return "not an entry";
    // A live writer may be in the middle of that line.
    return writerState(this.start, this.file) === "alive" ? undefined : "torn: its writer was cut off";
  }

  private noteEvent({ event, meta }: Entry): void {
    if (event === "start") this.start = meta;
    if (event === "start" || event === "close") this.closed = event === "close";
  }
}
