import { nestsDeeperThan } from "./spans.ts";
import { type Json, parseToDepth } from "./value.ts";

const JQ_DEPTH = 100;
// Other escapes are consumed too, so that the "u" after an escaped backslash starts nothing.
const ESCAPES = /\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)/gi;

/** Whether jq would abandon a file at this valid JSON. */
export function stopsJq(source: string): boolean {
  return nestsDeeperThan(source, JQ_DEPTH) || replaceLoneSurrogates(source) !== source;
}

export function replaceLoneSurrogates(source: string): string {
  if (!source.includes("\\") || !/\\ud/i.test(source)) return source;
  return source.replace(ESCAPES, (sequence, lone) => (lone ? "\\ufffd" : sequence));
}

export function parseForJq(source: string): Json | undefined {
  return parseToDepth(source, JQ_DEPTH);
}
