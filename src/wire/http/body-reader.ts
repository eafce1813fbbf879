import { createParser, type EventSourceParser } from "eventsource-parser";
import { type Block, MAX_LINE_BYTES } from "../../framer/line-framer.ts";

// Whichever of LF, CRLF and CR ends the lines.
const BLANK_LINES = ["\n\n", "\n\r", "\r\r"];
const MEANT_AS_DATA = /^(?!:|id:|retry:|event:)\S/m;
const PIECE_BYTES = 2 ** 20;
const NOTHING = Buffer.alloc(0);

export interface ServerEvent {
  name: string;
  data: Buffer;
}

export interface BodyListener {
  whole(body: Buffer): void;
  event(event: ServerEvent): void;
  /** What a stream ended in that is no whole event. */
  leftover(rest: Buffer): void;
  /** Part of a body, or of a stream, from where it passed the limit. */
  piece(block: Block): void;
}

/** Cuts an HTTP body into what is recorded: the whole of it, or the events of a stream. It holds a bounded amount. */
export class BodyReader {
  lastEventId?: string;
  retryMs?: number;
  oversize = false;
  /** All since the last event. One buffer, since a list of a server's one-byte writes would take 200 times the room. */
  private store: Buffer = NOTHING;
  private size = 0;
  /** How much of it the parser has had. */
  private fed = 0;
  private events = 0;
  private readonly parser?: EventSourceParser;

  constructor(
    isStream: boolean,
    private readonly listener: BodyListener,
  ) {
    if (!isStream) return;
    this.parser = createParser({
      onEvent: ({ id, event = "message", data }) => {
        this.lastEventId = id ?? this.lastEventId;
        this.events++;
        listener.event({ name: event, data: Buffer.from(data, "latin1") });
      },
      onRetry: (ms) => {
        this.retryMs = ms;
      },
    });
  }

  push(chunk: Buffer): void {
    if (this.oversize) {
      this.listener.piece({ bytes: chunk, piece: "later" });
      return;
    }
    this.append(chunk);
    if (this.parser) this.feed(this.parser, Math.max(0, this.size - chunk.length - 1));
    if (this.size <= MAX_LINE_BYTES) return;
    this.oversize = true;
    const held = this.take();
    for (let at = 0; at < held.length; at += PIECE_BYTES) {
      this.listener.piece({ bytes: held.subarray(at, at + PIECE_BYTES), piece: at === 0 ? "first" : "later" });
    }
  }

  end(): void {
    if (this.oversize) return;
    const rest = this.take();
    if (!this.parser) this.listener.whole(rest);
    else if (MEANT_AS_DATA.test(rest.toString())) this.listener.leftover(rest);
  }

  private append(chunk: Buffer): void {
    const { store, size } = this;
    this.size += chunk.length;
    if (this.size > store.length) {
      this.store = Buffer.allocUnsafe(size === 0 ? this.size : 2 * this.size);
      store.copy(this.store, 0, 0, size);
    }
    chunk.copy(this.store, size);
  }

  /** The parser gets only whole events, so an endless one costs no more than its bytes. */
  private feed(parser: EventSourceParser, searchFrom: number): void {
    const fresh = this.store.subarray(searchFrom, this.size);
    const blank = Math.max(...BLANK_LINES.map((lineEnds) => fresh.lastIndexOf(lineEnds)));
    if (blank < 0) return;
    const end = searchFrom + blank + 2;
    const before = this.events;
    // One byte to a character, so that bad UTF-8 stays as it is. The LF is for a last CR, which would be held back.
    parser.feed(`${this.store.toString("latin1", this.fed, end)}\n`);
    this.fed = end;
    if (this.events > before) this.append(this.take().subarray(end));
  }

  private take(): Buffer {
    const held = this.store.subarray(0, this.size);
    [this.store, this.size, this.fed] = [NOTHING, 0, 0];
    return held;
  }
}
