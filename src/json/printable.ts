import { unicodeEscape } from "../base/wording.ts";
import { replaceLoneSurrogates, stopsJq } from "./jq-limits.ts";
import { RawJson, stringify } from "./stringify.ts";

/** A result as JSON that jq can read and that a terminal only shows. */
export function printableJson(result: unknown): string {
  return `${replaceLoneSurrogates(stringify(result, 2)).replace(/[\u007f-\u009f]/g, unicodeEscape)}\n`;
}

/** A peer's JSON for use in a result: as it is, or as a string where that would stop jq. */
export function embeddable(source: string): RawJson {
  return new RawJson(stopsJq(source) ? JSON.stringify(source) : source);
}
