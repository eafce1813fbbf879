import { embeddable } from "../../json/printable.ts";
import { asString, type JsonObject } from "../../json/value.ts";
import { type Entry, endsConnection, roundMs } from "../../recording/entry.ts";
import { wallClockOf } from "../../recording/reader.ts";
import type { WriterState } from "../../recording/writer-state.ts";
import { errorOf, type Message, paramsOf, resultOf } from "../../wire/message.ts";
import type { Ending } from "../ending.ts";
import type { Exchange, Observer } from "../observer.ts";
import type { Context } from "../rule.ts";
import type { Session, Turn } from "../turn-state.ts";
import { AgentWork } from "./agent-work.ts";
import { Errors } from "./last-error.ts";
import { Methods } from "./methods.ts";
import type { OpenToolCall, StatusReport } from "./report.ts";

const DEFAULT_STALL_AFTER_MS = 300_000;

const MAX_LISTED = 100;
const MAX_ABANDONED = 1000;
/** It is meant to stay open. */
export const STANDING_METHOD = "subscriptions/listen";

/** Where a run stands. Attach it to an `Analysis`, live or over a file, and ask for a `report` at any time. */
export class Status implements Observer {
  private readonly methods = new Methods();
  private readonly errors = new Errors();
  private readonly work = new AgentWork((title, update, entry) => this.errors.toolCall(title, update, entry));
  /** Open when their connection ended: the first few, and how many in all. */
  private abandoned: Exchange[] = [];
  private abandonedCount = 0;
  private start?: Entry;
  private close?: Entry;
  private writer: WriterState = "unknown";
  private turns = 0;
  private last?: Entry;
  /** Pings, stderr and events go on while a peer is stuck, so they do not count. */
  private lastTraffic?: Entry;

  /** `writerOf` is asked at `start`, not at the end of a read: by then the writer may have closed the file and left. */
  constructor(
    private readonly context: Context,
    private readonly writerOf: (start: JsonObject | undefined) => WriterState = () => "alive",
  ) {}

  meta(entry: Entry): void {
    const { event } = entry;
    this.last = entry;
    this.errors.event(entry);
    if (event === "http_response") this.errors.httpStatus(this.context.http.current, entry);
    if (event === "start") {
      this.start = entry;
      this.close = undefined;
      [this.abandoned, this.abandonedCount, this.turns, this.lastTraffic] = [[], 0, 0, undefined];
      this.work.beginRun();
      this.writer = this.writerOf(entry.meta);
    } else if (event === "close") this.close = entry;
  }

  ending(ending: Ending): void {
    this.errors.ending(ending, ending.link.conn === this.context.surface.handshake?.conn);
    // At any other ending they stay open.
    if (ending.cut || !endsConnection(ending.entry)) return;
    this.abandonedCount += ending.open.length;
    this.abandoned.push(...ending.open.slice(0, MAX_ABANDONED - this.abandoned.length));
  }

  stderr(entry: Entry): void {
    this.last = entry;
  }

  oddLine(entry: Entry): void {
    this.last = entry;
  }

  request({ method, entry }: Exchange): void {
    this.noteTraffic(entry, method);
    this.methods.of(method).count++;
    if (method === "session/prompt") this.turns++;
  }

  response(exchange: Exchange, response: Message, entry: Entry): void {
    const { method } = exchange;
    const result = resultOf(response);
    const tally = this.methods.of(method);
    this.noteTraffic(entry, method);
    tally.addLatency(entry.t - exchange.entry.t);
    const failed = errorOf(response) !== undefined || (result.isError === true && method === "tools/call");
    if (failed) this.errors.answer(exchange, response, entry);
    if (failed && !exchange.entry.deliberate) tally.errors++;
  }

  update(update: JsonObject, session: Session, entry: Entry): void {
    this.work.update(update, session, entry);
  }

  turnEnd({ session, answer }: Turn): void {
    this.work.endTurn(session, answer ? resultOf(answer) : {});
  }

