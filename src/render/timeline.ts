import { stripVTControlCharacters } from "node:util";
import type { Finding } from "../analysis/findings.ts";
import type { Step } from "../analysis/timeline/describe.ts";
import { clip, formatLatency } from "../base/wording.ts";
import { colors, SEVERITY_COLORS } from "./colors.ts";
import { ARROWS } from "./entry-line.ts";
import { inert, inertLine } from "./terminal-text.ts";

const MARGIN = " ".repeat(19);
const LEAST_SUMMARY = 20;
const MAX_NAME = 100;
const TEXT_LINE = `\n${MARGIN}${colors.dim("│")} `;

const WAYS = {
  sent: ` ${colors.blue(ARROWS.sent)} `,
  received: ` ${colors.green(ARROWS.received)} `,
  stderr: ` ${colors.yellow(ARROWS.stderr)} `,
  meta: ` ${colors.dim(ARROWS.meta)} `,
};
const OUTCOMES = {
  ok: colors.green(" ok"),
  error: colors.red(" error"),
  refused: colors.dim(" refused"),
  stray: colors.yellow(" stray"),
};

/** Steps as lines of a terminal. A finding is spelled out where it is first shown, and only named after that. */
export class TimelineText {
  private readonly explained = new Set<Finding>();

  /** A summary is cut to fit `width`. Text and stderr are not. */
  constructor(private readonly width?: number) {}

  step(step: Step): string {
    const { kind, line, text, findings } = step;
    const head = headOf(step);
    const row = text ? head + (kind === "text" || kind === "stderr" ? whole(text) : this.summary(text, head)) : head;
    return `${row}\n${findings ? findings.map((finding) => this.finding(finding, line)).join("") : ""}`;
  }

  finding(finding: Finding, shownAt?: number): string {
    const { severity, rule, side, line, message, hint } = finding;
    const title = `${MARGIN}${SEVERITY_COLORS[severity](`^ ${severity}`)} ${colors.bold(rule)}`;
    if (this.explained.has(finding)) return `${title}, again\n`;
    this.explained.add(finding);
    const body = indented(message, `\n${MARGIN}  `);
    return `${title} (${side}${line === shownAt ? "" : `, line ${line}`})${body}\n${MARGIN}  ${colors.dim(`→ ${inertLine(hint)}`)}\n`;
  }

  private summary(text: string, head: string): string {
    const room = this.width && Math.max(LEAST_SUMMARY, this.width - stripVTControlCharacters(head).length - 2);
    return `  ${colors.dim(room ? cutTo(inertLine(text), room) : inertLine(text))}`;
  }
}

/** The line, the time and what the step is. */
export function headOf(step: Step): string {
  const { kind, line, t, direction, conn, id, subject, outcome } = step;
  const name = kind === "stderr" ? kind : label(step.name);
  let head = colors.dim(`${line}`.padStart(6) + seconds(t)) + WAYS[direction];
  head += kind === "request" ? colors.bold(name) : name;
  if (subject) head += ` ${label(subject)}`;
  if (id) head += ` #${label(id)}`;
  if (conn > 1) head += ` (conn ${conn})`;
  return head + (outcome ? OUTCOMES[outcome] : "") + extentOf(step);
}

let clock = { ms: Number.NaN, text: "" };

/** Formatting a fraction shows on a million rows, and many rows share a millisecond. */
function seconds(t: number): string {
  const ms = Math.round(Math.max(0, t));
  if (ms !== clock.ms)
    clock = { ms, text: ` ${`${Math.floor(ms / 1000)}`.padStart(4)}.${`${ms % 1000}`.padStart(3, "0")}` };
  return clock.text;
}

function whole(text: string): string {
  return text.includes("\n") ? indented(text.replace(/^\n+|\n$/g, ""), TEXT_LINE) : `  ${inertLine(text)}`;
}

function label(text: string): string {
  return cutTo(inertLine(text), MAX_NAME);
}

function cutTo(text: string, width: number): string {
  return text.length > width ? clip(text, width - 1) : text;
}

function indented(text: string, lineStart: string): string {
  return lineStart + inert(text).replace(/\r?\n/g, lineStart);
}

function extentOf({ latency_ms, request_line, chunks, last_line }: Step): string {
  if (latency_ms !== undefined) return `, ${formatLatency(latency_ms)} after line ${request_line}`;
  return chunks !== undefined && chunks > 1 ? ` ×${chunks}, to line ${last_line}` : "";
}
