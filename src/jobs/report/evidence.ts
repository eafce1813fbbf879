import type { Finding } from "../../analysis/findings.ts";
import { isHandshake } from "../../analysis/handshake.ts";
import type { Exchange, Observer } from "../../analysis/observer.ts";
import { listFor } from "../../mcp/lists.ts";
import type { Entry } from "../../recording/entry.ts";
import type { Message } from "../../wire/message.ts";

const FRAMES_BEFORE = 2;
const MAX_CALLS = 30;
const STDERR_LINES = 20;

function keepLast<T>(items: T[], item: T, count: number): void {
  if (items.push(item) > count) items.shift();
}

/** The few entries that a bug report quotes, gathered in one pass. */
export class Evidence implements Observer {
  readonly calls: { id: string; request: Entry; response?: Entry }[] = [];
  callCount = 0;
  readonly stderrTail: Entry[] = [];
  private readonly recent: Entry[] = [];
  /** By the line of a finding. */
  private readonly byLine = new Map<number, Entry[]>();
  /** The lists that still lack the frame after their finding. */
  private waiting: Entry[][] = [];
  private readonly requests = new WeakMap<Entry, Entry>();

  /** Comes before the analysis of the same entry. */
  add(entry: Entry): void {
    if (entry.direction === "stderr") keepLast(this.stderrTail, entry, STDERR_LINES);
    else if (entry.direction !== "meta") {
      keepLast(this.recent, entry, FRAMES_BEFORE + 1);
      for (const frames of this.waiting) frames.push(entry);
      if (this.waiting.length > 0) this.waiting = [];
    }
  }

  sight(finding: Finding, at: Entry): void {
    if (this.byLine.has(finding.line)) return;
    const past = this.recent.filter((entry) => entry !== at);
    // A rule may point at a line long gone, and then what led up to now says nothing of it.
    const frames = [at, ...(at.line > (past[0]?.line ?? 0) ? past.slice(-FRAMES_BEFORE) : [])];
    this.byLine.set(finding.line, frames);
    if (at.line > (past.at(-1)?.line ?? 0)) this.waiting.push(frames);
  }

  request(exchange: Exchange): void {
    const { owedBy, method, id, entry } = exchange;
    if (owedBy !== "peer" || isHandshake(exchange) || listFor(method) || method === "ping") return;
    this.callCount++;
    keepLast(this.calls, { id, request: entry }, MAX_CALLS);
  }

  response(exchange: Exchange, _response: Message, entry: Entry): void {
    // A cancelled request has let go of its frame.
    if (!exchange.withdrawn) this.requests.set(entry, exchange.entry);
    const call = this.calls.findLast((made) => made.request.line === exchange.entry.line && made.id === exchange.id);
    if (call) call.response = entry;
  }

  /** A finding's line, the frames next to it, and the request that it answers. */
  around(line: number): Entry[] {
    const frames = this.byLine.get(line) ?? [];
    return inOrder([...frames, frames[0] && this.requests.get(frames[0])]);
  }

  entries(): Entry[] {
    const ofFindings = [...this.byLine.keys()].flatMap((line) => this.around(line));
    const ofCalls = this.calls.flatMap(({ request, response }) => [request, response]);
    return inOrder([...ofFindings, ...ofCalls, ...this.stderrTail]);
  }
}

function inOrder(entries: (Entry | undefined)[]): Entry[] {
  return [...new Set(entries)].filter((entry) => entry !== undefined).sort((a, b) => a.line - b.line);
}
