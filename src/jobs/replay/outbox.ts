import type { Writable } from "node:stream";
import type { Host } from "../record/host.ts";
import type { ExitStatus } from "../record/record.ts";

const WRITE_BYTES = 2 ** 16;
const MAX_UNREAD_BYTES = 2 ** 20;

/** Its bytes are made only when they are written, so what waits for a slow client takes no room. */
export interface Data {
  readonly bytes: Buffer;
}

export type Sending = { due: number; line: number } & (
  | { to: "stdout" | "stderr"; data: Data }
  | { to: "exit"; status: ExitStatus }
);

/** Writes what is due. What is due together goes out in recorded order, whichever request it belongs to. */
export class Outbox {
  /** Latest first, so that taking one is cheap. */
  private queue: Sending[] = [];
  private added: Sending[] = [];
  private timer?: NodeJS.Timeout;
  private whenEmpty?: ExitStatus;

  constructor(
    private readonly host: Pick<Host, "stdout" | "stderr">,
    private readonly onExit: (status: ExitStatus) => void,
  ) {}

  add(sending: Sending): void {
    this.added.push(sending);
  }

  /** Exits once all has been sent. */
  close(status: ExitStatus): void {
    this.whenEmpty = status;
    this.flush();
  }

  /** Drops what has not been sent. */
  stop(): void {
    clearTimeout(this.timer);
    this.queue = [];
  }

  flush(): void {
    clearTimeout(this.timer);
    if (this.added.length > 0) {
      this.queue = this.added
        .reverse()
        .concat(this.queue)
        .sort((a, b) => b.due - a.due || b.line - a.line);
      this.added = [];
    }
    const status = this.writeDue(performance.now());
    const next = this.queue.at(-1);
    const exit = status ?? (next ? undefined : this.whenEmpty);
    if (exit) this.onExit(exit);
    else if (next && !this.isHeldBack)
      this.timer = setTimeout(() => this.flush(), Math.min(next.due - performance.now(), 2 ** 30));
  }

  /** Until stdout has drained. */
  private get isHeldBack(): boolean {
    return this.host.stdout.writableLength > MAX_UNREAD_BYTES;
  }

  private writeDue(now: number): ExitStatus | undefined {
    const stdout = new Gatherer(this.host.stdout);
    const stderr = new Gatherer(this.host.stderr);
    let status: ExitStatus | undefined;
    while (!status && !this.isHeldBack && (this.queue.at(-1)?.due ?? Number.POSITIVE_INFINITY) <= now) {
      const sending = this.queue.pop() as Sending;
      if (sending.to === "exit") status = sending.status;
      else (sending.to === "stdout" ? stdout : stderr).add(sending.data.bytes);
    }
    // A client that has its answer may look at once for the log that came with it.
    stderr.write();
    stdout.write();
    return status;
  }
}

/** Makes one write of many short lines. */
class Gatherer {
  private parts: Buffer[] = [];
  private size = 0;

  constructor(private readonly stream: Writable) {}

  add(data: Buffer): void {
    if (this.size + data.length > WRITE_BYTES) this.write();
    this.parts.push(data);
    this.size += data.length;
  }

  write(): void {
    const { parts } = this;
    if (this.size > 0) this.stream.write(parts.length === 1 ? parts[0] : Buffer.concat(parts));
    [this.parts, this.size] = [[], 0];
  }
}
