import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import type { Readable, Writable } from "node:stream";
import { spawn } from "cross-spawn";
import { log } from "../base/log.ts";
import { settlesWithin } from "../base/race.ts";
import type { JsonObject } from "../json/value.ts";
import { readerOn, writerOn } from "./pipe-streams.ts";
import { openPipes } from "./pipes.ts";
import { ProcessTree } from "./process-tree.ts";
import type { Launch } from "./spawn-error.ts";

// Only a process that could not be found, or that may stay, still holds the pipes by then.
const DRAIN_MS = 500;
const MAX_DRAIN_ROUNDS = 10;

/** The ending of a child that never ran. */
export const NEVER_STARTED: JsonObject = { exit_code: null, signal: null, ended_by: "spawn_error", survivors: [] };

/** A running child process, with its streams and its descendants. */
export class Child {
  readonly exited: Promise<unknown>;
  private readonly started = performance.now();
  private readonly reading: Promise<void>[] = [];
  private reads = 0;

  /** Rejects with the error of the spawn. Its descendants can ask for `tag` with `descendsFrom`. */
  static async start(launch: Launch, tag?: string): Promise<Child> {
    const [program = "", ...args] = launch.command;
    const pipes = await openPipes();
    const tree = new ProcessTree(tag);
    const theirs = pipes && [pipes[0].read, pipes[1].write, pipes[2].write];
    const ours = pipes && ([writerOn(pipes[0].write), readerOn(pipes[1].read), readerOn(pipes[2].read)] as const);
    try {
      // In a session of its own it gets no Ctrl-C from the terminal, so a turn can be cancelled in order.
      const detached = process.platform !== "win32";
      const env = { ...launch.env, [tree.marker]: "1" };
      const child = spawn(program, args, { cwd: launch.cwd, env, detached, windowsHide: true, stdio: theirs });
      if (child.pid === undefined) await once(child, "spawn");
      const [stdin, stdout, stderr] = ours ?? (child.stdio as unknown as [Writable, Readable, Readable]);
      return new Child(child, tree, stdin, stdout, stderr);
    } catch (error) {
      for (const stream of ours ?? []) stream.destroy();
      throw error;
    } finally {
      for (const fd of theirs ?? []) fs.closeSync(fd);
    }
  }

  private constructor(
    readonly process: ChildProcess,
    readonly tree: ProcessTree,
    readonly stdin: Writable,
    readonly stdout: Readable,
    readonly stderr: Readable,
  ) {
    const pid = process.pid as number;
    tree.adopt(pid);
    log?.debug({ pid }, "spawned");
    // EPIPE only means that the child is gone, and its exit says more.
    for (const stream of [stdin, stdout, stderr]) stream.on("error", () => {});
    process.on("error", (error) => log?.warn({ pid, code: (error as NodeJS.ErrnoException).code }, "child"));
    this.exited = new Promise((resolve) => process.once("exit", resolve));
  }

  /** What an `exit` entry says of any child. */
  facts(): JsonObject {
    const { pid, exitCode, signalCode } = this.process;
    return { pid, exit_code: exitCode, signal: signalCode, alive_ms: Math.round(performance.now() - this.started) };
  }

  /** Signals its process group, as a terminal would. */
  signalGroup(signal: NodeJS.Signals): void {
    try {
      process.kill(-(this.process.pid as number), signal);
    } catch {
      // Windows has no groups, and this one may be empty.
      this.process.kill(signal);
    }
  }

  /** Reads its stdout or stderr. Settles when the stream is over and `onEnd` has run. */
  read(stream: Readable, onChunk: (chunk: Buffer) => void, onEnd: () => void): Promise<void> {
    stream.on("data", (chunk: Buffer) => {
      this.reads++;
      onChunk(chunk);
    });
    stream.resume();
    const over = new Promise<void>((resolve) => stream.once("close", () => resolve(onEnd())));
    this.reading.push(over);
    return over;
  }

  /** Once it has exited: reads what is left in the pipes, and lets go of them. */
  async release(): Promise<void> {
    this.tree.release();
    const drained = Promise.all(this.reading);
    // A long line can keep this process busy for a whole round, with more still in the pipe.
    for (let round = 0, reads = -1; reads < this.reads && round < MAX_DRAIN_ROUNDS; round++) {
      reads = this.reads;
      if (await settlesWithin(drained, DRAIN_MS)) break;
    }
    for (const stream of [this.stdin, this.stdout, this.stderr]) stream.destroy();
    this.process.unref();
    await drained;
  }
}
