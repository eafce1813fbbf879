import { setMaxListeners } from "node:events";
import type { PermissionOption } from "../../acp/permission.ts";
import type { Finding } from "../../analysis/findings.ts";
import { Status } from "../../analysis/status/status.ts";
import { UsageError } from "../../base/errors.ts";
import { settlesWithin, unlessAborted } from "../../base/race.ts";
import { formatCount } from "../../base/wording.ts";
import { embeddable } from "../../json/printable.ts";
import { RawJson } from "../../json/stringify.ts";
import type { JsonObject } from "../../json/value.ts";
import { answerServer, ELICITATION_METHOD } from "../../mcp/client-answers.ts";
import { LISTS, TOOLS_LIST } from "../../mcp/lists.ts";
import { listEverything, McpSession } from "../../session/mcp-session.ts";
import type { Peer } from "../../session/open-peer.ts";
import type { RunOptions } from "../../session/options.ts";
import { type Run, RunStopped } from "../../session/run.ts";
import { checkWorkdir } from "../../session/workdir.ts";
import type { Target } from "../../targets/target.ts";
import { PeerGone } from "../../wire/connection.ts";
import { paramsOf } from "../../wire/message.ts";
import type { Haste } from "../../wire/transport.ts";
import { talk } from "../talk.ts";
import { describeRun, type TalkResult } from "../talk-result.ts";
import { type AgentChoices, AgentDriver } from "./agent-driver.ts";
import { type Asked, type Decision, Questions } from "./questions.ts";
import { type Perform, Work } from "./work.ts";

const MAX_RUNNING = 1000;
const KEPT_OUTCOMES = 100;
const CANCEL_WAIT_MS: Record<Haste, number> = { patient: 2000, hurried: 200 };
// Both protocols spell it this way.
const CAPABILITIES = new RawJson('{"elicitation":{"form":{}}}');

export interface LiveOptions extends Pick<RunOptions, "out" | "redact">, AgentChoices {
  /** The ACP `cwd`. A command that a user wrote still runs where it was written. */
  workdir?: string;
}

/** The peer did not do what was asked. `result` says why. */
export class PeerFailed extends Error {
  constructor(
    readonly result: TalkResult,
    cause = "",
  ) {
    super(cause || (result.error ?? result.findings[0]?.message ?? "The peer has gone."));
  }
}

/** A recorded peer that stays open between requests. */
export class LivePeer {
  run!: Run;
  status!: Status;
  driver!: McpSession | AgentDriver;
  alive = false;
  readonly running = new Set<Work>();
  /** The number of the latest work. */
  workCount = 0;
  readonly questions = new Questions();
  /** Settles when the peer has ended and its recording is closed. */
  ended!: Promise<unknown>;
  /** For each finding, the `workCount` when it was last sighted. */
  private readonly sighted = new Map<Finding, number>();
  private readonly finished: Work[] = [];
  private readonly release = Promise.withResolvers<void>();
  private readonly sleepers = new Set<() => void>();

  /** Resolves once the peer has said all that it advertises. `signal` interrupts only that. */
  static async open(target: Target, options: LiveOptions, signal: AbortSignal): Promise<LivePeer> {
    const live = new LivePeer();
    const interrupter = new AbortController();
    const interrupt = (): void => interrupter.abort();
    if (signal.aborted) interrupt();
    signal.addEventListener("abort", interrupt);
    await new Promise<void>((ready, failed) => {
      live.ended = live
        .hold(target, options, interrupter.signal, ready)
        .then((run) => failed(new PeerFailed(describeRun(run))), failed);
    }).finally(() => signal.removeEventListener("abort", interrupt));
    return live;
  }

  /** By default the latest. */
  work(id = this.workCount): Work | undefined {
    return [...this.running, ...this.finished].find((work) => work.id === id);
  }

  start(title: string, perform: Perform): Work {
    const { running, finished } = this;
    if (running.size >= MAX_RUNNING) {
      throw new UsageError(`${formatCount(MAX_RUNNING)} requests are running, which is the limit. Cancel some first.`);
    }
    const work = new Work(++this.workCount, title, (cancelled, self) =>
      perform(cancelled, self).catch(async (error) => {
        throw error instanceof RunStopped || error instanceof PeerGone ? await this.whyFailed(self.id) : error;
      }),
    );
    running.add(work);
    void work.settled.then(() => {
      running.delete(work);
      if (finished.push(work) > KEPT_OUTCOMES) finished.shift();
      this.questions.release(work);
      this.wake();
    });
    return work;
  }

