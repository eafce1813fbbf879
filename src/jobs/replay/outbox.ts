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

  /** Short lines that follow each other on one stream make one write. */
  private writeDue(now: number): ExitStatus | undefined {
    let parts: Buffer[] = [];
    let size = 0;
    let to: "stdout" | "stderr" = "stdout";
    const write = (): void => {
      if (size > 0) this.host[to].write(parts.length === 1 ? parts[0] : Buffer.concat(parts));
      [parts, size] = [[], 0];
    };
    while (!this.isHeldBack && (this.queue.at(-1)?.due ?? Number.POSITIVE_INFINITY) <= now) {
      const sending = this.queue.pop() as Sending;
      if (sending.to === "exit") {
        write();
        return sending.status;
      }
      const { bytes } = sending.data;
      if (sending.to !== to || size + bytes.length > WRITE_BYTES) write();
      to = sending.to;
      parts.push(bytes);
      size += bytes.length;
    }
    write();
    return undefined;
  }
}
