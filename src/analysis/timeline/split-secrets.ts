import { type Chunk, chunkIn, streamKey } from "../../acp/chunks.ts";
import { detached } from "../../base/detached.ts";
import { Recent } from "../../base/recent.ts";
import { eachString, rewrite, type Span } from "../../json/spans.ts";
import { asObject, asString, parseJson } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import { restate } from "../../recording/reading/read-masker.ts";
import type { Redactor } from "../../recording/redaction/redactor.ts";
import { maskFor, merge } from "../../recording/redaction/secret.ts";
import { paramsOf } from "../../wire/message.ts";
import { sameMessage } from "./chunk-runs.ts";

// A chunk waits for at least this much more traffic, and then is let go so that memory stays flat.
const WINDOW_BYTES = 2 ** 17;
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
  sessionId: string | undefined;
  /** The line of the prompt that it answers. */
  turn: number | undefined;
  /** The end of the text that has been let go, and whether a mask covers the very end. */
  context: string;
  inMask: boolean;
  older: Piece[];
  newer: Piece[];
}

/** Passes entries on, in order but a little late, having masked in their chunks what shows only once those are joined. */
export class SplitSecrets {
  private readonly streams = new Recent<string, Stream>(1000);
  /** Those that have pieces. */
  private readonly waiting = new Set<Stream>();
  private readonly turns = new Recent<string | undefined, number>(1000);
  private older: Entry[] = [];
  private newer: Entry[] = [];
  private bytes = 0;
  private closed = false;
  /** Most chunks follow one of the same stream, and need no look-up. */
  private last?: { chunk: Chunk; conn: number; stream: Stream };

  /** What `homesIn` finds becomes `~`. */
  constructor(
    private readonly redactor: Redactor,
    private readonly emit: (entry: Entry) => void,
    private readonly homesIn: (text: string) => Span[] = () => [],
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
    if (this.bytes >= WINDOW_BYTES) this.advance();
  }

  /** Whether some text ends in what may become a secret. Were that let go now, it would have to be masked. */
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
    [this.older, this.newer, this.bytes] = [this.newer, [], 0];
    for (const entry of ready) this.emit(entry);
  }

  end(): void {
    while (this.waiting.size > 0) this.advance();
  }

  private addMessage(value: unknown, entry: Entry, member?: number): void {
    const message = { value: asObject(value), source: "" };
    const chunk = chunkIn(message);
    if (chunk) this.streamOf(chunk, entry.conn).newer.push({ entry, member, text: chunk.text });
    else if (message.value.method === "session/prompt") {
      this.turns.set(asString(paramsOf(message).sessionId), entry.line);
      this.last = undefined;
    }
  }

  private streamOf(chunk: Chunk, conn: number): Stream {
    const { last } = this;
    if (last?.conn === conn && sameMessage(last.chunk, chunk)) return last.stream;
    const key = streamKey(chunk, conn);
    const sessionId = asString(chunk.sessionId);
    const turn = this.turns.get(sessionId);
    let stream = this.streams.get(key);
    if (!stream || stream.turn !== turn) stream = { sessionId, turn, context: "", inMask: false, older: [], newer: [] };
    if (stream.newer.length === 0) this.waiting.add(this.streams.set(key, stream));
    this.last = { chunk, conn, stream };
    return stream;
  }

  private mask(stream: Stream): void {
    const { context, inMask, older } = stream;
    const text = textOf(stream);
    const settled = older.reduce((length, piece) => length + piece.text.length, context.length);
    const others = [...this.unfinished(stream, text), ...this.homesIn(text).map((span) => ({ ...span, name: HOME }))];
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

  private unfinished({ sessionId, turn }: Stream, text: string): Replacement[] {
    if (this.closed || this.turns.get(sessionId) !== turn) return [];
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
  const source = rewrite(entry.json?.source ?? "", eachText, () => JSON.stringify(text));
  // Its other copies still hold the secret.
  const copies = { text: undefined, bytes: undefined, body: undefined, unmasked: undefined };
  Object.assign(entry, copies, { json: parseJson(source), redacted: true });
  restate(entry);
}
