import type { Exchange, Observer } from "../../analysis/observer.ts";
import { RepeatParser } from "../../json/repeat-parser.ts";
import { asArray, type Json } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import type { Message } from "../../wire/message.ts";

/** In characters. A page shows only the start of a longer line. */
export const MAX_FRAME_LENGTH = 8e6;

const HEAD = { entries: 110_000, bytes: 48e6 };
const TAIL = { entries: 10_000, bytes: 12e6 };
const PINNED_BYTES = 12e6;

// Each member of a batch is a row, which costs as much as an entry does.
const MEMBER_BYTES = HEAD.bytes / HEAD.entries;

function weightOf({ size, stored = "", json }: Entry): number {
  const members = json?.source.startsWith("[") ? asArray(json.value).length : 0;
  return Math.min((size || stored.length) + Math.round(members * MEMBER_BYTES), MAX_FRAME_LENGTH);
}

/** JSON that is parsed when it is asked for. Parsed, a frame takes several times the memory of its text. */
class Unparsed implements Json {
  private static readonly parser = new RepeatParser();
  /** Whoever asks once usually asks again. */
  private static last?: { of: Unparsed; value: unknown };

  constructor(readonly source: string) {}

  get value(): unknown {
    if (Unparsed.last?.of !== this) Unparsed.last = { of: this, value: Unparsed.parser.parse(this.source)?.value };
    return Unparsed.last.value;
  }
}

/** What a page can hold: the start of a recording, its end, and from between them what the rest refers to. */
export class KeptEntries implements Observer {
  private readonly head: Entry[] = [];
  private headBytes = 0;
  /** Each with the requests that it answers. The first `dropped` are gone. */
  private tail: Entry[][] = [];
  private dropped = 0;
  private tailBytes = 0;
  private readonly pinned = new Set<Entry>();
  private pinnedBytes = 0;
  private previous?: Entry;

  add(entry: Entry): void {
    // The analysis is through with the entry before.
    const { previous } = this;
    if (previous?.json) previous.json = new Unparsed(previous.json.source);
    this.previous = entry;
    if (this.head.length < HEAD.entries && this.headBytes < HEAD.bytes) {
      this.head.push(entry);
      this.headBytes += weightOf(entry);
      return;
    }
    this.tail.push([]);
    this.addToTail(entry);
    while (this.tail.length - this.dropped > TAIL.entries || this.tailBytes > TAIL.bytes + MAX_FRAME_LENGTH)
      this.drop();
  }

  /** A kept request must not seem unanswered, nor a kept response stray. */
  response({ entry: request, withdrawn }: Exchange, _response: Message, entry: Entry): void {
    if (this.isInHead(request) || this.pinned.has(request)) this.pin(entry);
    // A cancelled request has let go of its frame.
    else if (!withdrawn) this.addToTail(request);
  }

  pin(entry: Entry): void {
    if (this.isInHead(entry) || this.pinned.has(entry) || this.pinnedBytes > PINNED_BYTES) return;
    this.pinned.add(entry);
    this.pinnedBytes += weightOf(entry);
  }

  /** In the order of their lines. */
  list(): Entry[] {
    const rest = new Set([...this.pinned, ...this.tail.flat()]);
    return this.head.concat([...rest].sort((a, b) => a.line - b.line));
  }

  isInHead({ line }: Entry): boolean {
    return line <= (this.head.at(-1)?.line ?? 0);
  }

  private addToTail(entry: Entry): void {
    this.tail.at(-1)?.push(entry);
    this.tailBytes += weightOf(entry);
  }

  private drop(): void {
    for (const entry of this.tail[this.dropped++]?.splice(0) ?? []) this.tailBytes -= weightOf(entry);
    if (this.dropped < TAIL.entries) return;
    this.tail = this.tail.slice(this.dropped);
    this.dropped = 0;
  }
}
