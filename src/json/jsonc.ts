import { printParseErrorCode, visit } from "jsonc-parser";
import { quote } from "../base/wording.ts";
import { MAX_DEPTH } from "./value.ts";

/** Throws for a place in the text. */
type Refuse = (offset: number, problem: string) => never;

const BACKSLASH_HINT = "In a Windows path, write each backslash twice.";
const HINTS: Record<string, string> = {
  InvalidSymbol: "Keys and text go in straight double quotes.",
  InvalidEscapeCharacter: BACKSLASH_HINT,
  InvalidUnicode: BACKSLASH_HINT,
};

/**
 * JSON with comments and trailing commas as strict JSON, with spaces in their place so that values keep their offsets.
 * With `bareItems`, the items of the outermost array need no commas between them.
 */
export function toStrictJson(text: string, bareItems: boolean, refuse: Refuse): string {
  const edits: [start: number, end: number, replacement: string][] = [];
  let depth = 0;
  /** A comma that no value has followed yet. */
  let comma: number | undefined;
  const enter = (offset: number): void => {
    if (++depth > MAX_DEPTH) refuse(offset, `the JSON nests deeper than the limit of ${MAX_DEPTH} levels`);
    comma = undefined;
  };
  const leave = (): void => {
    if (comma !== undefined) edits.push([comma, comma + 1, " "]);
    depth--;
    comma = undefined;
  };
  const visitor = {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onLiteralValue(): void {
      comma = undefined;
    },
    onSeparator(_character: string, offset: number): void {
      comma = offset;
    },
    onComment(offset: number, length: number): void {
      edits.push([offset, offset + length, " ".repeat(length)]);
    },
    onError(error: number, offset: number): void {
      const code = printParseErrorCode(error);
      if (code !== "CommaExpected" || !bareItems || depth > 1) refuse(offset, describe(code, text[offset] ?? ""));
      edits.push([/\s/.test(text[offset - 1] ?? "") ? offset - 1 : offset, offset, ","]);
    },
  };
  visit(text, visitor, { allowTrailingComma: true, allowEmptyContent: true });
  let strict = "";
  let copied = 0;
  for (const [start, end, replacement] of edits.sort(([a], [b]) => a - b)) {
    strict += text.slice(copied, start) + replacement;
    copied = end;
  }
  return strict + text.slice(copied);
}

/** It quotes one character only, since the rest may be a secret. */
function describe(code: string, character: string): string {
  const problem = code.replace(/\B[A-Z]/g, " $&").toLowerCase();
  const symbol = code === "InvalidSymbol" ? ` ${quote(character)}` : "";
  return `not valid JSON: ${problem}${symbol}. ${HINTS[code] ?? ""}`.trim();
}
