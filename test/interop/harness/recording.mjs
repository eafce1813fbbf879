import { readFileSync } from "node:fs";

/** Reads with JSON.parse alone, so that wiredbg's own reader cannot hide a bad line. */
export const readEntries = (path) =>
  readFileSync(path, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

/** The requests and notifications of one method, in either direction. */
export const framesOf = (path, method) =>
  readEntries(path)
    .map(({ frame }) => frame)
    .filter((frame) => frame?.method === method);
