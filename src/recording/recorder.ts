import { isUtf8 } from "node:buffer";
import { type Block, MAX_LINE_BYTES } from "../framer/line-framer.ts";
import { splitLines } from "../framer/split-lines.ts";
import { parseForJq, replaceLoneSurrogates } from "../json/jq-limits.ts";
import { RepeatParser } from "../json/repeat-parser.ts";
import { RawJson, stringify } from "../json/stringify.ts";
import type { Json, JsonObject } from "../json/value.ts";
import { createEntry, type Direction, type Entry, roundMs } from "./entry.ts";
import { EntryWriter } from "./entry-writer.ts";
import { findFrame } from "./find-frame.ts";
import type { Redactor } from "./redaction/redactor.ts";

const LF = Buffer.from("\n");
const CR = Buffer.from("\r");

export interface RecorderOptions {
  fd: number;
  /** Absent for `--no-redact`. */
  redactor?: Redactor;
  /** Gets the entries of each read, after they have reached the file. */
  onEntries(entries: Entry[]): void;
  /** Called once. Entries keep flowing to `onEntries`, but no longer to the file. */
  onWriteError(error: unknown): void;
}

export interface Stream {
  direction: Exclude<Direction, "meta">;
  conn: number;
}

/** Turns lines into entries: parsed, masked, numbered and written before anything acts on them. */
export class Recorder {
  /** The file could not be written. */
  broken = false;
  private readonly writer: EntryWriter;
  private readonly started = performance.now();
  private readonly parser = new RepeatParser(parseForJq);
  private lines = 0;
  private finished = false;

  constructor(private readonly options: RecorderOptions) {
    this.writer = new EntryWriter(options.fd);
  }

  get redactor(): Redactor | undefined {
    return this.options.redactor;
  }

  now(): number {
    return roundMs(performance.now() - this.started);
  }

  /** `onWritten` runs once the lines are in the file, and before they are analysed: a peer can work meanwhile. */
  record({ direction, conn }: Stream, { bytes, piece }: Block, deliberate = false, onWritten?: () => void): Entry[] {
    if (piece === "first") this.meta("oversize", { stream: direction, limit: MAX_LINE_BYTES }, conn);
    const { writer, redactor } = this;
    const t = this.now();
    const entries: Entry[] = [];
    writer.begin({ t, direction, conn });
    const lines = splitLines(bytes, piece);
    // One look at many short lines is quicker than one at each.
    const suspect = redactor && (lines.length < 8 || redactor.isSuspect(bytes.toString("latin1")));
    for (const line of lines) {
      const entry = createEntry(++this.lines, t, direction, conn);
      entry.size = line.end - line.start;
      entry.eol = line.eol;
      if (piece) entry.piece = true;
      if (deliberate) entry.deliberate = true;
      fill(entry, line.text, line.utf8 ? undefined : bytes.subarray(line.start, line.end), this.parser.parse);
      if (suspect) maskEntry(entry, redactor, this.parser.parse);
      const verbatim = direction === "stderr" ? line.utf8 : entry.text === undefined && entry.prefix === undefined;
      if (verbatim && !entry.redacted) writer.addVerbatim(entry, line, bytes);
      else writer.add(entry);
      entries.push(entry);
    }
    this.commit(entries, onWritten);
    return entries;
  }

  /** Records an HTTP body, or the data of an event, as one entry however many lines it has. */
  recordBody(stream: Stream, bytes: Buffer, deliberate = false): Entry[] {
    if (!bytes.includes(LF) && !bytes.includes(CR)) {
      return this.record(stream, { bytes: Buffer.concat([bytes, LF]) }, deliberate);
    }
    const entry = createEntry(++this.lines, this.now(), stream.direction, stream.conn);
    entry.size = bytes.length;
    if (deliberate) entry.deliberate = true;
    fill(entry, bytes.toString(), isUtf8(bytes) ? undefined : bytes);
    if (this.redactor) maskEntry(entry, this.redactor);
    if (entry.json && entry.text === undefined) entry.body = (entry.prefix ?? "") + entry.json.source;
    entry.json &&= onOneLine(entry.json);
    entry.unmasked &&= onOneLine(entry.unmasked);
    this.writer.begin(entry);
    this.writer.add(entry);
    this.commit([entry]);
    return [entry];
  }

  meta(event: string, fields: JsonObject, conn = 1): void {
    const plain = replaceLoneSurrogates(stringify(fields));
    const source = this.redactor?.maskJson({ source: plain, value: fields }) ?? plain;
    const entry = createEntry(++this.lines, this.now(), "meta", conn);
    Object.assign(entry, { event, meta: JSON.parse(source), redacted: source !== plain });
    this.writer.begin(entry);
    this.writer.add(entry, `,"event":${JSON.stringify(event)},"meta":${source}`);
    this.commit([entry]);
  }

  /** Nothing is written from now on: the descriptor is closed, and its number may go to another file. */
  finish(): void {
    this.finished = true;
  }

  private commit(entries: Entry[], onWritten?: () => void): void {
    let failure: unknown;
    try {
      if (this.broken || this.finished) this.writer.discard();
      else this.writer.flush();
    } catch (error) {
      this.broken = true;
      failure = error;
    }
    if (!this.broken) onWritten?.();
    this.options.onEntries(entries);
    if (failure) this.options.onWriteError(failure);
  }
}

/** Decides what the line is stored as: a frame, unless that would lose bytes or stop jq. */
function fill(entry: Entry, text: string, notUtf8: Buffer | undefined, parse = parseForJq): void {
  const mayBeFrame = entry.direction !== "stderr" && !entry.piece;
  const plain = mayBeFrame ? findFrame(text, parse) : undefined;
  const frame = plain ?? (mayBeFrame ? findFrame(text) : undefined);
  entry.json = frame;
  entry.prefix = frame?.prefix;
  if (notUtf8) entry.bytes = notUtf8;
  if (!plain || notUtf8 || replaceLoneSurrogates(text) !== text) entry.text = text;
}

function onOneLine({ value, source }: Json): Json {
  return { value, source: new RawJson(source.trim()).source };
}

export function maskEntry(entry: Entry, redactor: Redactor, parse = parseForJq): void {
  const { json, bytes, prefix = "" } = entry;
  // Read byte by byte, a line that is not UTF-8 keeps its bad bytes through masking.
  const text = bytes?.toString("latin1") ?? entry.text ?? prefix + json?.source;
  if (!redactor.isSuspect(text)) return;
  const frame = json && !bytes ? { value: json.value, source: json.source, prefix } : findFrame(text);
  let masked = redactor.maskLine(text, frame);
  // JSON on stderr is no frame, so its keys and ids need not stay.
  if (frame && !json) masked = redactor.maskText(masked);
  if (masked === text) return;
  const maskedBytes = bytes && Buffer.from(masked, "latin1");
  entry.text = undefined;
  fill(entry, maskedBytes?.toString() ?? masked, maskedBytes, parse);
  entry.redacted = true;
  entry.unmasked = json;
}
