import { sample } from "openapi-sampler";
import type { PeerSchemas } from "../../analysis/schema/peer-schema.ts";
import { codeOf } from "../../base/errors.ts";
import { withTimeLimit } from "../../base/time-limit.ts";
import { formatSize } from "../../base/wording.ts";
import { asObject, type JsonObject, stringsIn } from "../../json/value.ts";
import { MAX_LENGTH, steered } from "./steered-schema.ts";

const TIME_LIMIT_MS = 250;
// Without these, the work is bounded by the size of the schema. A time limit costs more than most samples.
const MAY_RUN_AWAY = /"(?:\$ref|minItems|minLength|pattern)":/;
const MISFIT = "no arguments could be made to fit its schema";
const TOO_LARGE = `making up its arguments would pass the limit of ${formatSize(MAX_LENGTH)} or ${TIME_LIMIT_MS} ms`;
// Lenient servers turn "1" into 1 and back, but neither an object nor a list into anything else.
const WRONG_VALUES = [{ wiredbg: "invalid" }, [[null]]];
const MAX_PROPERTIES_TRIED = 20;

/** The required arguments of a tool, from its schema's examples, defaults and limits; or else why there are none. */
export function generatedArguments(schema: unknown, schemas: PeerSchemas): JsonObject | string {
  const args = sampled(schema, schemas, true);
  // Text made from a pattern ignores the other limits, and a plain word often fits them all.
  return typeof args === "string" ? sampled(schema, schemas, false) : args;
}

function sampled(schema: unknown, schemas: PeerSchemas, enablePatterns: boolean): JsonObject | string {
  const make = (): string => {
    const root = steered(asObject(schema)) as JsonObject;
    return JSON.stringify(sample(root, { skipNonRequired: true, quiet: true, enablePatterns }, root));
  };
  try {
    const text = MAY_RUN_AWAY.test(JSON.stringify(schema)) ? withTimeLimit(make, TIME_LIMIT_MS) : make();
    if (text.length > MAX_LENGTH) return TOO_LARGE;
    // The library's address is a real router's. This one is reserved for examples.
    const args = asObject(JSON.parse(text.replaceAll("192.168.0.1", "192.0.2.1")));
    return schemas.check(schema, args).fit === "no" ? MISFIT : args;
  } catch (error) {
    return error instanceof RangeError || codeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? TOO_LARGE : MISFIT;
  }
}

/** `valid` with one thing wrong; undefined for a schema that takes anything. */
export function invalidArguments(schema: unknown, valid: JsonObject, schemas: PeerSchemas): JsonObject | undefined {
  const { properties, required } = asObject(schema);
  const names = [...new Set([...stringsIn(required), ...Object.keys(asObject(properties))])];
  const mistyped = names
    .slice(0, MAX_PROPERTIES_TRIED)
    .flatMap((name) => WRONG_VALUES.map((value) => ({ ...valid, [name]: value })));
  return [...mistyped, {}].find((args) => schemas.check(schema, args).fit === "no");
}
