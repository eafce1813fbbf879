import { inertLine } from "./terminal-text.ts";

/** Text that Markdown shows as it is: no markup, HTML, image, link or mention. */
function markdownText(text: string): string {
  return inertLine(text)
    .replace(/[\\`*[\]|~!#$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=\/\/)|(?<=www)\./g, "\\$&")
    .replace(/[<>&@]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function markdownTable([header = [], ...rows]: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |\n`;
  return line(header) + line(header.map(() => "---")) + rows.map((row) => line(row.map(markdownText))).join("");
}
