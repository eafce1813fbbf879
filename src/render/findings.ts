import type { Finding } from "../analysis/findings.ts";
import { counted } from "../base/wording.ts";
import { colors, SEVERITY_COLORS } from "./colors.ts";
import { inert, inertLine } from "./terminal-text.ts";

const SHOWN_LIVE = 5;

export function placeOf({ side, line, count }: Finding): string {
  return `${side}, line ${line}${count > 1 ? `, ${count} times` : ""}`;
}

/** "1 error, 2 warnings" */
export function tally(findings: Finding[]): string {
  const parts = (["error", "warning", "info"] as const).flatMap((wanted) => {
    const count = findings.filter(({ severity }) => severity === wanted).length;
    return count === 0 ? [] : wanted === "info" ? `${count} info` : counted(count, wanted);
  });
  return parts.join(", ") || "no findings";
}

function withoutRepeatedStderr(message: string, before: Finding | undefined): string {
  const [stderr] = /\nIts stderr, from line .*/s.exec(message) ?? [];
  const repeated = stderr && before?.message.endsWith(stderr);
  return repeated ? `${message.slice(0, -stderr.length)}\nIts stderr is quoted above.` : message;
}

export function renderFindings(findings: Finding[]): string {
  return findings
    .map((finding, index) => {
      const { rule, severity, message, hint } = finding;
      const body = inert(withoutRepeatedStderr(message, findings[index - 1])).replaceAll("\n", "\n  ");
      const advice = findings[index + 1]?.hint === hint ? "" : `  ${colors.dim(`→ ${inertLine(hint)}`)}\n`;
      return `\n${SEVERITY_COLORS[severity](severity)} ${colors.bold(rule)} (${placeOf(finding)})\n  ${body}\n${advice}`;
    })
    .join("");
}

/** For a live command: the most important few, and where to find the rest. */
export function renderTopFindings(findings: Finding[], recording: string | null): string {
  const rest = findings.slice(SHOWN_LIVE);
  if (rest.length === 0 || recording === null) return renderFindings(findings);
  return `${renderFindings(findings.slice(0, SHOWN_LIVE))}\nAlso ${tally(rest)}: wiredbg lint ${inertLine(recording)}\n`;
}
