import { SESSION_OPENERS } from "../../../acp/calls.ts";
import { isChange } from "../../../analysis/diff/delta.ts";
import { comparable, compareValues } from "../../../analysis/diff/values.ts";
import { findPolls, looksFinished, looksUnfinished, type Poll } from "../../../flows/derive/polling.ts";
import { answerOf } from "../../../flows/derive/steps.ts";
import { RawJson } from "../../../json/stringify.ts";
import { asString, parseJson } from "../../../json/value.ts";
import { awaitWork, required } from "../../../session/request.ts";
import type { Run } from "../../../session/run.ts";
import { REQUEST_LIMIT_MS, SILENCE_LIMIT_MS } from "../../../session/watchdog.ts";
import type { Connection } from "../../../wire/connection.ts";
import { errorOf, type Message, paramsOf } from "../../../wire/message.ts";
import { replaceAt } from "../references.ts";
import { requestKey } from "../request-key.ts";
import { type Cue, callIn, dialectOf, opensConnection, subscribes } from "../script.ts";
import type { Guard } from "./guard.ts";
import type { LiveHandles } from "./live-handles.ts";
import type { Secrets } from "./secrets.ts";

/** One request that was sent. Without a cue, a later one stands for it. */
export interface Sent {
  id: string;
  cue?: Cue;
}

export interface ClientPlan {
  cues: Cue[];
  handles: LiveHandles;
  secrets: Secrets;
  guard: Guard;
  realtime?: boolean;
}

/** Plays the recorded client. A message goes out once all that it came after has happened again. */
export class RecordedClient {
  readonly sent: Sent[] = [];
  private readonly polls = new Map<Cue, Poll>();
  private readonly pending = new Map<Cue, Promise<unknown>>();
  /** When each request that has no answer yet was sent. */
  private readonly sentAt = new Map<Cue, number>();
  private readonly byId = new Map<string, Cue>();

  constructor(
    private readonly run: Run,
    private readonly connection: Connection,
    private readonly plan: ClientPlan,
  ) {
    // Only a call that does nothing new may be made more or less often than it was.
    const calls = plan.cues.filter((cue) => cue.response && !cue.method.startsWith("session/"));
    const polled = calls.map((cue) => {
      const { method, params } = callIn(cue.message);
      const result = cue.response && answerOf(cue.response.body);
      const name = asString(params.name) ?? method;
      return { name, key: requestKey(cue.message as Message), result, t: cue.t, since: this.plan.handles.since(cue) };
    });
    for (const [index, poll] of findPolls(polled)) this.polls.set(calls[index] as Cue, poll);
  }

  /** Whether a later poll stands for it. */
  skips(cue: Cue): boolean {
    return this.polls.get(cue) === "early";
  }

  async play(): Promise<void> {
    const { run, plan } = this;
    const cues = plan.cues.filter((cue) => !this.skips(cue));
    const firstWork = cues.find((cue) => cue.method !== "notifications/initialized" && !opensConnection(cue));
    const offset = run.recorder.now() - (cues[0]?.t ?? 0);
    const start = async (cue: Cue): Promise<void> => {
      if (cue === firstWork) await plan.guard.checkTools(run, this.connection);
      if (plan.realtime) await run.allowTime(cue.t + offset - run.recorder.now());
      if (await plan.guard.mayCall(run, this.connection, cue)) await this.send(cue);
      else run.plan.sink.note?.(`The call at line ${cue.line} is left out: the peer lists no such read-only tool.`);
    };
    const acts = { start, cancel: (cue: Cue) => this.cancel(cue), finish: (cue: Cue) => this.finish(cue) };
    const events: { line: number; cue: Cue; act: keyof typeof acts }[] = [];
    for (const cue of cues) {
      events.push({ line: cue.line, cue, act: "start" });
      if (cue.cancel) events.push({ line: cue.cancel.line, cue, act: "cancel" });
      if (cue.response) events.push({ line: cue.endLine ?? cue.response.line, cue, act: "finish" });
    }
    for (const { cue, act } of events.sort((a, b) => a.line - b.line)) await acts[act](cue);
    // What hung or crashed then may be answered now.
    const unanswered = [...this.pending].filter(([cue]) => !cue.cancel && !subscribes(cue));
    const answers = Promise.all(unanswered.map(([, answer]) => answer));
    if (await run.allowTime(REQUEST_LIMIT_MS, answers)) await answers;
  }

