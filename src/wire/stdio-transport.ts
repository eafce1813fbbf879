import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import spawn from "cross-spawn";
import { log } from "../base/log.ts";
import { settlesWithin } from "../base/race.ts";
import type { Json, JsonObject } from "../json/value.ts";
import type { Entry } from "../recording/entry.ts";
import type { Recorder } from "../recording/recorder.ts";
import { ProcessTree } from "./process-tree.ts";
import { endChild, endSurvivors } from "./shutdown.ts";
import { describeSpawnError, type Launch } from "./spawn-error.ts";
import { StreamTap } from "./stream-tap.ts";
import type { Haste, Transport } from "./transport.ts";

// A dying child closes its stdout a moment before its exit is reported.
const EXIT_AFTER_EOF_MS = 500;
// Only a process that could not be found or ended still holds the pipes by then.
const DRAIN_MS = 500;
const MAX_DRAIN_ROUNDS = 10;

/** A child process as a peer, from its spawn to the end of its last descendant. */
export class StdioTransport implements Transport {
  readonly ended: Promise<JsonObject>;
  onFrame: (frame: Json) => void = () => {};
  private readonly tree = new ProcessTree();
  private child?: ChildProcess;
  private closing = false;
  private reads = 0;
  private requestClose: (haste: Haste) => void = () => {};

  constructor(
    private readonly recorder: Recorder,
    private readonly conn: number,
    launch: Launch,
    private readonly recordStderr: boolean,
  ) {
    const closeRequested = new Promise<Haste>((resolve) => {
      this.requestClose = resolve;
    });
    this.ended = this.live(launch, closeRequested);
  }

  send(line: string, deliberate?: boolean): void {
    // What cannot be sent is not recorded as sent.
    if (this.closing || this.child?.pid === undefined) return;
    const bytes = Buffer.from(`${line}\n`);
    this.recorder.record({ direction: "sent", conn: this.conn }, { bytes }, deliberate);
    if (!this.recorder.broken) this.child.stdin?.write(bytes);
  }

  pauseUntil(ready: Promise<unknown>): void {
    if (this.closing) return;
    this.child?.stdout?.pause();
    void ready.finally(() => this.child?.stdout?.resume());
  }

  close(haste: Haste): Promise<JsonObject> {
    this.requestClose(haste);
    return this.ended;
  }

  private async live(launch: Launch, closeRequested: Promise<Haste>): Promise<JsonObject> {
    const [program = "", ...args] = launch.command;
    try {
      // In a session of its own it gets no Ctrl-C from the terminal, so a turn can be cancelled in order.
      const detached = process.platform !== "win32";
      const env = { ...launch.env, [this.tree.marker]: "1" };
      this.child = spawn(program, args, { cwd: launch.cwd, env, detached, windowsHide: true });
      if (this.child.pid === undefined) await once(this.child, "spawn");
    } catch (error) {
      this.recorder.meta("spawn_error", describeSpawnError(error, launch), this.conn);
      return { exit_code: null, signal: null, ended_by: "spawn_error", survivors: [] };
    }
    const facts = await this.supervise(this.child, closeRequested);
    this.recorder.meta("exit", facts, this.conn);
    return facts;
  }

  private async supervise(child: ChildProcess, closeRequested: Promise<Haste>): Promise<JsonObject> {
    const { tree } = this;
    const started = performance.now();
    tree.adopt(child.pid as number);
    log?.debug({ conn: this.conn, pid: child.pid }, "spawned");
    // EPIPE only means that the child is gone, and its exit says more.
    child.stdin?.on("error", () => {});
    child.on("error", (error) => log?.warn({ conn: this.conn, code: (error as NodeJS.ErrnoException).code }, "child"));
    const exited = new Promise((resolve) => child.once("exit", resolve));
    const stdoutEnded = this.tap(child.stdout as Readable, "received");
    const stderrEnded = this.tap(child.stderr as Readable, "stderr");

    const cause = await Promise.race([
      closeRequested,
      exited.then(() => "exit" as const),
      stdoutEnded.then(async () => ((await settlesWithin(exited, EXIT_AFTER_EOF_MS)) ? "exit" : "stdout_closed")),
    ]);
    this.closing = true;
    child.stdout?.resume();
    const haste = cause === "patient" ? cause : "hurried";
    const closeStdin = (): void => void child.stdin?.end();
    const step = cause === "exit" ? "itself" : await endChild(tree, { closeStdin, exited }, haste);
    const aliveMs = Math.round(performance.now() - started);
    const survivors = await endSurvivors(tree, haste);
    tree.release();

    const drained = Promise.all([stdoutEnded, stderrEnded]);
    // A long line can keep this process busy for a whole round, with more still in the pipe.
    for (let round = 0, reads = -1; reads < this.reads && round < MAX_DRAIN_ROUNDS; round++) {
      reads = this.reads;
      if (await settlesWithin(drained, DRAIN_MS)) break;
    }
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.destroy();
    child.unref();
    await drained;
    return {
      pid: child.pid,
      exit_code: child.exitCode,
      signal: child.signalCode,
      ended_by: step,
      hurried: cause === "hurried" || undefined,
      closed_stdout: cause === "stdout_closed" || undefined,
      alive_ms: aliveMs,
      survivors,
    };
  }

  /** Settles when the stream is over and its last bytes are recorded. */
  private tap(stream: Readable, direction: "received" | "stderr"): Promise<void> {
    const wanted = direction === "received" || this.recordStderr;
    const tap = wanted
      ? new StreamTap(this.recorder, { direction, conn: this.conn }, () => stream.isPaused())
      : undefined;
    const deliver = (entries: Entry[] = []): void => {
      for (const { json, unmasked } of entries) if (json) this.onFrame(unmasked ?? json);
    };
    // Unwanted stderr is still read, or a child that fills the pipe would block.
    stream.on("data", (chunk: Buffer) => {
      this.reads++;
      deliver(tap?.push(chunk));
    });
    stream.on("error", () => {});
    return new Promise((resolve) => stream.once("close", () => resolve(deliver(tap?.end()))));
  }
}
