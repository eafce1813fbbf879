import { describeExit } from "../../analysis/ending.ts";
import { nameOfExchange } from "../../analysis/handshake.ts";
import { clip, formatDuration } from "../../base/wording.ts";
import { RawJson, stringify } from "../../json/stringify.ts";
import type { JsonObject } from "../../json/value.ts";
import { inRevision } from "../../mcp/revisions.ts";
import type { Peer } from "../../session/open-peer.ts";
import type { Run } from "../../session/run.ts";
import { REQUEST_LIMIT_MS } from "../../session/watchdog.ts";
import { type Call, errorOf, idOf, type Message, type RpcError, resultOf } from "../../wire/message.ts";
import { type Asked, describeAnswer, describeStray, type Heard, type Ledger, linesOf } from "./ledger.ts";
import { Decided, fail, warn } from "./verdict.ts";

// After this long without an answer, a second request finds out whether the peer is listening at all.
const FOLLOW_UP_MS = 100;
const STRAY_GRACE_MS = 200;
/** How long an answer may lag behind that to a later request. */
const LAG_MS = { usual: 1000, work: 10_000, little: 100 };
const ADVISORY_SILENCE_MS = 5000;

export interface Probe extends Call {
  /** It is wrong on purpose, or a guess. */
  deliberate?: boolean;
  /** As JSON text. */
  id?: string;
}

export interface Pending {
  id: string;
  /** The request as a line. */
  text: string;
  /** Settles when the answer comes, or none can. */
  over: Promise<void>;
  /** Unmasked. */
  wire?: Message;
  /** The connection, or the HTTP response, ended without an answer. */
  lost?: boolean;
}

export interface Answer {
  asked: Asked;
  lines: number[];
  /** What it says, in a sentence. */
  said: string;
  error?: RpcError;
  /** Unmasked: act on it, but never print it. */
  result: JsonObject;
}

/** Of a request that has been answered. Without `wire`, its result is the masked one. */
export function answerIn(asked: Asked, wire?: Message): Answer {
  const { response } = asked.heard as Heard;
  return {
    asked,
    ...linesOf(asked),
    said: describeAnswer(asked),
    error: errorOf(response),
    result: resultOf(wire ?? response),
  };
}

/** A connection under examination. Where an answer does not come, it finds out why and ends the check with that. */
export class Channel {
  readonly conn: number;
  /** A harmless request that the peer is known to answer. */
  echo?: Probe;
  /** It no longer answers, so the next check needs another. */
  wedged = false;
  /** The running check can only warn. */
  advisory = false;
  // Clear of the ids that the connection counts by itself.
  private nextId = 1001;

  constructor(
    private readonly run: Run,
    private readonly ledger: Ledger,
    readonly peer: Peer,
  ) {
    this.conn = run.connOf(peer.connection);
  }

  /** How long the peer may say nothing at all. It may only be busy, as with an index, so a failure takes longer. */
  private get silentMs(): number {
    return this.advisory ? ADVISORY_SILENCE_MS : REQUEST_LIMIT_MS;
  }

  /** A request whose answer is awaited, for the caller to write. */
  prepare({ method, params, id = String(this.nextId++) }: Probe): Pending {
    const { connection, dialect } = this.peer;
    const capabilities = this.run.plan.options.clientCapabilities;
    const call = { method, params };
    const worded = dialect.protocol === "mcp" ? inRevision(call, dialect.version, capabilities) : call;
    const pending: Pending = {
      id,
      text: stringify({ jsonrpc: "2.0", id: new RawJson(id), ...worded }),
      over: connection.responseTo(id).then(
        (wire) => void Object.assign(pending, { wire }),
        () => void Object.assign(pending, { lost: true }),
      ),
    };
    return pending;
  }

  send(probe: Probe): Pending {
    const pending = this.prepare(probe);
    this.write(pending.text, probe.deliberate);
    return pending;
  }

  write(line: string, deliberate?: boolean): void {
    this.run.stopped.throwIfAborted();
    this.peer.connection.transport.send(line, deliberate);
  }

  notify(method: string, params: JsonObject, deliberate?: boolean): void {
    this.write(stringify({ jsonrpc: "2.0", method, params }), deliberate);
  }

  /** MCP's way. */
  cancel({ id }: Pending): void {
    this.notify("notifications/cancelled", { requestId: new RawJson(id) });
  }

