import { updateIn } from "../../acp/updates.ts";
import { detached } from "../../base/detached.ts";
import { asString, type JsonObject, stringsIn } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import { errorOf, idOf, kindOf, type Message, messagesIn, paramsOf, resultOf } from "../../wire/message.ts";
import { enqueue, type Fifo } from "./fifo.ts";
import type { LineStore } from "./line-store.ts";
import { join, messagesToPlay, outputOf } from "./outputs.ts";
import { cancelledId, progressTokenOf, reportedToken, subscriptionIdOf } from "./references.ts";
import { type Beat, type Cue, type Question, type Scene, subscribes } from "./script.ts";

// No process ends by these, so they would only hang the replay.
const STOPS_ONLY = /^SIG(?:STOP|TSTP|TTIN|TTOU)$/;

export interface SceneOptions {
  /**
   * The side that will be played, if any. Only the peer needs its notifications and other lines. Only the client
   * gets frames as they are stored, where reading masks them.
   */
  plays?: "peer" | "client";
  /** Keep the recorded pauses. */
  realtime?: boolean;
}

interface Placed {
  beat: Beat;
  owner: Cue | Placed;
}

/**
 * Works out which cue owns each thing that the peer wrote. A response, progress and a session's updates say so
 * themselves. Anything else goes with the next response to a request that was open by then, or else with the
 * client's latest message.
 */
export class SceneBuilder {
  private readonly scene: Scene;
  private readonly placed: Placed[] = [];
  private readonly unclaimed: Placed[] = [];
  private readonly asked = new Map<string | undefined, { question: Question; at: Placed }>();
  /** By id. Requests that share one are answered oldest first. */
  private readonly open = new Map<string | undefined, Fifo<Cue>>();
  private readonly byId = new Map<string | undefined, Cue>();
  private readonly byToken = new Map<string | undefined, Cue>();
  /** For each ACP session, its requests, from the oldest that may still be at work. */
  private readonly working = new Map<unknown, Fifo<Cue>>();
  private readonly resent = new Set<Cue>();
  private latest: Cue;
  private lastAnsweredLine = 0;
  private exited = false;

  constructor(
    private readonly store: LineStore,
    { conn, t }: Pick<Entry, "conn" | "t">,
    private readonly options: SceneOptions,
  ) {
    this.latest = { conn, line: 0, t, method: "", beats: [] };
    this.scene = { conn, opening: this.latest, cues: [], questions: [] };
  }

  add(read: Entry): void {
    const { plays } = this.options;
    const unmasked = plays === "client" && read.unmasked;
    const entry = unmasked ? { ...read, json: unmasked, text: undefined, bytes: undefined } : read;
    const { direction, json, event, meta = {} } = entry;
    if (direction === "meta") {
      // acpdbg tells of the exit only as it closes.
      if (event === "exit" || (event === "close" && !("ended_by" in meta))) this.exit(meta, entry);
      if (event === "http_unanswered") for (const id of stringsIn(meta.ids)) this.unanswered(this.byId.get(id), entry);
    } else if (direction === "sent") {
      const shown = unmasked && read.json ? messagesIn(read.json) : [];
      for (const [index, message] of (json ? messagesIn(json) : []).entries()) this.sent(message, entry, shown[index]);
      if (!json && entry.text?.trim()) this.cue(entry).garbage = this.store.add(entry.text);
    } else {
      const messages = messagesToPlay(entry);
      for (const message of messages) this.received(message, entry);
      if (messages.length === 0 && plays === "peer") this.place(outputOf(this.store, entry));
    }
  }

  finish(): Scene {
    for (const { beat, owner } of this.placed) {
      const cue = "beats" in owner ? owner : (owner.owner as Cue);
      // Most have one beat, and a push makes room for seventeen.
      if (cue.beats.length === 0) cue.beats = [beat];
      else cue.beats.push(beat);
    }
    return { ...this.scene, cues: this.scene.cues.filter((cue) => !this.resent.has(cue)) };
  }

  private cue({ line, t, conn, deliberate }: Entry, sent?: Message, id?: string): Cue {
    const method = detached(asString(sent?.value.method) ?? "");
    const message = sent && this.store.add(sent.source);
    const outcome = { response: undefined, endLine: undefined };
    this.latest = { conn, line, t, deliberate, method, message, id, beats: [], ...outcome };
    this.scene.cues.push(this.latest);
    return this.latest;
  }

  private sent(message: Message, entry: Entry, shown?: Message): void {
    const { line, t } = entry;
    const kind = kindOf(message.value);
    const { sessionId } = paramsOf(message);
    if (kind === "request") {
      const id = idOf(message);
      const cue = this.cue(entry, message, id);
      if (shown) cue.shown = this.store.add(shown.source);
      enqueue(this.open, id, cue);
      // After a fall-back to another HTTP transport, the same request is sent again.
      const lost = this.byId.get(id);
      if (lost?.endLine && !lost.response && lost.message?.source === message.source) this.resent.add(lost);
      this.byId.set(id, cue);
      const token = progressTokenOf(message);
      if (token !== undefined) this.byToken.set(token, cue);
      if (sessionId !== undefined) enqueue(this.working, sessionId, cue);
    } else if (kind === "response") {
      const asked = this.asked.get(idOf(message));
      if (!asked) return;
      this.asked.delete(idOf(message));
      asked.question.answer = this.store.add(message.source);
      this.placed.push({ beat: { kind: "answer", line, t, question: asked.question }, owner: asked.at });
    } else {
      const method = asString(message.value.method);
      const cancelled = method === "session/cancel" ? this.oldestIn(sessionId) : this.byId.get(cancelledId(message));
      if (!cancelled || cancelled.endLine) return void this.cue(entry, message);
      if (cancelled.cancel) return;
      cancelled.cancel = { line, t, method };
      this.latest = cancelled;
      this.place({ kind: "cancel", line, t }, cancelled);
    }
  }