  private lineOf(cue: Cue): string {
    const { secrets, guard, handles } = this.plan;
    const line = guard.strip(cue, handles.adapt(cue));
    // So an agent works on the user's files only if --workdir says so.
    const cwd = asString(callIn(cue.message).params.cwd) !== undefined && JSON.stringify(this.run.workdir.path);
    const filled = secrets.fill(cwd ? replaceAt(line, ["params", "cwd"], cwd) : line);
    if (filled !== undefined) return filled;
    const message = `The request at line ${cue.line} of the recording needs a token that the peer no longer returns.`;
    return this.run.fail(message, { side: "peer", hint: "The changes show what it returned instead." });
  }

  private async send(cue: Cue): Promise<void> {
    const { id } = cue;
    // Two requests under one id could not be told apart.
    const twin = id === undefined ? undefined : this.byId.get(id);
    if (twin?.response) await this.finish(twin);
    this.run.stopped.throwIfAborted();
    if (id === undefined) this.connection.transport.send(this.lineOf(cue), cue.deliberate);
    else {
      this.sentAt.set(cue, this.run.recorder.now());
      const answer = this.ask(cue, id);
      // It is awaited where the recorded client waited.
      answer.catch(() => {});
      this.pending.set(cue, answer);
      this.byId.set(id, cue);
    }
  }

  private async ask(cue: Cue, recordedId: string): Promise<void> {
    const { run, connection } = this;
    const poll = this.polls.get(cue);
    const { retries = 0, intervalMs = 0 } = typeof poll === "object" ? poll : {};
    for (let attempt = 0; ; attempt++) {
      // MCP forbids using an id twice.
      const id = attempt === 0 ? recordedId : JSON.stringify(`poll-${cue.line}-${attempt}`);
      const sent: Sent = { id, cue };
      this.sent.push(sent);
      const line = attempt === 0 ? this.lineOf(cue) : replaceAt(this.lineOf(cue), ["id"], id);
      const response = await connection.requestLine(line, id, cue.deliberate);
      if (attempt >= retries || this.isOver(cue, response)) return this.take(cue, response);
      sent.cue = undefined;
      await run.allowTime(intervalMs);
    }
  }

  /** A peer may have words of its own for "not yet", so only an answer like the recorded last one ends a wait. */
  private isOver({ response }: Cue, live: Message): boolean {
    const answer = answerOf(live);
    if (looksUnfinished(answer)) return false;
    return (
      errorOf(live) !== undefined || looksFinished(answer) || sameAnswer(response?.body, answer, this.plan.handles)
    );
  }

  private async take(cue: Cue, response: Message): Promise<void> {
    const { run, connection } = this;
    const { method } = cue;
    this.plan.handles.learn(cue, response);
    // Without these, all that follows would fail for no reason of its own.
    const opened = dialectOf(cue) || (SESSION_OPENERS.has(method) && cue.response && !errorOf(cue.response.body));
    if (opened) required(response);
    if (method === "session/prompt") await run.turnOver(connection);
    this.sentAt.delete(cue);
  }

  private async finish(cue: Cue): Promise<void> {
    const answer = this.pending.get(cue);
    if (!answer) return;
    const { run, connection } = this;
    this.pending.delete(cue);
    await (opensConnection(cue)
      ? run.guard(answer, run.watchdog.limitStep(REQUEST_LIMIT_MS))
      : awaitWork(run, connection, answer));
  }

  /** Gives the request as long as the recorded client did. */
  private async cancel(cue: Cue): Promise<void> {
    const { run, connection } = this;
    const { t = 0, method = "notifications/cancelled" } = cue.cancel ?? {};
    const [sentAt, answer] = [this.sentAt.get(cue), this.pending.get(cue)];
    if (sentAt === undefined || !answer) return;
    const leftMs = sentAt + Math.min(t - cue.t, SILENCE_LIMIT_MS) - run.recorder.now();
    if (leftMs > 0 && (await run.allowTime(leftMs, answer))) return;
    const { sessionId } = paramsOf(parseJson(this.lineOf(cue)) as Message);
    connection.notify(
      method,
      method === "session/cancel" ? { sessionId } : { requestId: new RawJson(cue.id ?? "null") },
    );
  }
}

function sameAnswer(recorded: Message | undefined, live: string, handles: LiveHandles): boolean {
  const before = comparable(recorded ? answerOf(recorded) : "null");
  return !compareValues(before, comparable(handles.reverse(live)), true).some(isChange);
}
