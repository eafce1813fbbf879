import { createParser, type EventSourceParser } from "eventsource-parser";
import { type Block, MAX_LINE_BYTES } from "../../framer/line-framer.ts";

const BLANK_LINES = ["\n\n", "\n\r", "\r\r"];
const MEANT_AS_DATA = /^(?!:|id:|retry:|event:)\S/m;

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
  private held: Buffer[] = [];
  private heldBytes = 0;
  private dispatched = false;
  private afterCr = false;
  private readonly parser?: EventSourceParser;

  constructor(
    isStream: boolean,
    private readonly listener: BodyListener,
  ) {
    if (!isStream) return;
    this.parser = createParser({
      onEvent: ({ id, event = "message", data }) => {
        this.lastEventId = id ?? this.lastEventId;
        this.dispatched = true;
        listener.event({ name: event, data: Buffer.from(data, "latin1") });
      },
      onRetry: (ms) => {
        this.retryMs = ms;
      },
    });
  }

  push(chunk: Buffer): void {
    if (this.oversize) this.listener.piece({ bytes: chunk, piece: "later" });
    else this.hold(chunk);
  }

  private hold(chunk: Buffer): void {
    // One byte to a character, so that no read boundary or bad UTF-8 can change the data.
    this.parser?.feed(this.completeLineEnd(chunk.toString("latin1")));
    if (this.dispatched) [this.held, this.heldBytes] = [[], 0];
    const rest = this.dispatched ? afterLastEvent(chunk) : chunk;
    this.dispatched = false;
    this.held.push(rest);
    this.heldBytes += rest.length;
    if (this.heldBytes <= MAX_LINE_BYTES) return;
    this.oversize = true;
    for (const [index, bytes] of this.held.splice(0).entries()) {
      this.listener.piece({ bytes, piece: index === 0 ? "first" : "later" });
    }
  }

  /** The parser holds a last CR back in case an LF follows. So it gets that LF at once, and not again. */
  private completeLineEnd(text: string): string {
    const rest = this.afterCr && text.startsWith("\n") ? text.slice(1) : text;
    this.afterCr = text.endsWith("\r");
    return this.afterCr ? `${rest}\n` : rest;
  }

  end(): void {
    if (this.oversize) return;
    const rest = Buffer.concat(this.held.splice(0));
    if (!this.parser) this.listener.whole(rest);
    else if (MEANT_AS_DATA.test(rest.toString())) this.listener.leftover(rest);
  }
}

function afterLastEvent(chunk: Buffer): Buffer {
  return chunk.subarray(Math.max(0, ...BLANK_LINES.map((blank) => chunk.lastIndexOf(blank))));
}
