import type { Observer } from "../../analysis/observer.ts";
import { allowRule, type Tool } from "../../mcp/tools.ts";
import { McpSession } from "../../session/mcp-session.ts";
import type { Peer } from "../../session/open-peer.ts";
import type { Reply } from "../../session/replies.ts";
import type { Run } from "../../session/run.ts";
import { PeerGone } from "../../wire/connection.ts";
import type { Message } from "../../wire/message.ts";
import { MODEL_CALL } from "./evidence/calls.ts";
import { CALL_TIMEOUT } from "./evidence/losses.ts";
import type { PlannedCall } from "./machine.ts";
import { type Occasion, Strikes } from "./strikes.ts";

const MAX_PROGRESS_LIMITS = 10;
const REASSURE_MS = 1000;
const MAX_LOSSES = 100;

/** Why a call has no answer. `barred`: it has crashed or hung the server before. */
export type Loss = "not allowed" | "barred" | "crash" | "hang";

class Hang extends Error {}

/** The one way to a tool, for the model and the harness. It holds the allow rule, and outlives crashes and hangs. */
export class Caller implements Observer {
  readonly isAllowed: (tool: Tool) => boolean;
  readonly strikes = new Strikes();
  private session?: McpSession;
  private onProgress?: () => void;

  constructor(
    readonly run: Run,
    private readonly open: () => Promise<Peer>,
    allow: string[] | undefined,
    private readonly limitMs: number,
  ) {
    this.isAllowed = allowRule(allow);
    run.analysis.attach(this);
  }

  /** The server's tools, unmasked. */
  async tools(): Promise<Map<string, Tool>> {
    if (!this.session || this.session.peer.connection.gone) this.session = new McpSession(this.run, await this.start());
    return this.session.tools();
  }

  async call(call: PlannedCall, occasion: Occasion): Promise<Reply | Loss> {
    const { tool, args, deliberate } = call;
    if (this.strikes.bars(call, occasion)) return "barred";
    const listed = (await this.tools()).get(tool);
    if (!listed || !this.isAllowed(listed)) return "not allowed";
    const session = this.session as McpSession;
    if (occasion.by === "model") this.run.recorder.meta(MODEL_CALL, {});
    const { expired, lift } = this.limitCall();
    try {
      const reply = await session.callTool(tool, args, { deliberate, cancelled: expired });
      this.strikes.answered(call, occasion);
      return reply;
    } catch (error) {
      if (!(error instanceof Hang || error instanceof PeerGone)) throw error;
      lift();
      this.strikes.lost(call, occasion);
      this.session = undefined;
      await session.peer.connection.transport.close("hurried");
      if (this.strikes.total >= MAX_LOSSES) {
        const hint = "Fix the first anomalies, or allow fewer tools.";
        this.run.fail(`The server has crashed or hung ${MAX_LOSSES} times, which is the limit.`, {
          side: "peer",
          hint,
        });
      }
      return error instanceof Hang ? "hang" : "crash";
    } finally {
      lift();
    }
  }

  notification({ value }: Message): void {
    if (value.method === "notifications/progress") this.onProgress?.();
  }

  private async start(): Promise<Peer> {
    const { run } = this;
    const again = run.analysis.surface.handshake !== undefined;
    return this.open().catch((error) => {
      // The rules excuse a failed handshake once one has succeeded.
      if (again) {
        const tail = run.analysis.clues.stderrTail(run.connections.length);
        const hint = "It may hold on to a lock, a port or a damaged file after it has crashed.";
        run.giveUp(`The server did not come up again.${tail}`, { side: "peer", hint });
      }
      throw error;
    });
  }

  /** Progress starts the limit anew, but not for ever. */
  private limitCall(): { expired: Promise<never>; lift: () => void } {
    const { recorder, watchdog } = this.run;
    const conn = this.run.connOf((this.session as McpSession).peer.connection);
    const started = recorder.now();
    let timer: NodeJS.Timeout;
    const expired = new Promise<never>((_resolve, reject) => {
      timer = setTimeout(() => {
        recorder.meta(CALL_TIMEOUT, { waited_ms: Math.round(recorder.now() - started) }, conn);
        reject(new Hang());
      }, this.limitMs);
    });
    this.onProgress = () => {
      if (recorder.now() - started < (MAX_PROGRESS_LIMITS - 1) * this.limitMs) timer.refresh();
    };
    // The run's own limit on silence would end the run, where this one ends only the call.
    const reassurance = setInterval(() => watchdog.heard(), REASSURE_MS);
    const lift = (): void => {
      clearInterval(reassurance);
      clearTimeout(timer);
      this.onProgress = undefined;
    };
    return { expired, lift };
  }
}
