import { plainText } from "../json/dot-path.ts";
import { decodeString, eachString, rewrite } from "../json/spans.ts";

export const VARIABLE_NAME = /^[\w-]+$/;
export const ENV_PREFIX = "env:";

const USE = /\$\$\{|\$\{((?:env:)?[\w-]+)\}/g;
const WHOLE_USE = /^\$\{((?:env:)?[\w-]+)\}$/;

/** The JSON text of a saved value or of `env:NAME`. */
type Lookup = (name: string) => string;

/** Text that a flow must take literally. */
export function escapeVariables(text: string): string {
  return text.replaceAll("${", () => "$${");
}

/** Fills in each `${name}` in the string values of JSON text. A string that is nothing else takes the value's type. */
export function fillVariables(source: string, lookup: Lookup): string {
  if (!source.includes("${")) return source;
  return rewrite(source, eachString, (span) => {
    const text = decodeString(source, span);
    if (!text.includes("${")) return undefined;
    const whole = WHOLE_USE.exec(text)?.[1];
    if (whole !== undefined) return lookup(whole);
    return JSON.stringify(text.replace(USE, (_use, name?: string) => (name ? plainText(lookup(name)) : "${")));
  });
}
