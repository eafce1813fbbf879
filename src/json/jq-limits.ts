import { nestsDeeperThan } from "./spans.ts";

const JQ_DEPTH = 100;
// Other escapes are consumed too, so that the "u" after an escaped backslash starts nothing.
const ESCAPES = /\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)/gi;

/** Whether jq would abandon a file at this valid JSON. */
export function stopsJq(source: string): boolean {
  return nestsTooDeepForJq(source) || (source.includes("\\u") && replaceLoneSurrogates(source) !== source);
}

export function replaceLoneSurrogates(source: string): string {
  if (!/\\ud/i.test(source)) return source;
  return source.replace(ESCAPES, (sequence, lone) => (lone ? "\\ufffd" : sequence));
}

function nestsTooDeepForJq(source: string): boolean {
  // A level costs two characters for an array and five for an object, so most frames need no scan.
  let arrays = 0;
  for (let at = source.indexOf("["); at >= 0 && arrays < JQ_DEPTH; at = source.indexOf("[", at + 1)) arrays++;
  return source.length > 2 * arrays + 5 * (JQ_DEPTH - arrays) && nestsDeeperThan(source, JQ_DEPTH);
}
