// Turns Ajv's list of errors, with every branch of every union in it, into one path and one reason.
import type { ErrorObject } from "ajv";
import { clip, quote } from "../../base/wording.ts";
import { asArray, asObject, isObject } from "../../json/value.ts";
import { holdsMask } from "../../recording/redaction/secret.ts";

export interface Mismatch {
  /** As jq writes it: `.items[0].name`, or "" for the value itself. */
  path: string;
  /** Continues a sentence that begins with the path: "must be a string, but is 5". */
  reason: string;
}

/** What the generated validators report too. Only a peer's schemas come with `parentSchema`. */
export type SchemaError = Pick<ErrorObject, "instancePath" | "keyword" | "params" | "message" | "parentSchema">;

const SUMMARIES = new Set(["anyOf", "oneOf", "if"]);
const SEES_WHOLE_VALUE = new Set([...SUMMARIES, "not", "const", "enum", "contains", "uniqueItems"]);
const MAX_EXPLAINED = 500;

const stepsOf = (pointer: string): string[] =>
  pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));

export function pathStep(key: string | number): string {
  if (typeof key === "number") return `[${key}]`;
  return /^[A-Za-z_]\w{0,60}$/.test(key) ? `.${key}` : `[${quote(key, 60)}]`;
}

export function locate(root: unknown, pointer: string): { path: string; value: unknown } {
  let path = "";
  let value = root;
  for (const step of stepsOf(pointer)) {
    path += pathStep(Array.isArray(value) ? Number(step) : step);
    value = Array.isArray(value) ? value[Number(step)] : asObject(value)[step];
  }
  return { path: clip(path, 300), value };
}

/** Undefined if masks account for every error. */
export function explainErrors(all: SchemaError[], root: unknown): Mismatch | undefined {
  const errors = withoutMasked(all, root).slice(0, MAX_EXPLAINED);
  const meant = errors.filter((error) => !SUMMARIES.has(error.keyword) && !inOtherVariant(error, errors, root));
  const pool = meant.length > 0 ? meant : errors;
  // The branch that got furthest into the value is the one that its author meant.
  const depth = ({ instancePath, keyword }: SchemaError): number =>
    2 * stepsOf(instancePath).length + (keyword === "type" ? 0 : 1);
  const best = pool.reduce(
    (deepest, error) => (depth(error) > depth(deepest) ? error : deepest),
    pool[0] as SchemaError,
  );
  if (!best) return undefined;
  const { path, value } = locate(root, best.instancePath);
  const alike = pool.filter(({ instancePath }) => instancePath === best.instancePath);
  return { path, reason: reasonOf(best, alike, value) };
}

function hasMaskWithin(value: unknown): boolean {
  if (typeof value === "string") return holdsMask(value);
  return typeof value === "object" && value !== null && Object.values(value).some(hasMaskWithin);
}

function withoutMasked(errors: SchemaError[], root: unknown): SchemaError[] {
  if (!hasMaskWithin(root)) return errors;
  const excused = new Set<string>();
  for (const { instancePath, keyword } of errors) {
    const { value } = locate(root, instancePath);
    if ((typeof value === "string" || SEES_WHOLE_VALUE.has(keyword)) && hasMaskWithin(value)) excused.add(instancePath);
  }
  const isExcused = (pointer: string): boolean =>
    excused.has(pointer) || (pointer !== "" && isExcused(pointer.slice(0, pointer.lastIndexOf("/"))));
  return errors.filter(({ instancePath }) => !isExcused(instancePath));
}

/** Whether the error comes from a union's branch for another tag, while some branch has the value's own. */
function inOtherVariant(error: SchemaError, errors: SchemaError[], root: unknown): boolean {
  const { instancePath, keyword, parentSchema } = error;
  const owner = keyword === "const" ? instancePath.slice(0, instancePath.lastIndexOf("/")) : instancePath;
  const union = errors.find((other) => other.instancePath === owner && SUMMARIES.has(other.keyword));
  const { value } = locate(root, owner);
  if (!union || !isObject(value)) return false;
  const takesTag = (schema: unknown): boolean =>
    Object.entries(asObject(asObject(schema).properties)).every(
      ([key, property]) => asObject(property).const === undefined || asObject(property).const === value[key],
    );
  const someBranchDoes = asArray(union.parentSchema?.[union.keyword]).some(takesTag);
  return keyword === "const" ? someBranchDoes : !takesTag(parentSchema);
}

function describeValue(value: unknown): string {
  if (typeof value === "string") return quote(value, 60);
  if (typeof value !== "object" || value === null) return String(value);
  return Array.isArray(value) ? "an array" : "an object";
}

function either(words: string[]): string {
  const distinct = [...new Set(words)];
  if (distinct.length > 8) return `one of ${distinct.slice(0, 8).join(", ")}…`;
  return [distinct.slice(0, -1).join(", "), distinct.at(-1)].filter(Boolean).join(" or ");
}

function reasonOf({ keyword, params, message }: SchemaError, alike: SchemaError[], value: unknown): string {
  const actual = `but is ${describeValue(value)}`;
  if (keyword === "required") return `lacks ${quote(String(params.missingProperty), 60)}`;
  if (keyword === "additionalProperties" || keyword === "unevaluatedProperties") {
    return `may not have ${quote(String(params.additionalProperty ?? params.unevaluatedProperty), 60)}`;
  }
  if (keyword === "type") {
    const types = alike.flatMap((error) => (error.keyword === "type" ? String(error.params.type).split(",") : []));
    const named = types.map((type) => (type === "null" ? type : `${/^[aeiou]/.test(type) ? "an" : "a"} ${type}`));
    return `must be ${either(named)}, ${actual}`;
  }
  if (keyword === "const" || keyword === "enum") {
    const allowed = alike.flatMap((error) =>
      error.keyword === "const" ? [error.params.allowedValue] : asArray(error.params.allowedValues),
    );
    return `must be ${either(allowed.slice(0, 100).map((option) => clip(JSON.stringify(option), 40)))}, ${actual}`;
  }
  if (keyword === "oneOf" && params.passingSchemas) return "fits more than one branch of a oneOf";
  if (SUMMARIES.has(keyword)) return "fits none of the allowed shapes";
  if (keyword === "false schema") return "is not allowed";
  return `${clip(message ?? `breaks ${keyword}`, 200)}${typeof value === "object" ? "" : `, ${actual}`}`;
}

/** "`root`.items[0] lacks "name"" */
export function describeMismatch(root: string, { path, reason }: Mismatch): string {
  return `${root}${path} ${reason}`;
}
