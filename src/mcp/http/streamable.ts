import { setTimeout as delay } from "node:timers/promises";
import { asString, stringsIn } from "../../json/value.ts";
import type { HttpCall, HttpClient } from "../../wire/http/client.ts";
import { EVENT_STREAM, type Headers, JSON_TYPE } from "../../wire/http/headers.ts";
import type { Exchange, HttpRequest } from "../../wire/http/traffic.ts";
import { type Message, resultOf } from "../../wire/message.ts";
import { isStateless } from "../revisions.ts";
import { headerValue, RoutingHeaders, revisionClaimed, SESSION_HEADER, VERSION_HEADER } from "./headers.ts";

const RETRY_MS = { least: 50, usual: 1000, most: 2 ** 31 - 1 };

/** A line to be sent, which need not be JSON. */
export type Outgoing = Pick<HttpRequest, "body" | "deliberate"> & { messages: Message[] };

/** Streamable HTTP in both eras: one POST a message, and in the older era a session with streams that can be resumed. */
export class Streamable {
  private revision?: string;
  private hasSession = false;
  private listening = false;
  private readonly routing = new RoutingHeaders();

  constructor(
    private readonly client: HttpClient,
    private readonly url: URL,
    private readonly closed: AbortSignal,
  ) {}

  /** Notes what the answer to a request of `method` means for later headers. */
  learn(method: unknown, response: Message): void {
    const result = resultOf(response);
    if (method === "tools/list") this.routing.learn(result);
    else if (method === "initialize") this.revision = asString(result.protocolVersion) ?? this.revision;
    else if (method === "server/discover") this.revision ??= stringsIn(result.supportedVersions).find(isStateless);
  }

  isStateless([message]: Message[] = []): boolean {
    return isStateless(this.revisionOf(message) ?? "");
  }

  post(outgoing: Outgoing): HttpCall {
    const [message] = outgoing.messages;
    const stateless = this.isStateless(outgoing.messages);
    const headers = {
      "content-type": JSON_TYPE,
      accept: `${JSON_TYPE}, ${EVENT_STREAM}`,
      ...this.versionHeader(message),
      ...(stateless && message && this.routing.of(message)),
    };
    return this.client.start({ ...outgoing, method: "POST", url: this.url, headers }, (exchange) => {
      const session = exchange.headers[SESSION_HEADER];
      if (!exchange.accepted || stateless) return;
      if (session !== undefined && message?.value.method === "initialize") {
        this.client.trust(exchange.url, { [SESSION_HEADER]: session });
        this.hasSession = true;
      }
      if (message?.value.method === "notifications/initialized") void this.listen();
    });
  }

  /** Asks for the rest of a stream that ended before its answers, for as long as the server goes along. */
  async resume(post: Exchange, started: (call: HttpCall) => void): Promise<void> {
    const resumable = post.resumable && !this.isStateless(post.request.messages);
    if (resumable) await this.follow(post, () => post.unanswered.length > 0, started);
  }

  /** Undefined if there is no session to end. */
  endSession(): HttpCall | undefined {
    return this.hasSession
      ? this.client.start({ method: "DELETE", url: this.url, headers: this.versionHeader() })
      : undefined;
  }

  /** Keeps open the stream on which the server says what belongs to no request. */
  private async listen(): Promise<void> {
    if (this.listening) return;
    this.listening = true;
    const call = this.get();
    await call.done;
    await this.follow(call.exchange, () => true);
  }

  private async follow(ended: Exchange, wanted: () => boolean, started?: (call: HttpCall) => void): Promise<void> {
    let lastEventId: string | undefined;
    let retryMs = RETRY_MS.usual;
    for (let last = ended; last.streams && !last.body?.oversize && wanted();) {
      lastEventId = last.body?.lastEventId ?? lastEventId;
      retryMs = Math.min(Math.max(last.body?.retryMs ?? retryMs, RETRY_MS.least), RETRY_MS.most);
      await delay(retryMs, undefined, { signal: this.closed }).catch(() => {});
      if (this.closed.aborted || !wanted()) return;
      const call = this.get(lastEventId);
      started?.(call);
      await call.done;
      last = call.exchange;
    }
  }

  private get(lastEventId?: string): HttpCall {
    const headers: Headers = { accept: EVENT_STREAM, ...this.versionHeader() };
    if (lastEventId) headers["last-event-id"] = lastEventId;
    return this.client.start({ method: "GET", url: this.url, headers });
  }

  private revisionOf(message?: Message): string | undefined {
    return (
      (message && revisionClaimed(message)) ?? (message?.value.method === "initialize" ? undefined : this.revision)
    );
  }

  private versionHeader(message?: Message): Headers {
    const revision = this.revisionOf(message);
    return revision === undefined ? {} : { [VERSION_HEADER]: headerValue(revision) };
  }
}
