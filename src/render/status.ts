import type { PendingRequest, StatusReport } from "../analysis/status/report.ts";
import { clip, formatDuration, formatLatency } from "../base/wording.ts";
import type { StatusResult } from "../jobs/status.ts";
import { colors } from "./colors.ts";
import { inertLine, table } from "./terminal-text.ts";

const SHOWN = 10;

const DOUBTS: Record<string, string> = {
  unknown: "the recording does not name its writer, which may have died",
  elsewhere: "on another machine or in a container, and may have died",
};

/** "the peer has owed an answer to tools/call (id 3, line 9) for 6 min" */
function describePending({ method, id, owed_by, age_ms, line }: PendingRequest, over: boolean): string {
  const request = `${clip(method, 100)} (id ${clip(id.source, 60)}, line ${line})`;
  return `the ${owed_by} ${over ? "had" : "has"} owed an answer to ${request} for ${formatDuration(age_ms)}`;
}

function headline({ state, idle_ms, duration_ms, close_reason, pending }: StatusReport): string {
  const silence = formatDuration(idle_ms);
  const length = formatDuration(duration_ms);
  if (state === "closed")
    return `closed after ${length}${close_reason ? ` (${inertLine(clip(close_reason, 100))})` : ""}`;
  if (state === "aborted") return `${colors.red("aborted")}: its writer died with no close entry, ${length} in`;
  if (state !== "stalled") return `${colors.green(state)}, ${length} in; last traffic ${silence} ago`;
  // A peer that waits for the client is not the one that is stuck.
  const side = pending.some(({ owed_by }) => owed_by === "client") ? "client" : "peer";
  return `${colors.red("STALLED")}: no traffic for ${silence}, and it is the ${side}'s turn`;
}

function some(lines: string[], total = lines.length): string[] {
  return total > SHOWN ? [...lines.slice(0, SHOWN), `and ${total - SHOWN} more`] : lines;
}

function details(result: StatusResult): Record<string, string | string[] | undefined | null> {
  const { turn, last_error: error, tokens, context, cost, protocol, writer } = result;
  const over = result.state === "closed" || result.state === "aborted";
  const name = [result.agent_name ?? result.agent_id, result.agent_version].filter(Boolean).join(" ");
  const progress = turn?.running ? (over ? "never ended" : "running") : `ended (${turn?.stop_reason ?? "no reason"})`;
  return {
    file: result.jsonl,
    writer: writer && DOUBTS[writer],
    peer: protocol ? `${name} (${protocol} ${result.protocol_version})`.trim() : name,
    turn: turn && `${turn.number}, from line ${turn.line}: ${progress}`,
    pending: some(
      result.pending.map((request) => describePending(request, over)),
      result.pending_count,
    ),
    "tool calls": some(
      result.open_tool_calls.map(
        ({ id, title, status, age_ms, line }) =>
          `${clip(title ?? id, 100)} (line ${line}): ${status}, ${formatDuration(age_ms)}`,
      ),
    ),
    "last error":
      error &&
      `line ${error.line}: ${error.method ? `${error.method}: ` : ""}${error.message}${error.code === null ? "" : ` (${error.code})`}`,
    tokens:
      tokens &&
      Object.entries(tokens)
        .filter(([kind, count]) => count > 0 || kind === "total")
        .map(([kind, count]) => `${count} ${kind.replace("_", " ")}`)
        .join(", "),
    context: context && `${context.used} of ${context.size} tokens`,
    cost: cost && `${Number(cost.amount.toPrecision(6))} ${cost.currency}`,
  };
}

/** The rows of the table of methods, with their header. */
function methodRows({ methods }: Pick<StatusReport, "methods">): string[][] {
  const time = (ms: number | null): string => (ms === null ? "-" : formatLatency(ms));
  return [
    ["METHOD", "COUNT", "ERRORS", "P50", "P95", "MAX"],
    ...Object.entries(methods).map(([method, { count, errors, p50_ms, p95_ms, max_ms }]) => [
      clip(method, 60),
      String(count),
      String(errors),
      ...[p50_ms, p95_ms, max_ms].map(time),
    ]),
  ];
}

export function renderStatus(result: StatusResult): string {
  const row = (label: string, text: string): string => `${label.padEnd(12)}${text}\n`;
  const rows = Object.entries(details(result)).flatMap(([label, value]) =>
    [value || []].flat().map((text, index) => row(index === 0 ? `${label}:` : "", inertLine(clip(text, 1000)))),
  );
  const methods = methodRows(result);
  return row("state:", headline(result)) + rows.join("") + (methods.length > 1 ? `\n${table(methods)}` : "");
}
