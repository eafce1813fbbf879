import { AcpSession } from "../session/acp-session.ts";
import type { RunOptions } from "../session/options.ts";
import type { Run } from "../session/run.ts";
import type { Workdir } from "../session/workdir.ts";
import { findTargets } from "../targets/registry.ts";
import { offerOf } from "../targets/server-offer.ts";
import type { Target } from "../targets/target.ts";
import { type ReplyFields, type ReplySink, ReplyStream } from "./reply-stream.ts";
import { talk } from "./talk.ts";
import { describeRun, type TalkResult } from "./talk-result.ts";

// Some agents answer a load first and replay afterwards.
const REPLAY_QUIET_MS = 150;

export interface SessionOptions extends RunOptions {
  prompts: string[];
  model?: string;
  mode?: string;
  set?: Record<string, string>;
}

export interface PromptOptions extends SessionOptions {
  linger?: number;
  /** Names of registered MCP servers. */
  mcp?: string[];
  config?: string;
  /** A session to open again, in place of a new one. */
  load?: { sessionId: string; workdir?: Workdir };
}

export type PromptResult = TalkResult & Partial<ReplyFields>;

/** Runs turns in a new session or, as `session-load`, in an old one. */
export async function prompt(
  target: Target,
  options: PromptOptions,
  sink: ReplySink,
  signal: AbortSignal,
): Promise<PromptResult> {
  const { load, linger = 0 } = options;
  const offered = await findTargets(options.mcp ?? [], options.config);
  const servers = offered.map(offerOf);
  const plan = { command: load ? "session-load" : "prompt", target, options, sink, signal, workdir: load?.workdir };
  let replies: ReplyStream | undefined;
  const run = await talk({ ...plan, only: "acp" }, async (run, open) => {
    for (const [name, value] of offered.flatMap(({ secrets = {} }) => Object.entries(secrets))) {
      run.recorder.redactor?.keepSecret(name, value);
    }
    replies = new ReplyStream(run, sink);
    const session = new AcpSession(run, await open());
    await session.open(servers, load?.sessionId);
    if (load) await awaitEndOfReplay(run, replies);
    await configure(session, options);
    sink.ready?.({ ...describeRun(run), ...replies.fields() });
    for (const text of options.prompts) await replies.runTurn(session, text);
    run.watchdog.extend(linger);
    if (linger > 0) await run.allowTime(linger, session.connection.transport.ended);
  });
  replies?.flush();
  return { ...describeRun(run), ...replies?.fields() };
}

export async function configure(
  session: AcpSession,
  { model, mode, set = {} }: Pick<SessionOptions, "model" | "mode" | "set">,
): Promise<void> {
  // The model goes first, since it can change which other options exist.
  if (model !== undefined) await session.choose("model", model);
  if (mode !== undefined) await session.choose("mode", mode);
  for (const [id, value] of Object.entries(set)) await session.set(id, value);
}

export async function awaitEndOfReplay(run: Run, { conversation }: ReplyStream): Promise<void> {
  for (let more = true; more;) {
    const seen = conversation.replayedUpdates;
    more = await run.allowTime(
      REPLAY_QUIET_MS,
      run.when(() => conversation.replayedUpdates > seen),
    );
  }
}
