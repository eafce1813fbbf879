// What a peer can do that is past wiredbg's limits, and that no wait would mend.
import { formatSize } from "../base/wording.ts";
import { MAX_LINE_BYTES } from "../framer/line-framer.ts";
import { MAX_DEPTH, nestsTooDeep } from "../json/value.ts";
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
  const answer = received.find(isUnparsedAnswer);
  if (!answer) return undefined;
  const excess = answer.piece
    ? `is longer than ${formatSize(MAX_LINE_BYTES)}`
    : `nests deeper than ${MAX_DEPTH} levels`;
  return {
    message: `The answer on line ${answer.line} ${excess}, which is wiredbg's limit. It is recorded, but not parsed.`,
    hint: "Have the peer send less at once.",
  };
}

function isUnparsedAnswer({ json, text = "", piece }: Entry): boolean {
  return !json && RESPONSE_START.test(text) && (piece || nestsTooDeep(text));
}
