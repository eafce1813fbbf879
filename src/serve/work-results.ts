import type { LivePeer } from "../jobs/live/live-peer.ts";
import type { Perform, Work } from "../jobs/live/work.ts";
import type { JsonObject } from "../json/value.ts";
import { DEFAULT_WAIT_MS } from "./shapes.ts";
import type { Handle } from "./studio.ts";
import { type Invocation, ToolError } from "./tool.ts";

/** The peer behind a handle, if it can take work. */
export async function runningPeer({ id, live, busy }: Handle): Promise<LivePeer> {
  if (busy) throw new ToolError("BAD_REQUEST", `${id} is restarting.`);
  if (live.alive) return live;
  const failure = await live.whyFailed();
  failure.message = `The peer of ${id} is not running; \`restart\` starts it again. ${failure.message}`;
  throw failure;
}

export function workOf({ id, live }: Handle, number: number): Work {
  const work = live.work(number);
  if (work) return work;
  throw new ToolError(
    "BAD_REQUEST",
    `${id} has no work ${number}, or keeps it no longer. \`trace\` shows all that was sent.`,
  );
}

/** Starts work and waits for it as `awaitOutcome` does. Only as much of its outcome is kept as a result can show. */
export async function runWork(
  handle: Handle,
  title: string,
  ms: number,
  invocation: Invocation,
  perform: Perform,
): Promise<JsonObject> {
  invocation.signal.throwIfAborted();
  const work = handle.live.start(title, async (...given) => invocation.shorten(await perform(...given)));
  return awaitOutcome(handle, [work], ms, invocation);
}

/** The outcome if one comes within `ms`, and otherwise what to poll. A client that gives up takes the work with it. */
export async function awaitOutcome(
  { id, live }: Handle,
  works: Work[],
  ms: number,
  { signal }: Invocation,
): Promise<JsonObject> {
  const cancel = (): void => void live.cancel(works.length === 1 ? works : []);
  signal.addEventListener("abort", cancel);
  const work = await live.waitFor(works, ms);
  signal.removeEventListener("abort", cancel);
  if (work.failure) throw work.failure;
  return { ...describeWork(id, live, work), ...work.outcome };
}

export function describeWork(handle: string, live: LivePeer, work: Work): JsonObject {
  const { id, running } = work;
  if (!running) return { handle, work: id, running };
  const questions = live.questions.list(work);
  const next = questions[0]
    ? `answer ${JSON.stringify({ handle, question: questions[0].id })}`
    : `status ${JSON.stringify({ handle, work: id, wait_ms: DEFAULT_WAIT_MS })}`;
  return { handle, work: id, running, cancelled: work.cancelled || undefined, next, questions, ...work.soFar?.() };
}
