import { Recent } from "../base/recent.ts";
import { asObject, asString, type JsonObject, stringsIn } from "../json/value.ts";
import type { Entry } from "../recording/entry.ts";
import { type Headers, normalHeaders } from "../wire/http/headers.ts";
import type { OpenExchanges } from "./exchanges.ts";
import type { Observer } from "./observer.ts";
import { shown } from "./shown.ts";

/** An HTTP request, and what is known of its response so far. */
export interface HttpExchange {
  /** Its latest `http_request` entry. */
  entry: Entry;
  method: string;
  url: string;
  /** Where it went before a redirect. */
  formerUrl?: string;
  headers: Headers;
  carries?: string;
  rpcMethod?: string;
  deliberate: boolean;
  status?: number;
  responseHeaders: Headers;
  body?: string;
  error?: { code?: string; message: string };
}

/** Joins the meta entries of each HTTP exchange. */
export class HttpExchanges implements Observer {
  /** The exchange that the latest meta entry is about. */
  current?: HttpExchange;
  /** The connections that use HTTP+SSE. */
  readonly onSse = new Recent<number>();
  private readonly exchanges = new Recent<string, HttpExchange>();
  private refusalLine = -1;

  constructor(private readonly open: OpenExchanges) {}

  meta(entry: Entry): void {
    const { event, conn, meta = {} } = entry;
    const key = `${conn} ${shown(meta.exchange)}`;
    if (event === "http_request" && !meta.aside) this.begin(key, entry, meta);
    const exchange = this.exchanges.get(key);
    this.current = exchange;
    if (!exchange) return;
    if (event === "http_response") {
      exchange.status = Number(shown(meta.status));
      exchange.responseHeaders = headersIn(meta);
    } else if (event === "http_body") {
      exchange.body = asString(meta.text);
      if ((exchange.status ?? 0) >= 400) this.refusalLine = entry.line + 1;
    } else if (event === "http_error") exchange.error = { code: asString(meta.code), message: shown(meta.message) };
    else if (event === "sse_event" && meta.name === "endpoint") this.onSse.set(conn, true);
    else if (event === "http_unanswered") for (const id of stringsIn(meta.ids)) this.open.take(conn, "peer", id);
  }

  /** The requests to which not even a status has come. */
  unheard(): HttpExchange[] {
    return this.exchanges.values().filter(({ status, error }) => status === undefined && !error);
  }

  /** The HTTP request whose body this sent entry is. */
  carrierOf(entry: Entry): HttpExchange | undefined {
    return this.current?.entry.line === entry.line - 1 ? this.current : undefined;
  }

  /** Whether this received entry is the body of an error status, which may be an error without an id. */
  isRefusal(entry: Entry): boolean {
    return entry.line === this.refusalLine;
  }

  private begin(key: string, entry: Entry, meta: JsonObject): void {
    this.exchanges.set(key, {
      // Its stored line would keep a whole read in memory.
      entry: { ...entry, stored: undefined },
      method: shown(meta.method),
      url: shown(meta.url),
      formerUrl: this.exchanges.get(key)?.url,
      headers: headersIn(meta),
      carries: asString(meta.carries),
      rpcMethod: asString(meta.rpc_method),
      deliberate: meta.deliberate === true,
      responseHeaders: {},
    });
  }
}

function headersIn(meta: JsonObject): Headers {
  const headers = Object.entries(asObject(meta.headers));
  return normalHeaders(Object.fromEntries(headers.map(([name, value]) => [name, stringsIn([value].flat())])));
}
