import { detached } from "../base/detached.ts";
import { formatCount, formatSize } from "../base/wording.ts";
import { createEntry, type Entry } from "../recording/entry.ts";
import { idOf, type Message } from "../wire/message.ts";
import { authorOf, type Exchange, otherSide, type Side } from "./observer.ts";

const MAX_OPEN = 250_000;
const MAX_OPEN_LENGTH = 128 * 2 ** 20;

export const TOO_MANY_OPEN = `the open requests passed the limit of ${formatCount(MAX_OPEN)}, or of ${formatSize(MAX_OPEN_LENGTH)}, so the oldest are only counted`;

/** Requests that share an id are answered oldest first. Only the first of such a chain knows the `last`. */
interface Chain {
  exchange: Exchange;
  next?: Chain;
  last?: Chain;
}

/** The requests that one side of one connection has not answered. */
class Debts {
  /** How many of them were not cancelled. */
  owed = 0;
  private readonly byId = new Map<string, Chain>();
  /** Most requests are answered before the next is sent, and so never enter the map. */
  private latest?: Exchange;

  get isEmpty(): boolean {
    return !this.latest && this.byId.size === 0;
  }

  list(): Exchange[] {
    const exchanges: Exchange[] = [];
    for (const first of this.byId.values()) {
      for (let chain: Chain | undefined = first; chain; chain = chain.next) exchanges.push(chain.exchange);
    }
    if (this.latest) exchanges.push(this.latest);
    return exchanges;
  }

  find(id: string): Exchange | undefined {
    return this.chainOf(id)?.exchange ?? (this.latest?.id === id ? this.latest : undefined);
  }

  add(exchange: Exchange): void {
    const { latest } = this;
    this.latest = exchange;
    if (!latest) return;
    const chain = { exchange: latest };
    const first = this.chainOf(latest.id);
    if (first) first.last = (first.last ?? first).next = chain;
    else this.byId.set(latest.id, chain);
  }

  take(id: string): Exchange | undefined {
    const exchange = this.find(id);
    const first = this.chainOf(id);
    if (first?.next) this.byId.set(id, Object.assign(first.next, { last: first.last }));
    else if (first) this.byId.delete(id);
    else if (exchange) this.latest = undefined;
    return exchange;
  }

  private chainOf(id: string): Chain | undefined {
    // Even an empty map hashes the key.
    return this.byId.size > 0 ? this.byId.get(id) : undefined;
  }
}

type Connection = Record<Side, Debts> & { conn: number };

/** Requests that wait for an answer. Each side of each connection counts its own ids. */
export class OpenExchanges {
  /** Whether so many were open that the oldest were let go, and how many of those are still owed an answer. */
  hasForgotten = false;
  forgotten = 0;
  private readonly connections = new Map<number, Connection>();
  private current?: Connection;
  private count = 0;
  private length = 0;

  /** Oldest first. A request that its sender has cancelled is owed no answer. */
  list(conn?: number): Exchange[] {
    return this.unanswered(conn).filter(({ withdrawn }) => !withdrawn);
  }

  /** The same, with those that were cancelled. */
  unanswered(conn?: number): Exchange[] {
    return this.select(conn)
      .flatMap(({ peer, client }) => peer.list().concat(client.list()))
      .sort((a, b) => a.entry.line - b.entry.line);
  }

  owedBy(side: Side, conn?: number): Exchange[] {
    return this.list(conn).filter(({ owedBy }) => owedBy === side);
  }

  /** The same as a yes or no, without the time that a list takes. */
  owes(side: Side, conn?: number): boolean {
    return this.select(conn).some((connection) => connection[side].owed > 0);
  }

  find(conn: number, owedBy: Side, id: string): Exchange | undefined {
    return this.debts(conn, owedBy).find(id);
  }

  /** `twin` is a request that is still open under the same id. */
  begin(request: Message, entry: Entry): [exchange: Exchange, twin: Exchange | undefined] {
    if (this.count >= MAX_OPEN || this.length >= MAX_OPEN_LENGTH) this.forgetOlderHalf();
    const owedBy = otherSide(authorOf(entry));
    const id = idOf(request) ?? "";
    const exchange: Exchange = { method: request.value.method as string, id, request, entry, owedBy, withdrawn: false };
    const debts = this.debts(entry.conn, owedBy);
    const twin = debts.find(id);
    debts.add(exchange);
    this.tally(exchange, debts, 1);
    return [exchange, twin];
  }

  settle(response: Message, entry: Entry): Exchange | undefined {
    const id = idOf(response);
    if (id === undefined) return undefined;
    const exchange = this.take(entry.conn, authorOf(entry), id);
    if (!exchange && this.forgotten > 0) this.forgotten--;
    return exchange;
  }

  take(conn: number, owedBy: Side, id: string): Exchange | undefined {
    const debts = this.debts(conn, owedBy);
    const exchange = debts.take(id);
    if (exchange) this.tally(exchange, debts, -1);
    return exchange;
  }

  /** A cancelled request may never be answered, so it keeps only what an answer needs. */
  withdraw(exchange: Exchange, at: Entry, lastHeard = 0): void {
    const { line, t, direction, conn, deliberate } = exchange.entry;
    const debts = this.debts(conn, exchange.owedBy);
    this.tally(exchange, debts, -1);
    exchange.id = detached(exchange.id);
    exchange.method = detached(exchange.method);
    exchange.entry = Object.assign(createEntry(line, t, direction, conn), { deliberate });
    exchange.request = { value: {}, source: "{}" };
    exchange.withdrawn = true;
    exchange.waited = { ms: at.t - t, silence: at.t - Math.max(t, lastHeard) };
    this.tally(exchange, debts, 1);
  }

  /** Nothing more can be answered on a connection that has ended. */
  drop(conn: number): void {
    for (const { owedBy, id } of this.unanswered(conn)) this.take(conn, owedBy, id);
  }

  private forgetOlderHalf(): void {
    this.hasForgotten = true;
    for (const { entry, owedBy, id, withdrawn } of this.unanswered()) {
      if (this.count <= MAX_OPEN / 2 && this.length <= MAX_OPEN_LENGTH / 2) break;
      this.take(entry.conn, owedBy, id);
      if (!withdrawn) this.forgotten++;
    }
  }

  private tally({ request, withdrawn }: Exchange, debts: Debts, sign: 1 | -1): void {
    this.count += sign;
    this.length += sign * request.source.length;
    if (!withdrawn) debts.owed += sign;
  }

  private select(conn: number | undefined): Connection[] {
    return conn === undefined ? [...this.connections.values()] : [this.connections.get(conn) ?? []].flat();
  }

  private debts(conn: number, owedBy: Side): Debts {
    let { current } = this;
    if (current?.conn !== conn) {
      if (current?.peer.isEmpty && current.client.isEmpty) this.connections.delete(current.conn);
      current = this.current = this.connections.getOrInsertComputed(conn, () => ({
        conn,
        peer: new Debts(),
        client: new Debts(),
      }));
    }
    return owedBy === "peer" ? current.peer : current.client;
  }
}
