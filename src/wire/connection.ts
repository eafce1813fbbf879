import { stringify } from "../json/stringify.ts";
import type { Json } from "../json/value.ts";
import { type RequestHandler, respond } from "./answer.ts";
import { ERROR_CODES, errorOf, idOf, kindOf, type Message, messagesIn } from "./message.ts";
import type { Transport } from "./transport.ts";

/** The peer went away. The recording says how. */
export class PeerGone extends Error {}

/** JSON-RPC over a transport. It acts on what it can use and judges nothing: the findings do that. */
export class Connection {
  onRequest?: RequestHandler;
  onNotification?: (notification: Message) => void;
  gone = false;
  /** The peer's last message was probably meant for an open request, but does not have its id. */
  misanswered = false;
  /** How many pauses are not yet over. */
  pauses = 0;
  private owed = 0;
  private readonly answers: string[] = [];
  private readonly waiting = new Map<string, { resolve(response: Message): void; reject(error: Error): void }>();

  constructor(
    readonly transport: Transport,
    private nextId = 1,
  ) {
    transport.onFrame = (frame) => this.receive(frame);
    transport.onUnanswered = (id) => {
      this.waiting.get(id)?.reject(new PeerGone());
      this.abandon(id);
    };
    transport.ended.then(() => {
      this.gone = true;
      for (const { reject } of this.waiting.values()) reject(new PeerGone());
    });
  }

  /** Whether the peer has a reason of our making to be silent. */
  get waitsOnUs(): boolean {
    return this.owed + this.pauses > 0;
  }

  /** Stops reading until `ready` settles, so that a slow consumer slows the peer down instead of filling memory. */
  pauseUntil(ready: Promise<unknown>): void {
    this.pauses++;
    this.transport.pauseUntil(ready.finally(() => this.pauses--));
  }

  /** The id that the next `request` takes, as JSON text. */
  get upcomingId(): string {
    return String(this.nextId);
  }

  /** Resolves with the response, an error response too. Rejects only when none can come. */
  request(method: string, params: unknown, deliberate = false): Promise<Message> {
    const id = this.nextId++;
    return this.requestLine(stringify({ jsonrpc: "2.0", id, method, params }), String(id), deliberate);
  }

  /** The same for a line that the caller wrote, whose id is `id` as JSON text. */
  requestLine(line: string, id: string, deliberate = false): Promise<Message> {
    const response = this.responseTo(id);
    if (!this.gone) this.transport.send(line, deliberate);
    return response;
  }

  /** The next response with this id, to whatever is sent by other means. An absent id is "". */
  responseTo(id: string): Promise<Message> {
    if (this.gone) return Promise.reject(new PeerGone());
    this.misanswered = false;
    return new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
  }

  /** Stops waiting for a response, whose promise then never settles. */
  abandon(id: string): void {
    this.waiting.delete(id);
  }

  notify(method: string, params?: unknown): void {
    this.transport.send(stringify({ jsonrpc: "2.0", method, params }));
  }

  private receive(frame: Json): void {
    let requests: Message[] | undefined;
    for (const message of messagesIn(frame)) {
      const kind = kindOf(message.value);
      this.misanswered = false;
      if (kind === "notification") this.onNotification?.(message);
      else if (kind === "response") this.settle(message);
      else if (kind === "request") {
        requests ??= [];
        requests.push(message);
      }
    }
    if (requests) void this.answer(requests, Array.isArray(frame.value));
  }

  private settle(response: Message): void {
    const id = idOf(response) ?? "";
    const waiter = this.waiting.get(id);
    if (!waiter) this.misanswered = [...this.waiting.keys()].some((open) => isMeantFor(open, response));
    waiter?.resolve(response);
    this.waiting.delete(id);
  }

  private async answer(requests: Message[], asBatch: boolean): Promise<void> {
    this.owed++;
    const responses = await Promise.all(requests.map((request) => respond(request, this.onRequest)));
    this.owed--;
    const line = responses.filter(Boolean).join(",");
    if (line && this.answers.push(asBatch ? `[${line}]` : line) === 1) queueMicrotask(() => this.sendAnswers());
  }

  /** The answers to one read go out together, or a flood of requests would cost two writes each. */
  private sendAnswers(): void {
    const { transport } = this;
    const lines = this.answers.splice(0);
    if (transport.sendTogether) transport.sendTogether(lines);
    else for (const line of lines) transport.send(line);
  }
}

/** Whether a response has the id rounded or in another type, or says that a request could not be read. */
function isMeantFor(id: string, response: Message): boolean {
  const given = response.value.id ?? null;
  const code = errorOf(response)?.code;
  if (given === null) return code === ERROR_CODES.parse || code === ERROR_CODES.invalidRequest;
  return typeof given !== "object" && [String(Number(id)), id.replaceAll('"', "")].includes(String(given));
}
