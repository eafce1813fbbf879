import { unicodeEscape } from "../base/wording.ts";

// Control characters other than tab and line ends, and the marks that reorder text.
// biome-ignore lint/suspicious/noControlCharactersInRegex: control characters are what it looks for
const UNSAFE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** A peer's text, unable to do anything to a terminal but show. */
export function inert(text: string): string {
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
