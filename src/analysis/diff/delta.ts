import type { Path } from "../../json/spans.ts";
import { RawJson } from "../../json/stringify.ts";
import { isObject, type JsonObject } from "../../json/value.ts";

/** One place where two values differ. An absent side is undefined. */
export interface Delta {
  path: Path;
  before?: unknown;
  after?: unknown;
  breaking?: boolean;
  /** What it means for a client. */
  effect?: string;
  /** Set where it is no change: the reason why nothing can be said, or `volatile`. */
  excuse?: string;
}

export const VOLATILE = "volatile";
export const MASKED = "not comparable: it holds a masked secret";

export function under(path: Path, deltas: Delta[]): Delta[] {
  return deltas.map((delta) => ({ ...delta, path: path.concat(delta.path) }));
}

export function isChange({ excuse }: Delta): boolean {
  return excuse === undefined;
}

/** An object, and not a big integer's stand-in. */
export function isMembers(value: unknown): value is JsonObject {
  return isObject(value) && !(value instanceof RawJson);
}

export function memberOf(object: JsonObject, key: string): unknown {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** The names that either object has. */
export function namesIn(a: JsonObject, b: JsonObject): string[] {
  const names = Object.keys(a);
  for (const name of Object.keys(b)) if (!Object.hasOwn(a, name)) names.push(name);
  return names;
}

export function eachMember(
  a: JsonObject,
  b: JsonObject,
  compare: (before: unknown, after: unknown, key: string) => Delta[],
): Delta[] {
  return namesIn(a, b).flatMap((key) => under([key], compare(memberOf(a, key), memberOf(b, key), key)));
}

/** An object of `entries`, in which a repeated name gets `#2`, `#3`… */
export function numbered(entries: [name: string, value: unknown][]): JsonObject {
  const seen = new Map<string, number>();
  return Object.fromEntries(
    entries.map(([name, value]) => {
      const count = (seen.get(name) ?? 0) + 1;
      seen.set(name, count);
      return [count === 1 ? name : `${name}#${count}`, value];
    }),
  );
}

/** Marks the changes among `deltas`, in place. */
export function judged(deltas: Delta[], breaks: (delta: Delta) => boolean): Delta[] {
  for (const delta of deltas) if (isChange(delta)) delta.breaking = breaks(delta);
  return deltas;
}
