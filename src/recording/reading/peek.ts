import fs from "node:fs";
import { splitLines } from "../../framer/split-lines.ts";
import type { Entry } from "../entry.ts";
import { type WriterState, writerState } from "../writer-state.ts";
import { EntryDecoder } from "./entry-decoder.ts";

// The second is for a `start` with a very long command.
const WINDOWS = [2 ** 14, 2 ** 22];

export interface Peek {
  first: Entry;
  /** `closed` if it ends with its `close` entry, whatever became of its writer. */
  state: WriterState | "closed";
}

/** What the two ends of a file say. Undefined if it does not begin with an entry, or cannot be read. */
export function peekRecording(file: string): Peek | undefined {
  let fd: number | undefined;
  try {
    fd = fs.openSync(file, "r");
    const first = entryAt(fd, "start");
    if (!first) return undefined;
    const closed = entryAt(fd, "end")?.event === "close";
    return { first, state: closed ? "closed" : writerState(first.meta, file) };
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

function entryAt(fd: number, side: "start" | "end"): Entry | undefined {
  const { size } = fs.fstatSync(fd);
  for (const window of WINDOWS) {
    const bytes = Buffer.alloc(Math.min(window, size));
    fs.readSync(fd, bytes, 0, bytes.length, side === "start" ? 0 : size - bytes.length);
    const lines = splitLines(bytes).filter(({ text }) => text.trim() !== "");
    const line = lines.at(side === "start" ? 0 : -1);
    if (lines.length > 1 || size <= window) return line && new EntryDecoder().decode(line, 0);
  }
  return undefined;
}
