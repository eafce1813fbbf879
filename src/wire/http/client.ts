import type { ClientRequest, IncomingMessage } from "node:http";
import { type Headers, httpUrl, normalHeaders } from "./headers.ts";
import { Sockets } from "./sockets.ts";
import type { Exchange, HttpRequest, Traffic } from "./traffic.ts";

const MAX_REDIRECTS = 5;
// Each request of a server's is answered by a POST, on a socket of its own until the server takes it.
const MAX_OPEN_CALLS = 500;

/** Makes recorded requests. Credentials belong to an origin, and no redirect takes them to another. */
export class HttpClient {
  readonly sockets = new Sockets();
  readonly calls = new Set<HttpCall>();
  /** Settles when responses may be read again. */
  paused?: Promise<unknown>;
  private readonly credentials = new Map<string, Headers>();

  constructor(readonly traffic: Traffic) {}

  /** Adds headers to every later request to the origin of `url`. Those given first win. */
  trust(url: URL, headers: Headers): void {
    this.credentials.set(url.origin, { ...headers, ...this.credentials.get(url.origin) });
  }

  headersFor(url: URL, headers: Headers): Headers {
    // Without the first, HTTP lets a server compress as it likes.
    return { "accept-encoding": "identity", ...headers, ...this.credentials.get(url.origin) };
  }

  /** `onResponse` runs before any of the body is read. */
  start(request: HttpRequest, onResponse?: (exchange: Exchange) => void): HttpCall {
    if (this.calls.size >= MAX_OPEN_CALLS) {
      const problem = `it leaves more requests open than the limit of ${MAX_OPEN_CALLS}`;
      for (const call of this.calls) call.cutShort("TOO_MANY_OPEN", problem);
    }
    return new HttpCall(this, request, onResponse);
  }

  pauseUntil(ready: Promise<unknown>): void {
    const paused = Promise.allSettled([this.paused, ready]).then(() => {
      if (this.paused === paused) this.paused = undefined;
    });
    this.paused = paused;
  }

  abortAll(): void {
    for (const call of this.calls) call.abort();
  }
}

/** A request under way. */
export class HttpCall {
  readonly exchange: Exchange;
  /** Settles when the response is over, however that came about. */
  readonly done: Promise<void>;
  aborted = false;
  private outgoing?: ClientRequest;
  private readonly ending = Promise.withResolvers<void>();

  constructor(
    private readonly client: HttpClient,
    private readonly request: HttpRequest,
    private readonly onResponse?: (exchange: Exchange) => void,
  ) {
    this.done = this.ending.promise;
    const headers = client.headersFor(request.url, request.headers);
    client.calls.add(this);
    this.exchange = client.traffic.begin({ ...request, headers });
    if (client.traffic.recorder.broken) this.abort();
    else this.hop(headers, MAX_REDIRECTS);
  }

  abort(): void {
    if (!this.client.calls.delete(this)) return;
    this.aborted = true;
    this.outgoing?.destroy();
    this.ending.resolve();
  }

  /** Ends it for passing a limit. */
  cutShort(code: string, problem: string): void {
    this.finish(Object.assign(new Error(problem), { code }));
    this.outgoing?.destroy();
  }

  private hop(headers: Headers, redirectsLeft: number): void {
    const { method, body } = this.request;
    try {
      const outgoing = this.client.sockets.request(this.exchange.url, { method, headers });
      this.outgoing = outgoing;
      outgoing.on("error", (error) => outgoing === this.outgoing && this.finish(error));
      outgoing.on("upgrade", (response, socket) => {
        this.exchange.respond(response.statusCode ?? 0, normalHeaders(response.headers));
        socket.destroy();
        this.finish();
      });
      outgoing.on("response", (response) => this.receive(response, redirectsLeft)).end(body);
    } catch (error) {
      // Node refuses a header that HTTP cannot carry, such as an event id of the server's.
      this.finish(error);
    }
  }

  private receive(response: IncomingMessage, redirectsLeft: number): void {
    const { exchange, client } = this;
    exchange.respond(response.statusCode ?? 0, normalHeaders(response.headers));
    const next = redirectsLeft > 0 ? redirectOf(exchange) : undefined;
    if (next) {
      response.on("error", () => {}).resume();
      const headers = client.headersFor(next, this.request.headers);
      exchange.aim(next, headers);
      this.hop(headers, redirectsLeft - 1);
      return;
    }
    response.on("data", (chunk: Buffer) => {
      if (!client.calls.has(this)) return;
      exchange.push(chunk);
      if (exchange.body?.oversize) this.cutShort("TOO_LARGE", "the body is past the limit");
      else if (client.paused) {
        response.pause();
        void client.paused.then(() => response.resume());
      }
    });
    response.on("error", (error) => this.finish(error)).on("end", () => this.finish());
    this.onResponse?.(exchange);
  }

  private finish(error?: unknown): void {
    if (!this.client.calls.delete(this)) return;
    this.exchange.end(error);
    this.ending.resolve();
  }
}

/** Other redirects would turn a POST into a GET, and lose the message. */
function redirectOf({ status, headers: { location }, url, request }: Exchange): URL | undefined {
  const keepsMethod =
    status === 307 || status === 308 || (request.method === "GET" && [301, 302, 303].includes(status));
  return keepsMethod && location ? httpUrl(location, url.href) : undefined;
}
