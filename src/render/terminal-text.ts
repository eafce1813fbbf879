import { unicodeEscape } from "../base/wording.ts";

// Control characters other than tab and line ends, and the marks that reorder text.
// biome-ignore lint/suspicious/noControlCharactersInRegex: control characters are what it looks for
const UNSAFE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

const UNSAFE_ASCII = String.fromCharCode(...Array(0x80).keys()).match(UNSAFE) ?? [];
const WINDOW = 16 * 1024;

/** On long text, one native search for each character, a cache-sized window at a time, beats the pattern fourfold. */
function isPlainAscii(text: string): boolean {
  for (let start = 0; start < text.length; start += WINDOW) {
    const window = text.slice(start, start + WINDOW);
    if (Buffer.byteLength(window) > window.length || UNSAFE_ASCII.some((unsafe) => window.includes(unsafe)))
      return false;
  }
  return true;
}

/** A peer's text, unable to do anything to a terminal but show. */
export function inert(text: string): string {
  if (text.length > WINDOW && isPlainAscii(text)) return text;
  return text.replace(UNSAFE, (character, at: number) =>
    character === "\r" && text[at + 1] === "\n" ? character : unicodeEscape(character),
  );
}

/** The same, and unable to pass for another line of wiredbg's. */
export function inertLine(text: string): string {
  return inert(text).replace(/\r?\n/g, "\\n").replaceAll("\t", " ");
}

export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map(inertLine));
  const widthOf = (column: number): number => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0);
  const widths = (cells[0] ?? []).map((_, column) => widthOf(column));
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return cells.map((row) => `${line(row).trimEnd()}\n`).join("");
}