  ask(probe: Probe, patience?: keyof typeof LAG_MS): Promise<Answer> {
    return this.answerTo(this.send(probe), patience);
  }

  async answerTo(pending: Pending, patience: keyof typeof LAG_MS = "usual"): Promise<Answer> {
    const { run, ledger, silentMs } = this;
    // Over HTTP requests do not queue, so one that overtakes another proves little.
    const lagMs = LAG_MS[run.plan.target.remote && patience === "usual" ? "work" : patience];
    const since = (this.recordOf(pending)?.exchange.entry.line ?? ledger.lastSent) - 1;
    let witness: Pending | undefined;
    if (!(await run.waitFor(pending.over, FOLLOW_UP_MS))) {
      witness = this.echo && this.followUp(this.echo);
      const misdirected = run.when(() => {
        const stray = ledger.strayAfter(since);
        return !!pending.wire || (!!stray && (idOf(stray.response) ?? "null") !== "null");
      });
      if (await run.waitFor(Promise.race([pending.over, misdirected, witness?.over ?? pending.over]), silentMs)) {
        await run.waitFor(pending.over, ledger.strayAfter(since) ? Math.min(STRAY_GRACE_MS, lagMs) : lagMs);
      } else this.wedged = true;
    }
    const asked = this.recordOf(pending);
    if (!pending.wire || !asked?.heard) throw this.unanswered(pending, witness, since);
    return answerIn(asked, pending.wire);
  }

  /** Proves that the peer has read all that was sent so far, and lives. */
  async confirmAlive(): Promise<void> {
    if (this.peer.connection.gone) throw this.death();
    if (!this.echo) return;
    const line = this.ledger.lastSent;
    const pending = this.followUp(this.echo);
    await this.run.waitFor(pending.over, this.silentMs);
    if (pending.wire) return;
    if (this.peer.connection.gone) throw this.death(line);
    this.wedged = true;
    throw new Decided(
      fail(`After ${this.ledger.describeSent(line)}, the peer no longer answered ${this.echo.method}.`, {
        lines: [line],
      }),
    );
  }

  recordOf({ id }: Pending): Asked | undefined {
    return this.ledger.find(this.conn, id);
  }

  /** The verdict on a peer that went away after recording line `line`. */
  death(line = this.ledger.lastSent): Decided {
    const exit = this.ledger.exits.get(this.conn);
    const what = exit?.event === "exit" ? describeExit(exit.meta ?? {}) : "ended its stream";
    const tail = this.run.analysis.clues.stderrTail(this.conn, line);
    return new Decided(
      fail(`After ${this.ledger.describeSent(line)}, the peer ${what}.${tail}`, {
        lines: [line, ...(exit ? [exit.line] : [])],
      }),
    );
  }

  /** Behind a deliberate frame it is part of the same experiment, and what befalls it is no finding either. */
  private followUp(echo: Probe): Pending {
    return this.send({ ...echo, deliberate: echo.deliberate || this.ledger.lastWasDeliberate });
  }

  private unanswered(pending: Pending, witness: Pending | undefined, since: number): Decided {
    const asked = this.recordOf(pending);
    if (this.peer.connection.gone || !asked) return this.death(asked?.exchange.entry.line);
    const subject = `${nameOfExchange(asked.exchange)} with id ${clip(pending.id, 60)}`;
    const stray = this.ledger.strayAfter(since);
    const evidence = linesOf(asked);
    if (stray) {
      const message = `${subject} got no answer under that id, but ${describeStray(stray)}.`;
      return new Decided(fail(message, evidence, { lines: [stray.entry.line] }));
    }
    const { line, deliberate } = asked.exchange.entry;
    const refusal = this.ledger.refusals.get(line);
    if (refusal) {
      // An error status is some answer to what was wrong on purpose.
      const judge = deliberate ? warn : fail;
      return new Decided(judge(`${subject} got HTTP ${refusal.status}, but no JSON-RPC answer.`, evidence, refusal));
    }
    if (pending.lost) return new Decided(fail(`The HTTP response to ${subject} held no answer.`, evidence));
    const later = witness?.wire && this.recordOf(witness);
    if (later)
      return new Decided(fail(`${subject} got no answer, though a later request did.`, evidence, linesOf(later)));
    const others = witness ? ", nor did a later request" : "";
    return new Decided(fail(`${subject} got no answer in ${formatDuration(this.silentMs)}${others}.`, evidence));
  }
}
