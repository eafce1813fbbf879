// A tool's schema, narrowed where openapi-sampler would make a value that is absurd or does not fit.
import { asArray, asObject, isObject, type JsonObject, stringsIn } from "../../json/value.ts";

/** Of made-up arguments, as JSON. */
export const MAX_LENGTH = 2 ** 20;

const MAX_DISTINCT_ITEMS = 100;
const HOLD_DATA = ["const", "default", "enum", "example", "examples"];
const HOLD_SCHEMAS_BY_NAME = ["properties", "$defs", "definitions"];
const CLASS_OR_ESCAPE = /\[(?:\\.|[^\\\]])*\]|\\./g;
const SHORTHANDS: Record<string, string> = { "\\d": "[1-9]", "\\w": "[a-z]", "\\S": "[a-z]", "\\s": " " };
const HUGE_REPETITION = /\{\d{5}/;
const SAMPLE_WORD = "string";

export function steered(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(steered);
  if (!isObject(schema)) return schema;
  const part = mapValues(schema, (value, key) => {
    if (HOLD_DATA.includes(key)) return value;
    return HOLD_SCHEMAS_BY_NAME.includes(key) ? mapValues(asObject(value), steered) : steered(value);
  });
  // The library takes the first choice, and null tests little.
  if (Array.isArray(part.anyOf)) part.anyOf.sort((a, b) => Number(a?.type === "null") - Number(b?.type === "null"));
  if (Array.isArray(part.type)) part.type = part.type.find((type) => type !== "null") ?? "null";
  if (part.type && part.default === null) delete part.default;
  return Object.assign(part, forNumber(part), forText(part), forList(part), forObject(part));
}

function mapValues(object: JsonObject, change: (value: unknown, key: string) => unknown): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

/** The library takes the minimum, which zod gives every integer as -(2^53 - 1). */
function forNumber({ type, minimum, maximum, exclusiveMinimum, multipleOf }: JsonObject): JsonObject | undefined {
  // It would take the next whole number, which may lie past the maximum.
  if (type === "number" && Number(maximum) - Number(exclusiveMinimum) < 1) return { minimum: maximum };
  if (typeof minimum !== "number") return undefined;
  const least = minimum < 0 && Number(maximum ?? 0) >= 0 ? 0 : minimum;
  return { minimum: typeof multipleOf === "number" ? Math.ceil(least / multipleOf) * multipleOf : least };
}

/** One long string is made in a single step, which no time limit can stop. */
function forText({ minLength, pattern }: JsonObject): JsonObject {
  const usable = typeof pattern === "string" && !HUGE_REPETITION.test(pattern);
  return {
    ...(minLength !== undefined && { minLength: Math.min(Number(minLength), MAX_LENGTH) }),
    ...(pattern !== undefined && {
      pattern: usable ? pattern.replace(CLASS_OR_ESCAPE, (text) => SHORTHANDS[text] ?? text) : undefined,
    }),
  };
}

function forList(list: JsonObject): JsonObject | undefined {
  const { minItems, uniqueItems, prefixItems, items = list.contains ?? { type: "string" } } = list;
  if (typeof minItems !== "number" || minItems < 1 || prefixItems || !isObject(items)) return undefined;
  if (!uniqueItems || minItems > MAX_DISTINCT_ITEMS) return { items, minItems: Math.min(minItems, MAX_LENGTH) };
  return { prefixItems: Array.from({ length: minItems }, (_, nth) => nthOf(items, nth)) };
}

/** A schema whose sample differs for each `nth`: a later choice, a greater number, a longer word. */
function nthOf(item: JsonObject, nth: number): JsonObject {
  if (nth === 0) return item;
  const { type, format, enum: choices, minimum = 0, multipleOf = 1, minLength = 0 } = item;
  return {
    type,
    format,
    enum: asArray(choices).slice(nth),
    minimum: Number(minimum) + nth * Number(multipleOf),
    minLength: Math.max(Number(minLength), SAMPLE_WORD.length) + nth,
  };
}

function forObject({ type, required, properties, minProperties }: JsonObject): JsonObject | undefined {
  if (type !== "object") return undefined;
  const undescribed = Object.fromEntries(stringsIn(required).map((name) => [name, { type: "string" }]));
  const needsInvented = Number(minProperties) > stringsIn(required).length;
  return {
    properties: { ...undescribed, ...asObject(properties) },
    // It would invent members wherever more are allowed.
    ...(needsInvented ? {} : { additionalProperties: undefined }),
  };
}
