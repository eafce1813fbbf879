import { withTimeLimit } from "../base/time-limit.ts";
import { plainText } from "../json/dot-path.ts";

export const PATTERN_LIMIT_MS = 2000;

/** Where a step finds a value to save. */
export interface SavePlace {
  path: string;
  /** A regular expression over the text there, whose first group, or else whole match, is saved as a string. */
  pattern?: string;
}

/** What is saved of the JSON text at a place's path; undefined if the pattern does not match, or `tooSlow` is told. */
export function savedFrom(
  source: string | undefined,
  pattern: string | undefined,
  tooSlow?: () => void,
): string | undefined {
  if (source === undefined || pattern === undefined) return source;
  try {
    const match = withTimeLimit(() => new RegExp(pattern).exec(plainText(source)), PATTERN_LIMIT_MS);
    return match ? JSON.stringify(match[1] ?? match[0]) : undefined;
  } catch {
    tooSlow?.();
    return undefined;
  }
}
