import { Ajv, type ErrorObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { formatCount } from "../../base/wording.ts";
import type { JsonObject } from "../../json/value.ts";

const MAX_ERRORS = 20_000;
const STRING_OR_NEW_ERRORS = /"[^"\\]*(?:\\.[^"\\]*)*"|errors(?:\+\+| = vErrors\.length);/g;

/** Ajv has no limit on the errors that it holds, and a nest of unions fills memory with them within the time limit. */
function limitErrors(code: string): string {
  const guard = `if(errors>${MAX_ERRORS})throw new Error("applying it gave more than ${formatCount(MAX_ERRORS)} errors at once");`;
  return code.replace(STRING_OR_NEW_ERRORS, (found) => (found.startsWith('"') ? found : found + guard));
}

/** Other languages allow escapes, such as `\_`, that JavaScript takes only without the `u` flag. */
function lenientRegExp(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

const OPTIONS: Options = {
  strict: false,
  logger: false,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  verbose: true,
  ownProperties: true,
  inlineRefs: false,
  multipleOfPrecision: 9,
  code: { optimize: false, process: limitErrors, regExp: Object.assign(lenientRegExp, { code: "lenientRegExp" }) },
};

/** Each schema gets its own Ajv, so that no `$id` reaches another. Without `loadSchema`, nothing is fetched. */
function validatorOf(schema: JsonObject, allErrors: boolean): ValidateFunction {
  const isOlderDraft = typeof schema.$schema === "string" && /draft-0|2019-09/.test(schema.$schema);
  const ajv = new (isOlderDraft ? Ajv : Ajv2020)({ ...OPTIONS, allErrors });
  // Ajv gives `id` and `$async` meanings that JSON Schema does not.
  return ajv.removeKeyword("id").compile({ ...schema, $async: false });
}

function takeErrors(validate: ValidateFunction, value: unknown): ErrorObject[] | undefined {
  validate(value);
  const { errors } = validate;
  // They would keep the value in memory.
  validate.errors = null;
  return errors ?? undefined;
}

/** Gives all of a value's errors, which explain it best; where they are too many, the first. */
export function compile(schema: JsonObject): (value: unknown) => ErrorObject[] | undefined {
  const thorough = validatorOf(schema, true);
  let quick: ValidateFunction | undefined;
  return (value) => {
    try {
      return takeErrors(thorough, value);
    } catch {
      quick ??= validatorOf(schema, false);
      return takeErrors(quick, value);
    }
  };
}
