import picocolors from "picocolors";
import type { Finding } from "../analysis/findings.ts";
import { inert, inertLine } from "./terminal-text.ts";

// By itself the library also colours a pipe, wherever CI is set.
const colors = picocolors.createColors(picocolors.isColorSupported && process.stdout.isTTY === true);
const PAINT = { error: colors.red, warning: colors.yellow, info: colors.cyan };

export function renderFindings(findings: Finding[]): string {
  return findings
    .map(({ rule, severity, side, line, count, message, hint }, index) => {
      const place = `${side}, line ${line}${count > 1 ? `, ${count} times` : ""}`;
      const body = inert(message).replaceAll("\n", "\n  ");
      const advice = findings[index + 1]?.hint === hint ? "" : `  ${colors.dim(`→ ${inertLine(hint)}`)}\n`;
      return `\n${PAINT[severity](severity)} ${colors.bold(rule)} (${place})\n  ${body}\n${advice}`;
    })
    .join("");
}
