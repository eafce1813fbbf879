import { UsageError } from "../../base/errors.ts";
import { counted, formatSize } from "../../base/wording.ts";
import { type Step, singleCall } from "../../flows/step.ts";
import type { RawJson } from "../../json/stringify.ts";
import { asObject } from "../../json/value.ts";
import { type ClientAnswers, capabilitiesFor } from "../../mcp/client-answers.ts";
import { allowRule } from "../../mcp/tools.ts";
import { McpSession } from "../../session/mcp-session.ts";
import type { RunOptions, RunSink } from "../../session/options.ts";
import type { Target } from "../../targets/target.ts";
import { talk } from "../talk.ts";
import { describeRun, type TalkResult } from "../talk-result.ts";
import { FlowRunner } from "./run-flow.ts";
import { saveMedia } from "./save-media.ts";
import type { CallListener, Skipped, ToolRun } from "./tool-runs.ts";

const MAX_REPORT_BYTES = 256 * 2 ** 20;

export interface McpTestOptions extends RunOptions, ClientAnswers {
  tool?: string;
  toolArgs?: RawJson;
  /** JSON, or `@FILE`. */
  calls?: string;
  eachTool?: boolean;
  allow?: string[];
  readOnly?: boolean;
  /** False leaves out the target's smoke flow. */
  smoke?: boolean;
  /** In place of that flow. */
  smokeCalls?: string;
  saveMedia?: string;
}

export interface McpTestSink extends RunSink {
  toolRun?(run: ToolRun): void;
}

export interface McpTestResult extends TalkResult {
  server: { name: string | null; version: string | null } | null;
  tool_runs: ToolRun[];
  skipped: Skipped[];
}

export async function mcpTest(
  target: Target,
  given: McpTestOptions,
  sink: McpTestSink,
  signal: AbortSignal,
): Promise<McpTestResult> {
  const steps = await stepsFor(target, given);
  const callsTools = steps.length > 0 || given.eachTool;
  const capabilities = callsTools ? capabilitiesFor([given, ...steps]) : undefined;
  const options = { ...given, clientCapabilities: given.clientCapabilities ?? capabilities };
  const tool_runs: ToolRun[] = [];
  const skipped: Skipped[] = [];
  let reportBytes = 0;
  const run = await talk({ command: "mcp-test", only: "mcp", target, options, sink, signal }, async (run, open) => {
    const listener: CallListener = {
      ran(call, reply) {
        for (const part of [call.arguments, call.result, call.error]) reportBytes += part?.source.length ?? 0;
        if (reportBytes > MAX_REPORT_BYTES) {
          const note = `the report is at its limit of ${formatSize(MAX_REPORT_BYTES)}; the recording has this call`;
          Object.assign(call, { arguments: null, result: null, error: null, note });
        }
        tool_runs.push(call);
        try {
          if (reply && options.saveMedia !== undefined) {
            call.media = saveMedia(options.saveMedia, `${tool_runs.length}-${call.name}`, reply.wire, sink.note);
          }
        } catch (error) {
          run.giveUp((error as UsageError).message, { usage: true, hint: "Give --save-media another folder." });
        }
        sink.toolRun?.(call);
      },
      skipped: (item) => void skipped.push(item),
    };
    const session = new McpSession(run, await open());
    session.answers = options;
    if (!asObject(session.peer.greeting.capabilities).tools) {
      sink.note?.("The server does not advertise the tools capability, so wiredbg, like a host, lists none.");
    }
    await new FlowRunner(session, listener, options.readOnly).run(steps);
    if (!options.eachTool) return;
    const { callEachTool } = await import("./each-tool.ts");
    const isAllowed = allowRule(options.readOnly ? [] : options.allow);
    await callEachTool(session, [...(await session.tools()).values()], isAllowed, listener);
  });
  return conclude(describeRun(run), tool_runs, skipped);
}

async function stepsFor({ smoke }: Target, options: McpTestOptions): Promise<Step[]> {
  const { tool, toolArgs, calls, eachTool, allow } = options;
  if (tool !== undefined && calls !== undefined) throw new UsageError("Give --tool or --calls, not both.");
  if (toolArgs && tool === undefined) throw new UsageError("--tool-args needs --tool.");
  if (allow && !eachTool) throw new UsageError("--allow is for --each-tool. A tool that you name needs no allowing.");
  if (tool !== undefined) return [singleCall(tool, toolArgs?.source)];
  const ownFlow = eachTool || options.smoke === false ? undefined : (options.smokeCalls ?? smoke);
  const flow = calls ?? ownFlow;
  if (flow === undefined) return [];
  const { readCalls, readFlowIn } = await import("../../flows/read-flow.ts");
  return typeof flow === "string" ? readCalls(flow) : readFlowIn(flow);
}

/** Unlike a probe, a test also fails on a failed call and on any error finding. */
function conclude(run: TalkResult, tool_runs: ToolRun[], skipped: Skipped[]): McpTestResult {
  const server = run.protocol_version === null ? null : { name: run.agent_name, version: run.agent_version };
  const result = { ...run, server, tool_runs, skipped };
  const [first, ...others] = tool_runs.filter(({ ok }) => !ok);
  const more = others.length > 0 ? `\n${counted(others.length, "more call")} failed.` : "";
  const error = first
    ? `${first.name}: ${first.failures.map(({ message }) => message).join("\n")}${more}`
    : run.findings.find(({ severity }) => severity === "error")?.message;
  return !run.ok || error === undefined ? result : { ...result, ok: false, status: "failed", error };
}
