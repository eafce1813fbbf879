import { isAscii, isUtf8 } from "node:buffer";
import type { Block } from "./line-framer.ts";

/** How a line ended; LF is `undefined`. */
export type Eol = "crlf" | "none" | undefined;

export interface Line {
  /** The line's place in its block, without the line ending. */
  start: number;
  end: number;
  eol: Eol;
  /** Decoded as UTF-8, with U+FFFD for each bad sequence. */
  text: string;
  /** The exact bytes, one to a character. */
  latin1: string;
  utf8: boolean;
}

/** The lines of a framer's block. Checks and decoding run once a block where they can, not once a line. */
export function splitLines(bytes: Buffer, piece?: Block["piece"]): Line[] {
  const lines: Line[] = [];
  const all = bytes.toString("latin1");
  const ascii = isAscii(bytes);
  const allUtf8 = ascii || isUtf8(bytes);
  let nonAscii = ascii ? all.length : -1;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let start = 0; start < all.length;) {
    if (nonAscii < start) nonAscii = nextNonAscii(view, start);
    // A piece of an HTTP body is one line, however many it holds.
    const newline = all.indexOf("\n", piece ? all.length - 1 : start);
    const crlf = newline > start && all.charCodeAt(newline - 1) === 0x0d;
    const end = newline < 0 ? all.length : crlf ? newline - 1 : newline;
    const latin1 = all.slice(start, end);
    lines.push({
      start,
      end,
      eol: newline < 0 ? "none" : crlf ? "crlf" : undefined,
      text: nonAscii >= end ? latin1 : bytes.toString("utf8", start, end),
      latin1,
      utf8: allUtf8 || isUtf8(bytes.subarray(start, end)),
    });
    start = newline < 0 ? end : newline + 1;
  }
  return lines;
}

/** Decoding is dear for a short line, and most lines of a block that is not ASCII still are. */
function nextNonAscii(view: DataView, from: number): number {
  const length = view.byteLength;
  let at = from;
  while (at + 8 <= length && ((view.getInt32(at, true) | view.getInt32(at + 4, true)) & 0x80808080) === 0) at += 8;
  while (at < length && view.getInt8(at) >= 0) at++;
  return at;
}
