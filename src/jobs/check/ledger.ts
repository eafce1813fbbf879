import { nameOfExchange } from "../../analysis/handshake.ts";
import type { HttpExchanges } from "../../analysis/http-exchanges.ts";
import type { Exchange, Observer } from "../../analysis/observer.ts";
import { clip, quote } from "../../base/wording.ts";
import { asObject, asString } from "../../json/value.ts";
import { type Entry, endsConnection } from "../../recording/entry.ts";
import { errorOf, idOf, type Message } from "../../wire/message.ts";

/** A response, as the recording has it. */
export interface Heard {
  response: Message;
  entry: Entry;
}

/** A request of wiredbg's, and its answer once there is one. */
export interface Asked {
  exchange: Exchange;
  heard?: Heard;
}

/** What checks cite. It is a fold over the recording, so all that it holds is masked. */
export class Ledger implements Observer {
  readonly asked: Asked[] = [];
  /** The peer's latest response to no open request. */
  lastStray?: Heard;
  /** The latest line that wiredbg sent. */
  lastSent = 0;
  lastWasDeliberate = false;
  readonly exits = new Map<number, Entry>();
  /** By connection: a `Content-Length` header on the peer's stdout. */
  readonly headers = new Map<number, Entry>();
  /** By the line that was sent: the 4xx status that its POST got. */
  readonly refusals = new Map<number, { status: number; lines: number[] }>();
  private readonly sent = new Map<number, string>();
  private readonly byId = new Map<string, Asked>();

  constructor(private readonly http: HttpExchanges) {}

  find(conn: number, id: string): Asked | undefined {
    return this.byId.get(`${conn} ${id}`);
  }

  /** What a line that wiredbg sent was, in a few words. */
  describeSent(line: number): string {
    return this.sent.get(line) ?? "a response";
  }

  strayAfter(line: number): Heard | undefined {
    return this.lastStray && this.lastStray.entry.line > line ? this.lastStray : undefined;
  }

  request(exchange: Exchange): void {
    if (exchange.owedBy !== "peer") return;
    const asked = { exchange };
    this.asked.push(asked);
    this.byId.set(`${exchange.entry.conn} ${exchange.id}`, asked);
  }

  response(exchange: Exchange, response: Message, entry: Entry): void {
    const asked = exchange.owedBy === "peer" && this.find(entry.conn, exchange.id);
    if (asked) asked.heard = { response, entry };
  }

  stray(response: Message, entry: Entry): void {
    if (entry.direction === "received") this.lastStray = { response, entry };
  }

  message(_message: Message, entry: Entry): void {
    if (entry.direction === "sent") this.noteSent(entry);
  }

  oddLine(entry: Entry): void {
    if (entry.direction === "sent") this.noteSent(entry);
    else if (/^content-length:/i.test(entry.text ?? "")) this.headers.set(entry.conn, entry);
  }

  meta(entry: Entry): void {
    const { status = 0, entry: post } = (entry.event === "http_response" && this.http.current) || {};
    // A request's body is the entry after it.
    if (post && status >= 400 && status < 500) this.refusals.set(post.line + 1, { status, lines: [entry.line] });
    if (endsConnection(entry)) this.exits.set(entry.conn, entry);
  }

  private noteSent({ line, json, deliberate = false }: Entry): void {
    const what = json ? asString(asObject(json.value).method) : "a line that is no JSON";
    // The peer decides how many responses there are, so they are not kept.
    if (what) this.sent.set(line, what);
    this.lastSent = line;
    this.lastWasDeliberate = deliberate;
  }
}

export function linesOf({ exchange, heard }: Asked): { lines: number[] } {
  return { lines: [exchange.entry.line, ...(heard ? [heard.entry.line] : [])] };
}

export function latencyOf({ exchange, heard }: Asked): number {
  return (heard?.entry.t ?? Number.POSITIVE_INFINITY) - exchange.entry.t;
}

/** `a result`, or `-32601 "Method not found"`. */
export function gistOf(response: Message): string {
  const error = errorOf(response);
  return error
    ? `${error.code ?? "an error"} ${quote(error.message.slice(0, 2000).replace(/\s+/g, " "), 120)}`
    : "a result";
}

export function describeAnswer({ exchange, heard }: Asked): string {
  return `${nameOfExchange(exchange)} got ${heard ? gistOf(heard.response) : "no answer"}.`;
}

export function describeStray({ response }: Heard): string {
  const id = idOf(response);
  return `${gistOf(response)} with ${id === undefined ? "no id" : `id ${clip(id, 60)}`}`;
}
