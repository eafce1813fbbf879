import { type Chunk, chunkIn, streamKey } from "../../acp/chunks.ts";
import { detached } from "../../base/detached.ts";
import { Recent } from "../../base/recent.ts";
import { eachString, rewrite, type Span } from "../../json/spans.ts";
import { asObject, asString, parseJson } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import { restate } from "../../recording/reading/read-masker.ts";
import type { Redactor } from "../../recording/redaction/redactor.ts";
import { maskFor, merge } from "../../recording/redaction/secret.ts";
import { sameMessage } from "./chunk-runs.ts";
import { type TextTurn, TurnEnds } from "./turn-ends.ts";

// A chunk waits for at least this much more traffic, and then is let go so that memory stays flat.
const WINDOW_BYTES = 2 ** 17;
// So much may come while the start of a secret waits for its rest.
const MAX_WAIT_BYTES = 2 ** 22;
const ENTRY_OVERHEAD_BYTES = 100;
// Longer than any secret that a detector matches.
const MAX_SECRET_LENGTH = 32 * 1024;
// Enough for the name that gives a value away.
const CONTEXT_LENGTH = 512;
const HOME = "~";

type Replacement = Span & { name: string };

interface Piece {
  entry: Entry;
  /** Its place in a batch. */
  member: number | undefined;
  text: string;
}

interface Stream {
  turn: TextTurn;
  /** The end of the text that has been let go, and whether a mask covers the very end. */
  context: string;
  inMask: boolean;
  older: Piece[];
  newer: Piece[];
}

interface Options {
  /** Masks nothing on a guess: text that only begins as a secret does is passed on as it is. */
  exact?: boolean;
  /** What it finds becomes `~`. */
  homesIn?(text: string): Span[];
}

/** Passes entries on, in order but a little late, having masked in their chunks what shows only once those are joined. */
export class SplitSecrets {
  private readonly streams = new Recent<string, Stream>(1000);
  /** Those that have pieces. */
  private readonly waiting = new Set<Stream>();
  private readonly turns = new TurnEnds();
  private older: Entry[] = [];
  private newer: Entry[] = [];
  private bytes = 0;
  private dueAt = WINDOW_BYTES;
  private closed = false;
  /** Most chunks follow one of the same stream, and need no look-up. */
  private last?: { chunk: Chunk; conn: number; stream: Stream };

  constructor(
    private readonly redactor: Redactor,
    private readonly emit: (entry: Entry) => void,
    private readonly options: Options = {},
  ) {}

  add(entry: Entry): void {
    // A masked chunk would hide that the next one holds the rest of its secret.
    const value = (entry.unmasked ?? entry.json)?.value;
    if (Array.isArray(value)) for (const [member, item] of value.entries()) this.addMessage(item, entry, member);
    else if (value) this.addMessage(value, entry);
    this.closed = entry.event === "close";
    if (this.waiting.size === 0) {
      this.emit(entry);
      return;
    }
    this.newer.push(entry);
    this.bytes += entry.size + ENTRY_OVERHEAD_BYTES;
    if (this.bytes < this.dueAt) return;
    if (this.bytes < MAX_WAIT_BYTES && this.inSecret) this.dueAt = this.bytes + WINDOW_BYTES;
    else this.advance();
  }

  /** Whether some text ends in what may become a secret. Only its rest can tell. */
  get inSecret(): boolean {
    return [...this.waiting].some((stream) => this.unfinished(stream, textOf(stream)).length > 0);
  }

  /** Lets go of the entries that came before the last call. */
  advance(): void {
    this.last = undefined;
    for (const stream of this.waiting) {
      if (stream.older.length > 0) this.mask(stream);
      [stream.older, stream.newer] = [stream.newer, []];
      if (stream.older.length === 0) this.waiting.delete(stream);
    }
    const ready = this.waiting.size > 0 ? this.older : this.older.concat(this.newer.splice(0));
    [this.older, this.newer, this.bytes, this.dueAt] = [this.newer, [], 0, WINDOW_BYTES];
    for (const entry of ready) this.emit(entry);
  }

  end(): void {
    while (this.waiting.size > 0) this.advance();
  }

