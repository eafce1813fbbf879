import type { Finding } from "../analysis/findings.ts";
import { clip, counted, formatCount } from "../base/wording.ts";
import type { BugReport, QuotedLine } from "../jobs/report/bug-report.ts";
import { ARROWS } from "./entry-line.ts";
import { placeOf } from "./findings.ts";
import { markdownBlock, markdownCode, markdownText } from "./markdown.ts";
import { inertLine } from "./terminal-text.ts";

const FINDINGS_IN_FULL = 10;
const FINDINGS_NAMED = 30;
/** In characters. A request is what the reader will send again, so it gets the most. */
const LIMITS = { request: 4000, cited: 1500, context: 300, stderr: 500 };

/** A bug report to paste into a tracker. Nothing that the peer or the author wrote is read as Markdown. */
export function renderBugReport(report: BugReport): string {
  const { title, subtitle, outcome, facts, command, claim, findings, stderr } = report;
  const peer = clip(`${title} ${subtitle}`.trim(), 200);
  const fields = [["Peer", peer], ["Outcome", outcome.text], ...facts];
  const sections = {
    Expected: claim.expected && paragraphs(claim.expected),
    Actual: claim.actual && paragraphs(claim.actual),
    Run: [
      fields.map(([label, value = ""]) => `- ${label}: ${markdownText(clip(value, 200))}\n`).join(""),
      ...(command ? [markdownBlock(clip(command, LIMITS.request))] : []),
    ].join("\n"),
    Findings: findings.length === 0 ? "None.\n" : findingsOf(report),
    Calls: callsOf(report),
    "End of stderr": stderr.length > 0 && markdownBlock(stderr.map((line) => clip(line, LIMITS.stderr)).join("\n")),
  };
  const cause = findings[0] && findings[0].severity !== "info" ? ` (${findings[0].rule})` : "";
  const body = Object.entries(sections).flatMap(([heading, text]) => (text ? `\n## ${heading}\n\n${text}` : []));
  return `# ${markdownText(claim.title ?? `${peer}: ${outcome.text}${cause}`)}\n${body.join("")}`;
}

function paragraphs(text: string): string {
  const lines = text.trim().split(/\r?\n/).map(markdownText);
  return `${lines.map((line, index) => (line && lines[index + 1] ? `${line}\\` : line)).join("\n")}\n`;
}

function quote({ line, direction, text }: QuotedLine, limit: number, mark = " "): string {
  const rest = text.length > limit ? ` (${formatCount(text.length - limit)} more characters)` : "";
  return `${mark}${String(line).padStart(4)} ${ARROWS[direction]} ${inertLine(clip(text, limit))}${rest}`;
}

function findingsOf({ findings }: BugReport): string {
  const titleOf = (finding: Finding): string =>
    `${finding.severity} ${markdownCode(finding.rule)} (${placeOf(finding)})`;
  const full = findings.slice(0, FINDINGS_IN_FULL).map((finding) => {
    const frames = finding.frames.map((frame) =>
      frame.line === finding.line ? quote(frame, LIMITS.cited, ">") : quote(frame, LIMITS.context),
    );
    const parts = [
      paragraphs(finding.message),
      `Hint: ${markdownText(finding.hint)}\n`,
      markdownBlock(frames.join("\n")),
    ];
    return `### ${titleOf(finding)}\n\n${parts.join("\n")}`;
  });
  const named = findings.slice(FINDINGS_IN_FULL, FINDINGS_NAMED).map((finding) => `- ${titleOf(finding)}\n`);
  if (findings.length > FINDINGS_NAMED) named.push(`- and ${findings.length - FINDINGS_NAMED} more\n`);
  return [...full, ...(named.length > 0 ? [`### Others\n\n${named.join("")}`] : [])].join("\n");
}

function callsOf({ calls, calls_count }: BugReport): string {
  if (calls.length === 0) return "";
  const lines = calls.flatMap(({ request, response }) => [
    quote(request, LIMITS.request),
    response ? quote(response, LIMITS.context) : `${" ".repeat(9)}(no answer)`,
  ]);
  const part = calls_count > calls.length ? `The last ${calls.length} of ${counted(calls_count, "call")}.\n\n` : "";
  return part + markdownBlock(lines.join("\n"));
}
