import { setTimeout as delay } from "node:timers/promises";
import { settlesWithin } from "../base/race.ts";
import type { Json, JsonObject } from "../json/value.ts";
import type { Entry } from "../recording/entry.ts";
import type { Recorder } from "../recording/recorder.ts";
import { Child, NEVER_STARTED } from "./child.ts";
import { endChild, endSurvivors } from "./shutdown.ts";
import { describeSpawnError, type Launch } from "./spawn-error.ts";
import { StreamTap } from "./stream-tap.ts";
import type { Haste, Transport } from "./transport.ts";

// A dying child closes its stdout a moment before its exit is reported.
const EXIT_AFTER_EOF_MS = 500;
// Long enough for the child to read each piece by itself.
const BETWEEN_PIECES_MS = 40;

/** A child process as a peer, from its spawn to the end of its last descendant. */
export class StdioTransport implements Transport {
  readonly ended: Promise<JsonObject>;
  onFrame: (frame: Json) => void = () => {};
  private child?: Child;
  /** What waits for the spawn to succeed or fail. */
  private beforeSpawn?: (() => void)[] = [];
  private closing = false;
  private readonly closeRequest = Promise.withResolvers<Haste>();

  constructor(
    private readonly recorder: Recorder,
    private readonly conn: number,
    launch: Launch,
    private readonly recordStderr: boolean,
  ) {
    this.ended = this.live(launch);
  }

  send(line: string, deliberate?: boolean): void {
    void this.sendBytes(Buffer.from(`${line}\n`), { deliberate });
  }

  sendTogether(lines: string[]): void {
    this.send(lines.join("\n"));
  }

  get unreadBytes(): number {
    return this.child?.stdin.writableLength ?? 0;
  }

  /** Sends exact bytes, with no LF added. They are recorded whole, then written in pieces that end at `cuts`. */
  async sendBytes(bytes: Buffer, options: { cuts?: number[]; deliberate?: boolean } = {}): Promise<void> {
    const { child, beforeSpawn } = this;
    if (beforeSpawn) return new Promise((resolve) => beforeSpawn.push(() => resolve(this.sendBytes(bytes, options))));
    // What cannot be sent is not recorded as sent.
    if (this.closing || !child) return;
    const { cuts = [], deliberate } = options;
    const write = (piece: number): void => void child.stdin.write(bytes.subarray(cuts[piece - 1], cuts[piece]));
    this.recorder.record({ direction: "sent", conn: this.conn }, { bytes }, deliberate, () => write(0));
    for (let piece = 1; piece <= cuts.length && !this.recorder.broken; piece++) {
      await delay(BETWEEN_PIECES_MS);
      write(piece);
    }
  }

  pauseUntil(ready: Promise<unknown>): void {
    if (this.closing) return;
    this.child?.stdout.pause();
    void ready.finally(() => this.child?.stdout.resume());
  }

  close(haste: Haste): Promise<JsonObject> {
    this.closeRequest.resolve(haste);
    return this.ended;
  }

  private async live(launch: Launch): Promise<JsonObject> {
    try {
      this.child = await Child.start(launch);
    } catch (error) {
      this.recorder.meta("spawn_error", describeSpawnError(error, launch), this.conn);
    }
    const waiting = this.beforeSpawn ?? [];
    this.beforeSpawn = undefined;
    for (const send of waiting) send();
    if (!this.child) return NEVER_STARTED;
    const facts = await this.supervise(this.child);
    this.recorder.meta("exit", facts, this.conn);
    return facts;
  }

  private async supervise(child: Child): Promise<JsonObject> {
    const { exited } = child;
    const stdoutEnded = this.tap(child, "received");
    void this.tap(child, "stderr");
    const cause = await Promise.race([
      this.closeRequest.promise,
      exited.then(() => "exit" as const),
      stdoutEnded.then(async () => ((await settlesWithin(exited, EXIT_AFTER_EOF_MS)) ? "exit" : "stdout_closed")),
    ]);
    this.closing = true;
    child.stdout.resume();
    const haste = cause === "patient" ? cause : "hurried";
    const step = cause === "exit" ? "itself" : await endChild(child, haste);
    const facts = child.facts();
    const survivors = await endSurvivors(child.tree, haste);
    await child.release();
    return {
      ...facts,
      ended_by: step,
      hurried: cause === "hurried" || undefined,
      closed_stdout: cause === "stdout_closed" || undefined,
      survivors,
    };
  }

  /** Settles when the stream is over and its last bytes are recorded. */
  private tap(child: Child, direction: "received" | "stderr"): Promise<void> {
    const stream = direction === "received" ? child.stdout : child.stderr;
    const wanted = direction === "received" || this.recordStderr;
    const tap = wanted
      ? new StreamTap(this.recorder, { direction, conn: this.conn }, () => stream.isPaused())
      : undefined;
    const deliver = (entries: Entry[] = []): void => {
      for (const { json, unmasked } of entries) if (json) this.onFrame(unmasked ?? json);
    };
    // Unwanted stderr is still read, or a child that fills the pipe would block.
    return child.read(
      stream,
      (chunk) => deliver(tap?.push(chunk)),
      () => deliver(tap?.end()),
    );
  }
}
