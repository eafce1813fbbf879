import { clip, formatDuration } from "../base/wording.ts";
import type { MatrixSummary } from "../jobs/matrix.ts";
import type { TalkResult } from "../jobs/talk-result.ts";
import { renderJunit } from "./junit.ts";
import { markdownTable } from "./markdown.ts";
import { inertLine, table } from "./terminal-text.ts";

const HEADER = ["AGENT", "STATUS", "MODELS", "MODES", "AUTH", "TOOLS", "PROTOCOL", "VERSION", "FINDINGS", "TIME"];

function rowOf(result: TalkResult): string[] {
  const { protocol, protocol_version, session_id } = result;
  const agent = protocol === "acp" && protocol_version !== null;
  const notable = result.findings.filter(({ severity }) => severity !== "info").length;
  return [
    result.agent_id,
    result.status,
    session_id ? result.models_count : "-",
    session_id ? result.modes_count : "-",
    agent ? result.auth_methods_count : "-",
    result.tools?.length || (protocol === "mcp" && result.ok ? 0 : "-"),
    protocol_version === null
      ? "-"
      : `${protocol} ${clip((result.protocol_versions ?? [protocol_version]).join(","), 70)}`,
    clip(result.agent_version ?? "-", 24),
    result.status === "not_installed" ? "-" : notable,
    formatDuration(result.duration_ms),
  ].map(String);
}

const reasonOf = ({ error }: TalkResult): string => clip(error?.split("\n")[0] ?? "", 200);

function asText({ agents, summary }: MatrixSummary): string {
  const grid = table([[...HEADER, "FILE"], ...agents.map((result) => [...rowOf(result), result.jsonl ?? "-"])]);
  const reasons = agents
    .filter(({ ok, status }) => !ok && status !== "not_installed")
    .map((result) => `${inertLine(`${result.agent_id}: ${reasonOf(result)}`)}\n`);
  return `${grid}${reasons.length > 0 ? "\n" : ""}${reasons.join("")}\nsummary: ${inertLine(summary)}\n`;
}

function asMarkdown({ agents }: MatrixSummary): string {
  return markdownTable([[...HEADER, "REASON"], ...agents.map((result) => [...rowOf(result), reasonOf(result)])]);
}

function asJunit({ agents }: MatrixSummary): string {
  const cases = agents.map(({ agent_id, status, error, duration_ms, jsonl }) => {
    const outcome = status === "not_installed" || status === "auth_required" ? "skipped" : "failure";
    return {
      name: agent_id,
      ms: duration_ms,
      output: jsonl ?? undefined,
      [outcome]: error ? `${status}: ${error}` : undefined,
    };
  });
  return renderJunit("wiredbg matrix", cases);
}

export const MATRIX_FORMATS = { text: asText, md: asMarkdown, junit: asJunit };
