import type { ConfigOption } from "../acp/settings.ts";
import type { Finding } from "../analysis/findings.ts";
import type { Protocol } from "../analysis/handshake.ts";
import type { FailureStatus } from "../analysis/rule.ts";
import { INVENTED_VERSIONS } from "../analysis/rules/negotiation.ts";
import type { Surface } from "../analysis/surface.ts";
import { embeddable } from "../json/printable.ts";
import type { RawJson } from "../json/stringify.ts";
import { LISTS, type List, nameOfItem } from "../mcp/lists.ts";
import type { Run } from "../session/run.ts";

export interface AcpFields {
  session_id: string | null;
  auth_methods: string[];
  auth_methods_count: number;
  models: string[];
  models_count: number;
  current_model_id: string | null;
  modes: string[];
  modes_count: number;
  current_mode_id: string | null;
  config_options: ConfigOption[];
  commands: string[];
}

export type McpFields = Record<List["name"], string[]>;

/** What every command that talks to a peer returns, and prints for `--json`. */
export interface TalkResult extends Partial<AcpFields>, Partial<McpFields> {
  ok: boolean;
  status: "ok" | FailureStatus;
  error: string | null;
  /** The `reason` of the recording's `close` entry. */
  close_reason: string;
  agent_id: string;
  jsonl: string | null;
  duration_ms: number;
  protocol: Protocol | null;
  protocol_version: number | string | null;
  protocol_versions?: (number | string)[];
  agent_name: string | null;
  agent_version: string | null;
  capabilities: RawJson | null;
  findings: Finding[];
}

export function describeRun(run: Run): TalkResult {
  const { surface, findings } = run.analysis;
  const { handshake } = surface;
  const { target, options } = run.plan;
  const found = findings.list();
  const failure = run.writeError ? { status: "failed" as const, message: run.writeError } : failureOf(run, found);
  const protocol = handshake?.dialect.protocol ?? options.protocol ?? null;
  return {
    ok: !failure,
    status: failure?.status ?? "ok",
    error: failure?.message ?? null,
    close_reason: run.stopReason ?? "completed",
    agent_id: target.id,
    jsonl: run.file.path,
    duration_ms: Math.round(run.recorder.now()),
    protocol,
    protocol_version: handshake?.dialect.version ?? null,
    agent_name: handshake?.name ?? null,
    agent_version: handshake?.version ?? null,
    capabilities: handshake?.capabilitiesSource ? embeddable(handshake.capabilitiesSource) : null,
    ...(protocol === "mcp" ? mcpFields(surface) : acpFields(surface)),
    findings: found,
  };
}

function failureOf(run: Run, found: Finding[]): { status: FailureStatus; message: string } | undefined {
  const failure = run.analysis.findings.failure();
  if (failure) return failure;
  if (run.stopReason) return { status: "failed", message: found[0]?.message ?? run.stopReason };
  const offences = run.plan.options.strict ? found.filter(({ severity }) => severity !== "info") : [];
  if (offences.length === 0) return undefined;
  return { status: "failed", message: `--strict: ${[...new Set(offences.map(({ rule }) => rule))].join(", ")}` };
}

export function versionsSpoken({ versions }: Surface): (number | string)[] {
  const invented: unknown[] = Object.values(INVENTED_VERSIONS);
  return [...versions].filter((version) => !invented.includes(version)).sort();
}

function acpFields({ handshake, sessionId, settings, commands = [] }: Surface): AcpFields {
  const authMethods = handshake?.agent?.authMethods.map(({ id }) => id) ?? [];
  const models = settings.choice("model");
  const modes = settings.choice("mode");
  return {
    session_id: sessionId ?? null,
    auth_methods: authMethods,
    auth_methods_count: authMethods.length,
    models: models.values,
    models_count: models.values.length,
    current_model_id: models.current ?? null,
    modes: modes.values,
    modes_count: modes.values.length,
    current_mode_id: modes.current ?? null,
    config_options: settings.options,
    commands,
  };
}

function mcpFields({ lists }: Surface): McpFields {
  return Object.fromEntries(LISTS.map(({ name }) => [name, lists[name]?.map(nameOfItem) ?? []])) as McpFields;
}
