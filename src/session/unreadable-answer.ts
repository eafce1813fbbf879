import { formatSize } from "../base/wording.ts";
import { MAX_LINE_BYTES } from "../framer/line-framer.ts";
import { MAX_DEPTH, nestsTooDeep } from "../json/value.ts";
import type { Entry } from "../recording/entry.ts";

// `result` or `error` is the first member that holds anything nested.
const RESPONSE_START = /^[^{[]{0,20}\{[^{[]{0,500}"(?:result|error)"\s*:/;

/** Why a line that starts like a response was not parsed, if that was for a limit. Its request would wait in vain. */
export function unreadableAnswer({ json, text = "", piece, line }: Entry): string | undefined {
  if (json || !RESPONSE_START.test(text) || !(piece || nestsTooDeep(text))) return undefined;
  const excess = piece ? `is longer than ${formatSize(MAX_LINE_BYTES)}` : `nests deeper than ${MAX_DEPTH} levels`;
  return `The answer on line ${line} ${excess}, which is wiredbg's limit. It is recorded, but not parsed.`;
}