  /** The first of `works` to be over or to need an answer, or after `ms` the last. */
  async waitFor(works: Work[], ms: number): Promise<Work> {
    const withNews = (): Work | undefined =>
      works.findLast((work) => !work.running || this.questions.list(work).length > 0);
    const { promise: news, resolve } = Promise.withResolvers<void>();
    const check = (): void => void (withNews() && resolve());
    this.sleepers.add(check);
    check();
    await settlesWithin(news, ms);
    this.sleepers.delete(check);
    return withNews() ?? (works.at(-1) as Work);
  }

  /** A turn whose agent does not stop in time is left running. */
  async cancel(works: Work[], haste: Haste = "patient"): Promise<void> {
    for (const work of works) work.cancel();
    // The peer must hear of the cancel before its questions are withdrawn.
    setImmediate(() => {
      for (const work of works) this.questions.release(work);
    });
    await settlesWithin(Promise.all(works.map(({ settled }) => settled)), CANCEL_WAIT_MS[haste]);
  }

  /** The cause, without the failures of work before number `since`. A peer that is leaving must have left first. */
  async whyFailed(since = this.workCount): Promise<PeerFailed> {
    if (!this.alive || this.run.stopped.aborted || this.driver.peer.connection.gone) await this.ended;
    const result = describeRun(this.run);
    const causes = result.findings.filter(
      (finding) => result.error?.includes(finding.message) && (this.sighted.get(finding) ?? 0) >= since,
    );
    return new PeerFailed(result, causes.map(({ message }) => message).join("\n"));
  }

  async close(haste: Haste = "patient"): Promise<void> {
    await this.cancel([...this.running], haste);
    this.release.resolve();
    void this.driver.peer.connection.transport.close(haste);
    await this.ended;
  }

  private hold(target: Target, given: LiveOptions, signal: AbortSignal, ready: () => void): Promise<Run> {
    const { workdir, ...rest } = given;
    const options: RunOptions = { ...rest, stderr: true, permission: "ask", clientCapabilities: CAPABILITIES };
    const sink = {
      askPermission: (title: string, offered: PermissionOption[]) => {
        const choices = offered.map((option) => ({ ...option, id: this.run.mask(option.id) }));
        return this.ask({ kind: "permission", title, options: choices }) as Promise<number | undefined>;
      },
    };
    const plan = {
      command: "serve",
      target,
      options,
      sink,
      signal,
      workdir: workdir ? checkWorkdir(workdir) : undefined,
    };
    return talk(plan, async (run, open) => {
      this.run = run;
      this.status = run.analysis.attach(new Status(run.analysis));
      run.analysis.findings.listener = (finding) => this.sighted.set(finding, this.workCount);
      // Each running work listens.
      setMaxListeners(0, run.stopped);
      const peer = await open();
      if (peer.dialect.protocol === "mcp" && (given.model ?? given.mode ?? given.sessionId) !== undefined) {
        run.fail("model, mode and session_id are for ACP agents, and this is an MCP server.", { usage: true });
      }
      this.driver = peer.dialect.protocol === "mcp" ? await this.driveServer(peer) : await this.driveAgent(peer, given);
      this.alive = true;
      ready();
      const over = Promise.race([this.release.promise, peer.connection.transport.ended]);
      await unlessAborted(over, run.stopped).finally(() => {
        this.alive = false;
        this.questions.withdrawAll();
      });
      if (peer.connection.gone) throw new PeerGone();
    });
  }

  private async driveServer(peer: Peer): Promise<McpSession> {
    const session = new McpSession(this.run, peer);
    session.responder = (method, params) =>
      method === ELICITATION_METHOD ? this.elicit(params) : answerServer(method);
    await session.tools();
    const otherLists = LISTS.filter((list) => list !== TOOLS_LIST);
    await listEverything(this.run, peer, otherLists);
    return session;
  }

  private driveAgent(peer: Peer, choices: AgentChoices): Promise<AgentDriver> {
    const { connection } = peer;
    const usual = connection.onRequest;
    connection.onRequest = async (request) =>
      request.value.method === ELICITATION_METHOD ? { result: await this.elicit(paramsOf(request)) } : usual?.(request);
    return new AgentDriver(this.run, peer).open(choices);
  }

  private async elicit(params: JsonObject): Promise<JsonObject> {
    const source = JSON.stringify(params);
    const shown = embeddable(this.run.recorder.redactor?.maskJson({ value: params, source }) ?? source);
    return ((await this.ask({ kind: "elicitation", params: shown })) as JsonObject) ?? { action: "cancel" };
  }

  private async ask(asked: Asked): Promise<Decision> {
    const turn = this.driver instanceof AgentDriver ? this.driver.turn : undefined;
    if (turn?.cancelled) return undefined;
    const decided = this.questions.ask(asked, turn ? [turn] : this.running);
    this.wake();
    return decided;
  }

  private wake(): void {
    for (const check of this.sleepers) check();
  }
}
