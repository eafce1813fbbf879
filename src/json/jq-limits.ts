import { nestsDeeperThan } from "./spans.ts";

const MAX_DEPTH = 100;
// Other escapes are consumed too, so that the "u" after an escaped backslash starts nothing.
const ESCAPES = /\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)/gi;

/** Whether jq would abandon a file at this valid JSON. */
export function stopsJq(source: string): boolean {
  return nestsTooDeep(source) || (source.includes("\\u") && replaceLoneSurrogates(source) !== source);
}

export function replaceLoneSurrogates(source: string): string {
  if (!/\\ud/i.test(source)) return source;
  return source.replace(ESCAPES, (sequence, lone) => (lone ? "\\ufffd" : sequence));
}

function nestsTooDeep(source: string): boolean {
  // A level of objects costs five characters, so most frames are cleared without a scan.
  if (source.length <= (source.includes("[") ? 2 : 5) * MAX_DEPTH) return false;
  return nestsDeeperThan(source, MAX_DEPTH);
}
