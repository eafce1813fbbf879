import { hasMorePartsThan, nestsDeeperThan } from "./spans.ts";

/** No value that `parseJson` gives nests deeper, so code may recurse over one. */
export const MAX_DEPTH = 500;
/** Once parsed, a part can take thirty times the memory of its text. */
const MAX_PARTS = 5e6;

export type JsonObject = Record<string, unknown>;

/** A parsed value beside its text. Only the text has big integers, duplicate keys and key order right. */
export interface Json<T = unknown> {
  value: T;
  source: string;
}

export function nestsTooDeep(source: string): boolean {
  return nestsDeeperThan(source, MAX_DEPTH);
}

/** The limit that keeps a text from being parsed, worded to follow "it". */
export function pastLimit(source: string): string | undefined {
  if (nestsTooDeep(source)) return `nests past the limit of ${MAX_DEPTH} levels`;
  if (!hasMorePartsThan(source, MAX_PARTS)) return undefined;
  return `holds more than the limit of ${MAX_PARTS / 1e6} million objects, arrays and strings`;
}

/** Undefined for text that is not JSON, or is past a limit. */
export function parseJson(source: string): Json | undefined {
  return parseToDepth(source, MAX_DEPTH);
}

export function parseToDepth(source: string, depth: number): Json | undefined {
  if (nestsDeeperThan(source, depth) || hasMorePartsThan(source, MAX_PARTS)) return undefined;
  try {
    return { value: JSON.parse(source), source };
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const NOTHING: JsonObject = Object.freeze({});

// A peer may put anything anywhere, so these read a wrong type as absent.

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : NOTHING;
}

export function asString(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function objectsIn(value: unknown): JsonObject[] {
  return asArray(value).filter(isObject);
}

export function stringsIn(value: unknown): string[] {
  return asArray(value).filter((item) => typeof item === "string");
}

/** The strings that a list of objects holds under `key`. */
export function pluck(list: unknown, key: string): string[] {
  return stringsIn(objectsIn(list).map((item) => item[key]));
}

export function without(object: JsonObject, keys: readonly string[]): JsonObject {
  if (!keys.some((key) => Object.hasOwn(object, key))) return object;
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}