  stray(response: Message, entry: Entry): void {
    this.noteTraffic(entry);
    if (errorOf(response)) this.errors.answer(undefined, response, entry);
  }

  notification(notification: Message, entry: Entry): void {
    this.noteTraffic(entry);
    this.methods.of(notification.value.method as string).count++;
  }

  /** `liveNow` is the recorder's time. Without it, the present is worked out from the last entry's `ts`. */
  report(stallAfterMs = DEFAULT_STALL_AFTER_MS, liveNow?: number): StatusReport {
    const { open, surface, turns } = this.context;
    const { handshake } = surface;
    const ended = this.close ? "closed" : this.writer === "dead" ? "aborted" : undefined;
    const now = ended ? (this.last?.t ?? 0) : (liveNow ?? this.present());
    const since = (t = 0): number => roundMs(Math.max(0, now - t));
    const idleMs = since((this.lastTraffic ?? this.start)?.t);
    const pending = [...open.list(), ...(ended ? this.abandoned : [])]
      .filter((exchange) => this.isOwed(exchange))
      .sort((a, b) => a.entry.line - b.entry.line);
    const oldest = pending.find(({ method }) => method !== STANDING_METHOD);
    const working = turns.running !== undefined || this.work.working;
    const stalled = idleMs > stallAfterMs && (working || (oldest && since(oldest.entry.t) > stallAfterMs));
    const turn = turns.current;
    return {
      state: ended ?? (stalled ? "stalled" : oldest || working ? "running" : "idle"),
      writer: this.close ? null : this.writer,
      close_reason: asString(this.close?.meta?.reason) ?? null,
      agent_id: asString(this.start?.meta?.agent) ?? null,
      protocol: handshake?.dialect.protocol ?? null,
      protocol_version: handshake?.dialect.version ?? null,
      agent_name: handshake?.name ?? null,
      agent_version: handshake?.version ?? null,
      duration_ms: since(this.start?.t),
      idle_ms: idleMs,
      turn: turn
        ? {
            number: this.turns,
            running: !turn.ended,
            stop_reason: turn.stopReason ?? null,
            line: turn.prompt.entry.line,
          }
        : null,
      pending: pending.slice(0, MAX_LISTED).map(({ method, id, owedBy, entry }) => {
        return { method, id: embeddable(id), owed_by: owedBy, age_ms: since(entry.t), line: entry.line };
      }),
      pending_count: pending.length + open.forgotten + (ended ? this.abandonedCount - this.abandoned.length : 0),
      open_tool_calls: this.openToolCalls(pending, since),
      last_error: this.errors.last(handshake !== undefined),
      tokens: this.work.tokens,
      context: this.work.context,
      cost: this.work.cost,
      methods: this.methods.figures(),
    };
  }

  private noteTraffic(entry: Entry, method?: string): void {
    this.last = entry;
    if (method !== "ping") this.lastTraffic = entry;
  }

  private present(): number {
    const written = this.last && wallClockOf(this.last);
    return (this.last?.t ?? 0) + (written === undefined ? 0 : Math.max(0, Date.now() - written));
  }

  /** A guess at the protocol may be met with silence. */
  private isOwed({ entry, method }: Exchange): boolean {
    return !(this.context.surface.handshake && (entry.deliberate || method === "server/discover"));
  }

  private openToolCalls(pending: Exchange[], since: (t: number) => number): OpenToolCall[] {
    const ofServer = pending
      .filter(({ method }) => method === "tools/call")
      .slice(0, MAX_LISTED)
      .map(({ id, request, entry: { line, t } }) => {
        return { id, title: asString(paramsOf(request).name) ?? null, status: "in_progress", line, t };
      });
    return [...this.work.openCalls.values(), ...ofServer]
      .slice(0, MAX_LISTED)
      .map(({ id, title, status, line, t }) => ({ id, title, status, line, age_ms: since(t) }));
  }
}
