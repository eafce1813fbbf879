import { setTimeout as delay } from "node:timers/promises";
import { SentinelSightings } from "../analysis/sentinel-sightings.ts";
import { AcpSession } from "../session/acp-session.ts";
import { type SentinelTransport, startSentinel } from "../session/sentinel/sentinel.ts";
import type { Target } from "../targets/target.ts";
import { PeerGone } from "../wire/connection.ts";
import { configure, type PromptResult, type SessionOptions } from "./prompt.ts";
import { type ReplySink, ReplyStream } from "./reply-stream.ts";
import { talk } from "./talk.ts";
import { describeRun } from "./talk-result.ts";

// Lets the tool's result reach the agent, and a quick turn end by itself, before the turn is cancelled.
const AFTER_CALL_MS = 500;

export interface McpProbeOptions extends SessionOptions {
  transport: SentinelTransport;
  wait: number;
}

export interface McpProbeResult extends PromptResult {
  transport: SentinelTransport;
  mcp_http_advertised: boolean;
  mcp_sse_advertised: boolean;
  sentinel_delivered: boolean;
  initialize_observed: boolean;
  tools_list_observed: boolean;
  tool_call_observed: boolean;
  /** The furthest milestone. */
  attachment: "undelivered" | "unobserved" | "connected" | "listed" | "called";
}

export async function mcpProbe(
  target: Target,
  options: McpProbeOptions,
  sink: ReplySink,
  signal: AbortSignal,
): Promise<McpProbeResult> {
  const seen = new SentinelSightings();
  let replies: ReplyStream | undefined;
  const run = await talk({ command: "mcp-probe", only: "acp", target, options, sink, signal }, async (run, open) => {
    run.analysis.attach(seen);
    if (options.prompts.length > 0) replies = new ReplyStream(run, sink);
    const session = new AcpSession(run, await open());
    const sentinel = await startSentinel(options.transport, run.recorder);
    run.onClose(sentinel.close);
    await session.open([sentinel.offer]);
    await configure(session, options);
    // An agent that attaches lazily needs most of --timeout for the turn.
    const wait = replies ? Math.min(options.wait, run.watchdog.remainingMs / 3) : options.wait;
    await run.allowTime(wait, Promise.race([run.when(() => seen.listed), session.connection.transport.ended]));
    if (session.connection.gone && !seen.listed) throw new PeerGone();
    const called = run.when(() => seen.called).then(() => delay(AFTER_CALL_MS, undefined, { ref: false }));
    if (replies) sink.ready?.(describeRun(run));
    for (const text of options.prompts) if (!seen.called) await replies?.runTurn(session, text, called);
  });
  replies?.flush();
  const { handshake, sessionId } = run.analysis.surface;
  const delivered = sessionId !== undefined;
  const furthest = (["called", "listed", "connected"] as const).find((milestone) => seen[milestone]);
  return {
    ...describeRun(run),
    ...replies?.fields(),
    transport: options.transport,
    mcp_http_advertised: handshake?.agent?.mcpTransports.http ?? false,
    mcp_sse_advertised: handshake?.agent?.mcpTransports.sse ?? false,
    sentinel_delivered: delivered,
    initialize_observed: seen.connected,
    tools_list_observed: seen.listed,
    tool_call_observed: seen.called,
    attachment: furthest ?? (delivered ? "unobserved" : "undelivered"),
  };
}
