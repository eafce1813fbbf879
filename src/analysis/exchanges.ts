import type { Entry } from "../recording/entry.ts";
import { idOf, type Message } from "../wire/message.ts";
import { authorOf, type Exchange, type Side } from "./observer.ts";

const keyOf = (conn: number, owedBy: Side, id: string | undefined): string => `${conn} ${owedBy} ${id}`;

/** Requests that wait for an answer. Each side of each connection counts its own ids. */
export class OpenExchanges {
  /** Requests that share an id are answered oldest first. */
  private readonly open = new Map<string, Exchange[]>();

  list(): Exchange[] {
    return [...this.open.values()].flat();
  }

  owedBy(side: Side, conn?: number): Exchange[] {
    return this.list().filter(({ owedBy, entry }) => owedBy === side && (conn === undefined || entry.conn === conn));
  }

  /** `twin` is a request that is still open under the same id. */
  begin(request: Message, entry: Entry): [exchange: Exchange, twin: Exchange | undefined] {
    const owedBy = authorOf(entry) === "client" ? "peer" : "client";
    const exchange: Exchange = {
      method: String(request.value.method),
      id: idOf(request) ?? "",
      request,
      entry,
      owedBy,
    };
    const key = keyOf(entry.conn, owedBy, exchange.id);
    const queue = this.open.get(key);
    if (queue) queue.push(exchange);
    else this.open.set(key, [exchange]);
    return [exchange, queue?.[0]];
  }

  settle(response: Message, entry: Entry): Exchange | undefined {
    const key = keyOf(entry.conn, authorOf(entry), idOf(response));
    const queue = this.open.get(key);
    if (queue?.length === 1) this.open.delete(key);
    return queue?.shift();
  }

  /** Nothing more can be answered on a connection that has ended. */
  drop(conn: number): void {
    for (const [key, [first]] of this.open) if (first?.entry.conn === conn) this.open.delete(key);
  }
}
