import picomatch from "picomatch";
import { messageOf, UsageError } from "../../base/errors.ts";
import { Recent } from "../../base/recent.ts";
import { decodeEscapes } from "../../json/escapes.ts";
import type { Direction, Entry } from "../../recording/entry.ts";
import type { Message } from "../../wire/message.ts";
import { isRoutine, isTrouble, methodOf, nameOf } from "./describe.ts";
import type { Row } from "./row.ts";

/** A row must pass all that are given. */
export interface Filters {
  /** Globs for a method, the kind of a session update, or an event. A response has its request's method. */
  method?: string[];
  direction?: Direction[];
  conn?: number;
  /** A regular expression, matched without regard to case. */
  grep?: string;
  errors?: boolean;
}

export function rowFilter({ method, direction, conn, grep, errors }: Filters): (row: Row) => boolean {
  if (method?.includes("")) throw new UsageError("--method is empty.");
  const isWanted = method?.length ? globTest(method) : undefined;
  const pattern = grep === undefined ? undefined : compile(grep);
  return (row) =>
    (!direction?.length || direction.includes(row.entry.direction)) &&
    (conn === undefined || row.entry.conn === conn) &&
    (!errors || isTrouble(row)) &&
    (!isWanted || isWanted(methodOf(row) ?? "") || isWanted(nameOf(row))) &&
    (!pattern || holds(row, pattern));
}

/** The same, for reading: routine events show only where a filter asks for them. */
export function timelineFilter(filters: Filters): (row: Row) => boolean {
  const passes = rowFilter(filters);
  const asked = filters.method?.length || filters.direction?.length || filters.grep !== undefined;
  return asked ? passes : (row) => !isRoutine(row) && passes(row);
}

/** A recording has few names, each many times. */
function globTest(globs: string[]): (name: string) => boolean {
  const matches = picomatch(globs, { bash: true, dot: true });
  const known = new Recent<string, boolean>(100);
  return (name) => known.get(name) ?? known.set(name, matches(name));
}

function compile(grep: string): RegExp {
  try {
    return new RegExp(grep, "im");
  } catch (error) {
    throw new UsageError(`--grep: ${messageOf(error)}. Put a backslash before a character to match it as it is.`);
  }
}

function holds({ entry, message, run }: Row, pattern: RegExp): boolean {
  if (!run) return entryHolds(entry, pattern, message);
  return pattern.test(run.text) || run.entries.some((chunk) => entryHolds(chunk, pattern));
}

function entryHolds({ text, json, event, meta }: Entry, pattern: RegExp, message?: Message): boolean {
  const frame = message ?? json;
  if (!frame) return pattern.test(text ?? `${event} ${JSON.stringify(meta)}`);
  const { source } = frame;
  return pattern.test(source) || (source.includes("\\") && pattern.test(decodeEscapes(source)));
}
