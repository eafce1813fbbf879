// Enough of a message's start to tell a repeat of it from a rewrite.
const HEAD_LENGTH = 4096;
const MESSAGES_REMEMBERED = 100;

interface ReplyMessage {
  id: unknown;
  head: string;
  length: number;
  parts: string[];
}

/** The text of one turn. Unless `keep` is set it is only measured, so memory does not grow with it. */
export class ReplyText {
  private readonly kept = new Map<unknown, ReplyMessage>();
  private last?: ReplyMessage;

  constructor(private readonly keep: boolean) {}

  get text(): string {
    return [...this.kept.values()].map(({ parts }) => parts.join("")).join("");
  }

  append(id: unknown, text: string): void {
    this.extend(this.messageFor(id), text);
  }

  /** Version 2 may send a message whole, in place of its chunks. Returns the part that is news. */
  replace(id: unknown, text: string): string {
    const message = this.messageFor(id);
    const news = text.startsWith(message.head) ? text.slice(message.length) : `\n${text}`;
    this.extend(Object.assign(message, { head: "", length: 0, parts: [] }), text);
    return news;
  }

  private extend(message: ReplyMessage, text: string): void {
    if (message.length < HEAD_LENGTH) message.head += text.slice(0, HEAD_LENGTH - message.length);
    message.length += text.length;
    if (this.keep) message.parts.push(text);
  }

  private messageFor(id: unknown): ReplyMessage {
    if (this.last && this.last.id === id) return this.last;
    // Chunks without an id belong where they arrive, not with earlier ones that had none.
    const key = id ?? Symbol();
    this.last = this.kept.getOrInsert(key, { id, head: "", length: 0, parts: [] });
    if (!this.keep && this.kept.size > MESSAGES_REMEMBERED) this.kept.delete(this.kept.keys().next().value);
    return this.last;
  }
}
