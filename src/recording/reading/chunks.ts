import fs from "node:fs";
import { addAbortSignal } from "node:stream";
import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";
import { messageOf, UsageError } from "../../base/errors.ts";

// Small enough for the cache, and for V8 not to give each decoded chunk pages of its own.
const CHUNK_BYTES = 2 ** 16;
const CHUNKS_PER_TURN = 8;
const POLL_MS = 50;

export interface Following {
  /** Whether more may yet be written. */
  mayGrow(): boolean;
  /** Called once each time that the reader has caught up. */
  caughtUp(): Promise<void> | undefined | void;
}

/** The bytes of a file, or of stdin for `-`. An abort ends them quietly. */
export async function* chunksOf(file: string, signal?: AbortSignal, following?: Following): AsyncGenerator<Buffer> {
  const stdin = (): AsyncIterable<Buffer> => (signal ? addAbortSignal(signal, process.stdin) : process.stdin);
  try {
    for await (const chunk of file === "-" ? stdin() : chunksOfFile(file, following, signal)) {
      if (signal?.aborted) return;
      yield chunk;
    }
  } catch (error) {
    if (signal?.aborted) return;
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new UsageError(`Cannot read ${file}: ${messageOf(error)}`);
  }
}

async function* chunksOfFile(file: string, following?: Following, signal?: AbortSignal): AsyncGenerator<Buffer> {
  if (!fs.statSync(file).isFile()) return yield* fs.createReadStream(file, { signal });
  const fd = fs.openSync(file, "r");
  // A cached file is read sooner than a thread can be asked to. Signals and other work get their turn in between.
  async function* toEnd(): AsyncGenerator<Buffer> {
    for (let count = 1; ; count++) {
      const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
      const length = fs.readSync(fd, buffer);
      if (length === 0) return;
      yield buffer.subarray(0, length);
      if (count % CHUNKS_PER_TURN === 0) await nextTurn();
    }
  }
  try {
    yield* toEnd();
    if (!following) return;
    await following.caughtUp();
    for (let last = false; !last;) {
      // Asked before the read, so that what a dying writer wrote is not missed.
      last = !following.mayGrow();
      if (!last) await delay(POLL_MS, undefined, { signal });
      let grew = false;
      for await (const chunk of toEnd()) {
        grew = true;
        yield chunk;
      }
      if (grew) await following.caughtUp();
    }
  } finally {
    fs.closeSync(fd);
  }
}
