import * as fc from "fast-check";

const oddValues = fc.constantFrom(null, 0, -1.5, "", "__proto__", true, [], [null], {}, { toString: 1, valueOf: 1 });

/** A copy in which the value that `route` leads to is `odd`. */
export function damaged(value, [step, ...route], odd) {
  const keys = typeof value === "object" && value ? Object.keys(value) : [];
  if (step === undefined || keys.length === 0) return odd;
  const key = keys[step % keys.length];
  return Object.assign(structuredClone(value), { [key]: damaged(value[key], route, odd) });
}

/** The last two arguments of `damaged`. */
export const damage = fc.tuple(fc.array(fc.nat(), { minLength: 1, maxLength: 6 }), oddValues);
