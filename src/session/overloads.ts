// What a peer can do that is past wiredbg's limits, and that no wait would mend.
import { formatSize } from "../base/wording.ts";
import { MAX_LINE_BYTES } from "../framer/line-framer.ts";
import { pastLimit } from "../json/value.ts";
import type { Entry } from "../recording/entry.ts";
import type { Connection } from "../wire/connection.ts";

const MAX_UNREAD_BYTES = 128 * 2 ** 20;
// `result` or `error` is the first member that holds anything nested.
const RESPONSE_START = /^[^{[]{0,20}\{[^{[]{0,500}"(?:result|error)"\s*:/;

interface Overload {
  message: string;
  hint: string;
}

/** `received` are the entries of one read from `connection`. */
export function overloadIn(received: Entry[], connection: Connection | undefined): Overload | undefined {
  if ((connection?.transport.unreadBytes ?? 0) > MAX_UNREAD_BYTES) {
    return {
      message: `The peer goes on writing, but has left more than ${formatSize(MAX_UNREAD_BYTES)} unread on its stdin.`,
      hint: "Have it read the answers to its requests.",
    };
  }
  for (const { json, text = "", piece, line } of received) {
    if (json || !RESPONSE_START.test(text)) continue;
    const excess = piece ? `is longer than the limit of ${formatSize(MAX_LINE_BYTES)}` : pastLimit(text);
    if (!excess) continue;
    const message = `The answer on line ${line} ${excess}. It is recorded, but not parsed.`;
    return { message, hint: "Have the peer send less at once." };
  }
  return undefined;
}
