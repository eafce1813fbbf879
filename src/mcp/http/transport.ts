import { settlesWithin } from "../../base/race.ts";
import type { Json, JsonObject } from "../../json/value.ts";
import { findFrame } from "../../recording/find-frame.ts";
import type { Recorder } from "../../recording/recorder.ts";
import { type HttpCall, HttpClient } from "../../wire/http/client.ts";
import { JSON_TYPE, splitCredentials } from "../../wire/http/headers.ts";
import { type Exchange, requestIds, Traffic } from "../../wire/http/traffic.ts";
import { idAt, idOf, kindOf, type Message, messagesIn } from "../../wire/message.ts";
import type { Haste, Transport } from "../../wire/transport.ts";
import { openEventSource } from "./event-source.ts";
import { type Outgoing, Streamable } from "./streamable.ts";

// How long a message that is owed no answer may hold back the next, which would overtake it on another socket.
const ORDER_MS = 2000;
// A server should end a stream with its answer. One that does not would cost a socket a request.
const LINGER_MS = 1000;
const FAREWELL_MS = { patient: 2000, hurried: 500 };
const NOT_STREAMABLE = [400, 404, 405];
const DENIED = [401, 403];

export interface Remote {
  transport: "http" | "sse";
  url: string;
  headers: Record<string, string>;
}

/** A request that has no answer yet, and the call on which that is expected. */
interface Pending {
  method: unknown;
  post: Exchange;
  call: HttpCall;
}

/** An MCP server at a URL as a peer: Streamable HTTP, or HTTP+SSE where the server turns that down. */
export class HttpTransport implements Transport {
  readonly ended: Promise<JsonObject>;
  onFrame: (frame: Json) => void = () => {};
  onUnanswered: (id: string) => void = () => {};
  private readonly url: URL;
  private readonly client: HttpClient;
  private readonly streamable: Streamable;
  private readonly closer = new AbortController();
  private readonly pending = new Map<string, Pending>();
  private readonly queue: Outgoing[] = [];
  /** While there is one, messages wait in the queue. */
  private gate?: Promise<void>;
  private openGate?: () => void;
  /** Where HTTP+SSE posts. */
  private endpoint?: URL;
  private served = false;
  private closing = false;
  /** No other handshake would fare better. */
  private unreachable = false;
  private readonly closeRequest = Promise.withResolvers<Haste | "itself">();

  constructor(recorder: Recorder, conn: number, remote: Remote) {
    const { url, headers } = splitCredentials(remote.url, remote.headers);
    const traffic = new Traffic(recorder, conn);
    traffic.onFrame = (frame) => this.receive(frame);
    this.url = url;
    this.client = new HttpClient(traffic);
    this.client.trust(url, headers);
    this.streamable = new Streamable(this.client, url, this.closer.signal);
    this.ended = this.closeRequest.promise.then((cause) => this.shutDown(cause));
    if (remote.transport === "sse") this.hold(this.startOnSse());
  }

  send(line: string, deliberate?: boolean): void {
    if (this.closing) return;
    const frame = findFrame(line);
    const outgoing = { body: Buffer.from(line), messages: frame ? messagesIn(frame) : [], deliberate };
    // The server may be waiting for this answer before it gives the one that holds the queue.
    if (this.gate && !outgoing.messages.some(({ value }) => kindOf(value) === "response")) this.queue.push(outgoing);
    else this.dispatch(outgoing);
  }

  pauseUntil(ready: Promise<unknown>): void {
    if (!this.closing) this.client.pauseUntil(ready);
  }

  close(haste: Haste): Promise<JsonObject> {
    this.closing = true;
    this.closeRequest.resolve(haste);
    return this.ended;
  }

  private dispatch(outgoing: Outgoing): void {
    const [first] = outgoing.messages;
    if (this.closer.signal.aborted || (first && this.cancelByClosing(first))) return;
    const over = this.post(outgoing);
    if (this.gate) return;
    // Its answer brings the session and the revision that the next message must name.
    if (first?.value.method === "initialize") this.hold(this.untilAnswered(over));
    else if (requestIds(outgoing.messages).length === 0) this.hold(settlesWithin(over, ORDER_MS));
  }

  private untilAnswered(over: Promise<void>): Promise<void> {
    return new Promise((resolve) => {
      this.openGate = resolve;
      void over.then(resolve);
    });
  }

  private hold(until: Promise<unknown>): void {
    this.gate = until.then(() => {
      this.gate = undefined;
      while (!this.gate && this.queue.length > 0) this.dispatch(this.queue.shift() as Outgoing);
    });
  }

