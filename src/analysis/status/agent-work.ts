import { Recent } from "../../base/recent.ts";
import { asObject, asString, isObject, type JsonObject } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import type { Session } from "../turn-state.ts";

const MAX_OPEN_CALLS = 1000;
const MAX_COSTED_SESSIONS = 100_000;
const TOKEN_FIELDS = {
  input: "inputTokens",
  output: "outputTokens",
  thought: "thoughtTokens",
  cached_read: "cachedReadTokens",
  cached_write: "cachedWriteTokens",
  total: "totalTokens",
} as const;

export type Tokens = Partial<Record<keyof typeof TOKEN_FIELDS, number>>;

export interface Cost {
  amount: number;
  currency: string;
}

interface StartedCall {
  sessionId: unknown;
  id: string;
  title: string | null;
  status: string;
  line: number;
  t: number;
}

/** What an ACP agent is doing and has spent, over all of its sessions. */
export class AgentWork {
  tokens: Tokens | null = null;
  context: { used: number; size: number } | null = null;
  readonly openCalls = new Map<string, StartedCall>();
  /** The sessions at work. Version 2 says so, and has no open request meanwhile. */
  private busy = new Recent<unknown>();
  /** Each session reports its own running total. The sum is in the first one's currency. */
  private readonly totals = new Recent<unknown, number>(MAX_COSTED_SESSIONS);
  private sum?: Cost;

  constructor(private readonly onFailedCall: (title: string, update: JsonObject, entry: Entry) => void) {}

  get working(): boolean {
    return this.busy.values().length > 0;
  }

  get cost(): Cost | null {
    return this.sum ? { ...this.sum, amount: Number(this.sum.amount.toPrecision(12)) } : null;
  }

  /** What an earlier run left unfinished is not under way in this one. */
  beginRun(): void {
    this.openCalls.clear();
    this.busy = new Recent();
  }

  update(update: JsonObject, session: Session, entry: Entry): void {
    const { sessionUpdate: kind, state } = update;
    if (kind === "tool_call" || kind === "tool_call_update") this.updateCall(session, update, entry);
    else if (kind === "usage_update") this.updateUsage(session, update);
    else if (kind !== "state_update") return;
    else if (state === "running" || state === "requires_action") this.busy.set(session.id, true);
    // An idle with no work before it repeats the ending of an earlier turn.
    else if (state === "idle" && this.busy.get(session.id)) this.endTurn(session, update);
    else this.busy.delete(session.id);
  }

  /** Agents report the tokens of each turn by itself. */
  endTurn(session: Session, { usage }: JsonObject): void {
    this.busy.delete(session.id);
    for (const [key, call] of this.openCalls) if (call.sessionId === session.id) this.openCalls.delete(key);
    if (!isObject(usage)) return;
    for (const [name, field] of Object.entries(TOKEN_FIELDS) as [keyof Tokens, string][]) {
      const count = usage[field];
      if (typeof count === "number") this.tokens = { ...this.tokens, [name]: (this.tokens?.[name] ?? 0) + count };
    }
  }

  private updateUsage({ id }: Session, { used, size, cost }: JsonObject): void {
    if (typeof used === "number" && typeof size === "number") this.context = { used, size };
    const { amount, currency } = asObject(cost);
    if (typeof amount !== "number") return;
    this.sum ??= { amount: 0, currency: asString(currency) ?? "" };
    const total = (asString(currency) ?? "") === this.sum.currency ? amount : 0;
    this.sum.amount = this.sum.amount - (this.totals.get(id) ?? 0) + total;
    this.totals.set(id, total);
  }

  private updateCall({ id: sessionId }: Session, update: JsonObject, entry: Entry): void {
    const { openCalls } = this;
    const id = asString(update.toolCallId) ?? "";
    const key = `${sessionId}\n${id}`;
    const known = openCalls.get(key);
    const title = asString(update.title) ?? known?.title ?? null;
    const status = asString(update.status);
    if (status === "failed") this.onFailedCall(title ?? id, update, entry);
    if (status === "completed" || status === "failed" || status === "cancelled") openCalls.delete(key);
    else if (known) Object.assign(known, { title, status: status ?? known.status });
    // Output may trail a finished call, and must not open it again.
    else if ((status ?? title) && openCalls.size < MAX_OPEN_CALLS)
      openCalls.set(key, { sessionId, id, title, status: status ?? "pending", line: entry.line, t: entry.t });
  }
}