  private addMessage(value: unknown, entry: Entry, member?: number): void {
    const message = { value: asObject(value), source: "" };
    const chunk = chunkIn(message);
    if (chunk) this.streamOf(chunk, entry.conn).newer.push({ entry, member, text: chunk.text });
    else {
      this.turns.add(message, entry);
      this.last = undefined;
    }
  }

  private streamOf(chunk: Chunk, conn: number): Stream {
    const { last } = this;
    if (last?.conn === conn && sameMessage(last.chunk, chunk)) return last.stream;
    const key = streamKey(chunk, conn);
    const turn = this.turns.ofText(asString(chunk.sessionId));
    let stream = this.streams.get(key);
    if (stream?.turn !== turn) stream = { turn, context: "", inMask: false, older: [], newer: [] };
    if (stream.newer.length === 0) this.waiting.add(this.streams.set(key, stream));
    this.last = { chunk, conn, stream };
    return stream;
  }

  private mask(stream: Stream): void {
    const { context, inMask, older } = stream;
    const text = textOf(stream);
    const settled = older.reduce((length, piece) => length + piece.text.length, context.length);
    const homes = this.options.homesIn?.(text).map((span) => ({ ...span, name: HOME })) ?? [];
    const others = this.options.exact ? homes : [...this.unfinished(stream, text), ...homes];
    const secrets = this.redactor.findSecrets(text, text.length - 1);
    const found = merge([...secrets, ...others.map((other) => ({ ...other, found: "shape" as const }))], text);
    const open = found.find(({ start, end }) => start < settled && end >= settled);
    const keepFrom = Math.max(0, settled - MAX_SECRET_LENGTH, (open?.start ?? settled) - CONTEXT_LENGTH);
    stream.context = detached(text.slice(keepFrom, settled));
    stream.inMask = open !== undefined;

    const first = found.find(({ end }) => end > context.length);
    if (first && !inMask) first.start = Math.max(first.start, context.length);
    for (const [piece, masked] of replaceAcross(older, context.length, found)) {
      setText(piece, this.redactor.maskText(masked));
    }
  }

  private unfinished({ turn }: Stream, text: string): Replacement[] {
    if (this.closed || turn.over) return [];
    const tail = text.slice(Math.max(0, text.length - MAX_SECRET_LENGTH, text.lastIndexOf(" ") - CONTEXT_LENGTH));
    const length = tail.length - this.redactor.tellingSecretStart(tail);
    return length > 0 ? [{ start: text.length - length, end: text.length, name: "unfinished" }] : [];
  }
}

function textOf({ context, older, newer }: Stream): string {
  let text = context;
  for (const pieces of [older, newer]) for (const piece of pieces) text += piece.text;
  return text;
}

/** The pieces that change. The one in which a replacement starts gets its mask, and the next only lose their part. */
function* replaceAcross(pieces: Piece[], offset: number, replacements: Replacement[]): Generator<[Piece, string]> {
  let next = 0;
  let from = offset;
  for (const piece of pieces) {
    const { text } = piece;
    const to = from + text.length;
    let result = "";
    let copied = 0;
    for (let found = replacements[next]; found && found.start < to; found = replacements[++next]) {
      const { start, end, name } = found;
      if (end <= from) continue;
      if (start >= from) result += text.slice(copied, start - from) + (name === HOME ? name : maskFor(name));
      copied = end - from;
      if (end > to) break;
    }
    if (copied > 0) yield [piece, result + text.slice(copied)];
    from = to;
  }
}

function setText({ entry, member }: Piece, text: string): void {
  const eachText = (source: string, visit: (span: Span) => void): void =>
    eachString(source, (span, path) => {
      if (path.at(-1) === "text" && path.at(-2) === "content" && path[0] === (member ?? "params")) visit(span);
    });
  const before = entry.json?.source ?? "";
  const source = rewrite(before, eachText, ({ start, end }) =>
    JSON.parse(before.slice(start, end)) === text ? undefined : JSON.stringify(text),
  );
  // The reader has masked a secret that lies within one chunk, and kept every other byte.
  if (source === before) return;
  // Its other copies still hold the secret.
  const copies = { text: undefined, bytes: undefined, body: undefined, unmasked: undefined };
  Object.assign(entry, copies, { json: parseJson(source), redacted: true });
  restate(entry);
}
