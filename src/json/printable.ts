import { unicodeEscape } from "../base/wording.ts";
import { replaceLoneSurrogates } from "./jq-limits.ts";
import { stringify } from "./stringify.ts";

/** A result as JSON that jq can read and that a terminal only shows. */
export function printableJson(result: unknown): string {
  return `${replaceLoneSurrogates(stringify(result, 2)).replace(/[\u007f-\u009f]/g, unicodeEscape)}\n`;
}
