import type { Readable, Writable } from "node:stream";
import { openProcessTable } from "../../wire/process-table.ts";

const WATCH_MS = 500;
const IDLE_MS = 4000;

/** The program that started wiredbg in place of its peer. */
export interface Host {
  stdin: Readable;
  stdout: Writable;
  stderr: Writable;
  /** Lets the host see the end of stdout, after all that was written. */
  closeStdout(): void;
  onSignal(listener: (signal: NodeJS.Signals) => void): void;
}

/**
 * Settles once nobody is left to hear the child. The end of stdin alone does not say so: in
 * `echo request | wiredbg record …` the answer is still awaited. But a pipe that the host has closed shows only
 * at the next write, so a child with no reason to write is given up too. `idle` says whether it has had none
 * since it was last asked.
 */
export function hostGone({ stdin, stdout }: Host, over: Promise<unknown>, idle: () => boolean): Promise<void> {
  const orphaned = watchAncestors();
  let idleMs = 0;
  return new Promise((resolve) => {
    stdout.on("error", () => resolve());
    const watcher = setInterval(() => {
      // While it is paused, its end cannot be seen.
      const open = stdin.readable && !stdin.isPaused();
      // A host outlives the terminal that started it. But a dead one's stdin may be held open by its other children.
      if (open && !orphaned()) return;
      idleMs = idle() && !stdin.readable ? idleMs + WATCH_MS : 0;
      if (!open && (idleMs >= IDLE_MS || orphaned())) resolve();
      // Even this fails on a socket whose reader has left.
      else if (stdout.writable && stdout.writableLength === 0) stdout.write("");
    }, WATCH_MS).unref();
    void over.then(() => clearInterval(watcher));
  });
}

/** A launcher such as npx may stand between the host and wiredbg, and outlive the host. */
function watchAncestors(): () => boolean {
  const table = openProcessTable();
  const lineage = (): string => {
    const pids = [process.ppid];
    for (let pid = process.ppid; table && pid > 1; pids.push(pid)) pid = table.parent(pid);
    return pids.join();
  };
  const first = lineage();
  return () => lineage() !== first;
}
