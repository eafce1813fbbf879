import { clip } from "../base/wording.ts";
import { parseExact } from "../json/exact.ts";
import { RawJson, stringify } from "../json/stringify.ts";
import { isObject, type JsonObject } from "../json/value.ts";

/** About 7,000 tokens. */
const MAX_RESULT_LENGTH = 24_000;

/** What a page's items may take of a result. */
export const PAGE_ROOM = MAX_RESULT_LENGTH * 0.8;

const MAX_CUTS_NAMED = 5;

interface Limits {
  text: number;
  items: number;
  depth: number;
}

const TIGHTENING: Limits[] = [
  { text: 16_000, items: 500, depth: 20 },
  { text: 8000, items: 200, depth: 20 },
  { text: 2000, items: 100, depth: 12 },
  { text: 400, items: 50, depth: 10 },
  { text: 200, items: 20, depth: 8 },
  { text: 100, items: 5, depth: 5 },
  { text: 100, items: 1, depth: 1 },
];

/** Shortens a result's long strings and lists until it is small enough for a model, and says what went. */
export function shortened(result: object, howToGetTheRest: string): JsonObject {
  const whole = stringify(result);
  if (whole.length <= MAX_RESULT_LENGTH) return result as JsonObject;
  const plain = Object.entries(parseExact(whole) as object);
  let fitted = "";
  for (const limits of TIGHTENING) {
    const cuts: string[] = [];
    const kept = Object.fromEntries(plain.map(([key, value]) => [key, shorten(value, key, limits, cuts)]));
    const more = cuts.length > MAX_CUTS_NAMED ? `, and ${cuts.length - MAX_CUTS_NAMED} more places` : "";
    const note = `Cut short: ${cuts.slice(0, MAX_CUTS_NAMED).join(", ")}${more}. ${howToGetTheRest}`;
    fitted = stringify({ ...kept, omitted: [kept.omitted, note].filter(Boolean).join(" ") });
    if (fitted.length <= MAX_RESULT_LENGTH) break;
  }
  // A copy, since a slice of a string keeps all of it in memory.
  return parseExact(fitted) as JsonObject;
}

/** The first items, as many as leave room for the rest of a result. One that is too long by itself is still taken. */
export function itemsThatFit<T>(items: T[], beside: object = {}): T[] {
  let room = PAGE_ROOM - stringify(beside).length;
  const end = items.findIndex((item) => {
    room -= stringify(item).length;
    return room < 0;
  });
  return end < 0 ? items : items.slice(0, Math.max(1, end));
}

function shorten(value: unknown, path: string, limits: Limits, cuts: string[]): unknown {
  const cut = (kept: number, of: number, unit: string): void => {
    if (of > kept) cuts.push(`${clip(path, 100)} (${kept} of ${of} ${unit})`);
  };
  if (typeof value === "string") {
    cut(limits.text, value.length, "characters");
    return clip(value, limits.text);
  }
  if (value instanceof RawJson || !(Array.isArray(value) || isObject(value))) return value;
  const inner = { ...limits, depth: limits.depth - 1 };
  const firstOf = <T>(items: T[], most: number): T[] => {
    const room = limits.depth === 0 ? 0 : most;
    cut(room, items.length, "items");
    return items.slice(0, room);
  };
  const member = (item: unknown, key: string | number): unknown => shorten(item, `${path}.${key}`, inner, cuts);
  if (Array.isArray(value)) return firstOf(value, limits.items).map(member);
  // A list loses its tail, but an object must keep the keys that say what it is.
  const keys = firstOf(Object.keys(value), Math.max(limits.items, 20));
  return Object.fromEntries(keys.map((key) => [clip(key, limits.text), member(value[key], key)]));
}
