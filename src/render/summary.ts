import type { ToolCall } from "../analysis/conversation.ts";
import { clip, formatDuration } from "../base/wording.ts";
import type { McpProbeResult } from "../jobs/mcp-probe.ts";
import type { PromptResult } from "../jobs/prompt.ts";
import type { TalkResult } from "../jobs/talk-result.ts";
import { isObject } from "../json/value.ts";
import { LISTS } from "../mcp/lists.ts";
import { renderFindings } from "./findings.ts";
import { inertLine } from "./terminal-text.ts";

type Field = [label: string, value: string | number | boolean | null | undefined];

const LABEL_WIDTH = 17;
const MAX_CAPABILITY_DEPTH = 3;

/** Labelled lines in acpdbg's layout, which scripts grep. Fields without a value are left out. */
function renderFields(fields: Field[], width = LABEL_WIDTH): string {
  return fields
    .filter(([, value]) => value !== null && value !== undefined && value !== "")
    .map(([label, value]) => `${inertLine(`${label}:`.padEnd(width))} ${inertLine(String(value))}\n`)
    .join("");
}

function listField(label: string, items: string[] | undefined, current?: string | null): Field {
  const text = items && (items.join(", ") || "none") + (current ? ` (current: ${current})` : "");
  return [`${label} (${items?.length})`, text];
}

/** `{"tools":{"listChanged":true},"logging":{}}` reads as `tools(listChanged), logging`. */
function capabilityNames(capabilities: unknown, depth = 1): string {
  if (!isObject(capabilities) || depth > MAX_CAPABILITY_DEPTH) return "";
  return Object.entries(capabilities)
    .filter(([name, value]) => value && name !== "_meta")
    .map(([name, value]) => {
      const inner = capabilityNames(value, depth + 1);
      return inner ? `${name}(${inner})` : name;
    })
    .join(", ");
}

/** Who the peer is. For a probe, `full` adds all else that it advertises. */
export function renderPeer(result: TalkResult, full: boolean): string {
  const { protocol_version, capabilities, session_id, config_options = [] } = result;
  const fields: Field[] = [
    ["agent", result.agent_id],
    ["jsonl", result.jsonl],
    ["agent_name", result.agent_name],
    ["agent_version", result.agent_version],
  ];
  if (protocol_version === null) return renderFields(fields);
  fields.push(["protocol", result.protocol], ["protocol_version", protocol_version]);
  fields.push(["all_versions", result.protocol_versions?.join(", ")]);
  if (full && capabilities) fields.push(["capabilities", capabilityNames(JSON.parse(capabilities.source)) || "none"]);
  fields.push(["session_id", session_id], ["auth_methods", result.auth_methods?.join(", ")]);
  if (session_id) {
    fields.push(listField("models", result.models, result.current_model_id));
    fields.push(listField("modes ", result.modes, result.current_mode_id));
  }
  if (full && session_id) {
    for (const { id, category, values, current } of config_options) {
      const shown = ["model", "mode"].includes(category ?? id);
      if (!shown) fields.push([`option ${id}`, `${values.join(", ")} (current: ${current})`]);
    }
    fields.push(listField("commands", result.commands));
  }
  return renderFields([...fields, ...LISTS.map(({ name }) => listField(name, result[name]))]);
}

/** How the run ended, and why. */
export function renderOutcome(result: PromptResult): string {
  const { status, error, findings } = result;
  const explained = findings.some(({ message }) => error?.includes(message));
  const fields: Field[] = [
    ["stop_reason", result.stop_reason],
    ["status", status],
    ["duration", formatDuration(result.duration_ms)],
    ["error", explained ? null : error],
  ];
  return renderFields(fields) + renderFindings(findings);
}

export function renderReplayCount({ replayed_updates }: PromptResult): string {
  return renderFields([["replayed_updates", replayed_updates]]);
}

export function renderToolCall({ id, title, status, permission }: ToolCall, change: "status" | "permission"): string {
  const state = change === "permission" ? `permission ${permission}` : status;
  return `[tool] ${inertLine(`${clip(title ?? id, 200)}: ${state}`)}\n`;
}

export function renderAttachment(result: McpProbeResult): string {
  const milestones = [
    "mcp_http_advertised",
    "mcp_sse_advertised",
    "sentinel_delivered",
    "initialize_observed",
    "tools_list_observed",
    "tool_call_observed",
  ] as const;
  const advice =
    " (the agent took the server but did not contact it; it may attach lazily: try --prompt, --wait or another --transport)";
  const attachment = result.attachment + (result.attachment === "unobserved" ? advice : "");
  return renderFields([...milestones.map((name): Field => [name, result[name]]), ["attachment", attachment]], 20);
}
