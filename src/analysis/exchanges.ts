import type { Entry } from "../recording/entry.ts";
import { idOf, type Message } from "../wire/message.ts";
import { authorOf, type Exchange, type Side } from "./observer.ts";

const keyOf = (conn: number, owedBy: Side, id: string | undefined): string => `${conn} ${owedBy} ${id}`;

/** Requests that wait for an answer. Each side of each connection counts its own ids. */
export class OpenExchanges {
  private readonly open = new Map<string, Exchange>();

  list(conn?: number): Exchange[] {
    return [...this.open.values()].filter(({ entry }) => conn === undefined || entry.conn === conn);
  }

  find(conn: number, owedBy: Side, id: string | undefined): Exchange | undefined {
    return this.open.get(keyOf(conn, owedBy, id));
  }

  begin(request: Message, entry: Entry): [exchange: Exchange, displaced: Exchange | undefined] {
    const owedBy = authorOf(entry) === "client" ? "peer" : "client";
    const exchange: Exchange = {
      method: String(request.value.method),
      id: idOf(request) ?? "",
      request,
      entry,
      owedBy,
    };
    const displaced = this.find(entry.conn, owedBy, exchange.id);
    this.open.set(keyOf(entry.conn, owedBy, exchange.id), exchange);
    return [exchange, displaced];
  }

  settle(response: Message, entry: Entry): Exchange | undefined {
    const key = keyOf(entry.conn, authorOf(entry), idOf(response));
    const exchange = this.open.get(key);
    this.open.delete(key);
    return exchange;
  }

  /** Nothing more can be answered on a connection that has ended. */
  drop(conn: number): void {
    for (const [key, { entry }] of this.open) if (entry.conn === conn) this.open.delete(key);
  }
}