  private async post(outgoing: Outgoing): Promise<void> {
    const { endpoint } = this;
    const call = endpoint
      ? this.client.start({ ...outgoing, method: "POST", url: endpoint, headers: { "content-type": JSON_TYPE } })
      : this.streamable.post(outgoing);
    const { exchange: post } = call;
    const pending: Pending = { method: outgoing.messages[0]?.value.method, post, call };
    for (const id of post.ids) this.pending.set(id, pending);
    let namesEndpoint = false;
    // Some servers of HTTP+SSE open their stream whatever the verb, and never answer on it.
    post.onEvent = ({ name }) => {
      namesEndpoint ||= name === "endpoint" && !this.served;
      if (namesEndpoint) call.abort();
    };
    await call.done;
    if (call.aborted && !namesEndpoint) return;
    if (!namesEndpoint) this.judge(post);
    if (endpoint && post.accepted) return;
    await this.streamable.resume(post, (resumed) => {
      pending.call = resumed;
    });
    if (post.unanswered.length === 0 || this.closer.signal.aborted) return;
    const ids = post.giveUp();
    const turnedDown = namesEndpoint || NOT_STREAMABLE.includes(post.status);
    const mayBeOlder = turnedDown && !this.served && pending.method === "initialize";
    if (mayBeOlder && (await this.openSse(true))) return this.post(outgoing);
    for (const id of ids) {
      this.pending.delete(id);
      this.onUnanswered(id);
    }
  }

  private judge({ accepted, status, errorCode }: Exchange): void {
    this.served ||= accepted;
    // A server may drop the connection over a method that it does not know.
    this.unreachable = !this.served && status === 0 && errorCode !== "ECONNRESET";
  }

  private async startOnSse(): Promise<void> {
    if (await this.openSse(false)) return;
    this.queue.length = 0;
    this.unreachable = true;
    void this.close("hurried");
  }

  private async openSse(asFallBack: boolean): Promise<boolean> {
    const { call, endpoint } = await openEventSource(this.client, this.url);
    const { exchange } = call;
    if (call.aborted) return false;
    this.judge(exchange);
    this.endpoint = endpoint;
    if (endpoint) void call.done.then(() => this.closeRequest.resolve("itself"));
    else {
      call.abort();
      // Otherwise the refusal of the POST says all there is to say.
      if (!asFallBack || exchange.streams || DENIED.includes(exchange.status)) exchange.giveUp();
    }
    return endpoint !== undefined;
  }

  /** In the stateless era a cancel is no message: the request's stream is closed. */
  private cancelByClosing(message: Message): boolean {
    const id = message.value.method === "notifications/cancelled" ? idAt(message, "params", "requestId") : undefined;
    const pending = this.pending.get(id ?? "");
    if (!pending || this.endpoint || !this.streamable.isStateless(pending.post.request.messages)) return false;
    pending.call.abort();
    for (const cancelled of pending.post.giveUp(true)) this.pending.delete(cancelled);
    return true;
  }

  private receive(frame: Json): void {
    for (const message of messagesIn(frame)) {
      const id = kindOf(message.value) === "response" ? (idOf(message) ?? "") : "";
      const pending = this.pending.get(id);
      if (!pending) continue;
      this.pending.delete(id);
      this.streamable.learn(pending.method, message);
      if (pending.method === "initialize") this.openGate?.();
      if (pending.call.exchange.streams && pending.post.unanswered.length === 0) this.retire(pending.call);
    }
    this.onFrame(frame);
  }

  private retire(call: HttpCall): void {
    void settlesWithin(call.done, LINGER_MS).then(() => call.abort());
  }

  private async shutDown(cause: Haste | "itself"): Promise<JsonObject> {
    this.closing = true;
    const limitMs = FAREWELL_MS[cause === "patient" ? cause : "hurried"];
    // Nothing is gained by waiting for a handshake that no message is waiting for.
    if (this.queue.length === 0) this.openGate?.();
    if (cause !== "itself") await settlesWithin(this.flushed(), limitMs);
    this.closer.abort();
    this.client.abortAll();
    const farewell = this.streamable.endSession();
    if (farewell) await settlesWithin(farewell.done, limitMs);
    this.client.abortAll();
    this.client.sockets.close();
    const facts = { ended_by: cause === "itself" ? cause : this.unreachable ? "unreachable" : "client" };
    this.client.traffic.meta("http_close", facts);
    return facts;
  }

  private async flushed(): Promise<void> {
    while (this.gate) await this.gate;
  }
}