  private received(message: Message, entry: Entry): void {
    const kind = kindOf(message.value);
    const answered = kind === "response" ? this.settle(idOf(message)) : undefined;
    const inSession = this.oldestIn(paramsOf(message).sessionId);
    if (answered) this.respond(answered, message, entry);
    else if (kind === "request" || this.options.plays === "peer") this.volunteered(message, entry, inSession);
    if (inSession?.response && updateIn(message, undefined)?.state === "idle") inSession.endLine = entry.line;
  }

  /** A notification, a request, or a response to nothing. */
  private volunteered(message: Message, entry: Entry, inSession: Cue | undefined): void {
    const output = outputOf(this.store, entry, message);
    const kind = kindOf(message.value);
    const repeated = kind === "response" ? this.byId.get(idOf(message)) : undefined;
    const reportedOn = this.byToken.get(reportedToken(message));
    output.about = repeated ?? reportedOn ?? this.byId.get(subscriptionIdOf(message));
    if (output.about) {
      output.about.referredTo = true;
      output.as = repeated ? "duplicate" : reportedOn ? "progress" : "subscription";
    }
    const question = kind === "request" ? { request: output.body, answer: undefined } : undefined;
    if (question) output.question = question;
    const at = this.place(output, reportedOn ?? inSession);
    if (!question) return;
    this.scene.questions.push(question);
    this.asked.set(idOf(message), { question, at });
  }

  private respond(cue: Cue, message: Message, entry: Entry): void {
    const output = outputOf(this.store, entry, message);
    output.about = cue;
    output.as = "response";
    cue.response = output;
    while (!subscribes(cue) && (this.unclaimed.at(-1)?.beat.line ?? 0) > cue.line) {
      (this.unclaimed.pop() as Placed).owner = cue;
    }
    this.place(output, cue);
    this.latest = cue;
    this.lastAnsweredLine = Math.max(this.lastAnsweredLine, cue.line);
    // ACP 2 answers a prompt with a receipt, and the turn goes on.
    const receipt = cue.method === "session/prompt" && !errorOf(message) && !asString(resultOf(message).stopReason);
    if (!receipt) cue.endLine = output.line;
  }

  /** HTTP can end a request without an answer. On stdio, only an error can say so. */
  private unanswered(cue: Cue | undefined, { line, t, meta }: Entry): void {
    if (!cue || cue.endLine) return;
    if (meta?.cancelled) cue.cancel ??= { line, t };
    else this.place({ kind: "refusal", line, t }, cue);
    cue.endLine = line;
    this.settle(cue.id);
  }

  private settle(id: string | undefined): Cue | undefined {
    const twins = this.open.get(id);
    const cue = twins?.shift();
    if (!twins?.first) this.open.delete(id);
    return cue;
  }

  private oldestIn(sessionId: unknown): Cue | undefined {
    const cues = this.working.get(sessionId);
    while (cues?.first?.endLine) cues.shift();
    return cues?.first;
  }

  /** Without an `owner`, the next response may claim it. */
  private place(beat: Beat, owner?: Cue): Placed {
    const placed = { beat, owner: owner ?? this.latest };
    const last = this.placed.at(-1);
    const goesAlike =
      last?.owner === placed.owner && (this.unclaimed.at(-1) === last) === !owner && !this.options.realtime;
    if (goesAlike && last.beat.kind === "output" && beat.kind === "output" && join(last.beat, beat)) return last;
    this.placed.push(placed);
    if (!owner) this.unclaimed.push(placed);
    return placed;
  }

  private exit({ ended_by = "stdin_eof", hurried, exit_code, signal }: JsonObject, { line, t }: Entry): void {
    if (this.exited) return;
    this.exited = true;
    const code = Number.isSafeInteger(exit_code) ? Math.max(0, exit_code as number) : 0;
    const status = { exit_code: code, signal: typeof signal === "string" && !STOPS_ONLY.test(signal) ? signal : null };
    const waiting = this.scene.cues.filter(
      (cue) => cue.id !== undefined && !cue.endLine && !cue.cancel && !subscribes(cue),
    );
    const afterEof = ended_by === "stdin_eof" && !hurried;
    // A client that pipes in its requests closes stdin before the crash that they cause.
    const crashed = afterEof && waiting.length > 0 && (status.exit_code !== 0 || status.signal !== null);
    if (afterEof) this.scene.atEof = status;
    if (ended_by !== "itself" && !crashed) return;
    // Any of these may have been the cause, and a client may wait for one before it sends the next.
    const suspects = waiting.filter(({ line }) => line > this.lastAnsweredLine);
    if (suspects.length === 0 || !this.latest.response) suspects.push(this.latest);
    for (const cue of new Set(suspects)) this.place({ kind: "exit", line, t, status }, cue);
  }
}
