import { Recent } from "../base/recent.ts";
import { asObject, type JsonObject } from "../json/value.ts";
import { isStateless, revisionAsked } from "../mcp/revisions.ts";
import type { Entry } from "../recording/entry.ts";
import { errorOf, kindOf, type Message, paramsOf, resultOf } from "../wire/message.ts";
import { callOf, type Dialect, dialectAgreed, isHandshake } from "./handshake.ts";
import type { Hooks } from "./hooks.ts";
import { IdSet } from "./id-set.ts";
import type { Exchange, Observer, Side } from "./observer.ts";
import type { Session } from "./turn-state.ts";

const MAX_LINKS = 200;
// Each holds its last entries, and with them the reads that they came in.
const MAX_IDLE_SESSIONS = 25;

/** What one side has done on a connection. */
export class Party {
  /** As it declared them in the handshake. */
  capabilities?: JsonObject;
  /** What `advertises` has looked up in them. */
  readonly advertised = new Map<string, boolean>();
  /** The ids of its requests that were answered since `initialize`. */
  readonly answeredIds = new IdSet();
  /** The line of its latest request that was answered. */
  lastAnswered = 0;
  lastNotification?: Entry;
  lastMessage?: Entry;
  /** The latest line that it sent and that was no JSON-RPC, or 0. */
  unreadable = 0;
  /** How many bytes it wrote before the current line. */
  bytes = 0;
}

/** One connection: a child's pipes, or an HTTP session. */
export class Link {
  readonly peer = new Party();
  readonly client = new Party();
  /** What it speaks. Undefined before a handshake, and for JSON-RPC of another protocol. */
  dialect?: Dialect;
  /** It speaks MCP from 2026-07-28 on. */
  stateless = false;
  /** Its beginning is cut off or forgotten, so a message may refer to an unknown one. Its first message decides. */
  joinedLate?: boolean;
  ended = false;
  /** The last line that its peer wrote to stdout. */
  lastReceived?: Entry;
  /** The latest handshake that the client began, and the result that completed one. */
  offer?: Exchange;
  greeting?: JsonObject;
  /** The latest frame that a check sent wrong on purpose, until the peer has shown that it lives on. */
  provocation?: Entry;
  /** How many requests that were wrong on purpose are open. Their answers may have any id. */
  openOnPurpose = 0;
  readonly sessions = new Recent<unknown, Session>(MAX_IDLE_SESSIONS);
  /** Those with a turn or a load under way, however long ago they were last heard of. */
  readonly busySessions = new Recent<unknown, Session>();
  /** The hooks of all connections, then those of this one's protocol rules. */
  readonly audience: Hooks[];

  constructor(
    readonly conn: number,
    shared: Hooks,
  ) {
    this.audience = [shared];
  }

  /** The side that wrote an entry. */
  author({ direction }: Entry): Party {
    return direction === "sent" ? this.client : this.peer;
  }
}

export type SpokenLink = Link & { dialect: Dialect };

/** The state of each connection, and who made the recording. */
export class Links implements Observer {
  /** wiredbg was the client. Another client may go on after an error, and may stop whenever it likes. */
  ownClient = false;
  /** `record` made it. A frame may stand in it before its receiver has read it. */
  proxied = false;
  /** It has a `start`, and is no cut from a longer recording or a bare list of frames. */
  hasStart = false;
  overHttp = false;
  /** The timeout or interrupt that stopped the run. */
  stop?: Entry;
  /** The line of the client's latest request that got a result, on any connection. */
  lastServed = 0;
  private readonly links = new Recent<number, Link>(MAX_LINKS);
  private last?: Link;

  constructor(
    private readonly shared: Hooks,
    private readonly onDialect: (link: SpokenLink) => void,
  ) {}

  of({ conn }: Pick<Entry, "conn">): Link {
    if (this.last?.conn !== conn) this.last = this.links.set(conn, this.links.get(conn) ?? new Link(conn, this.shared));
    return this.last;
  }

  all(): Link[] {
    return this.links.values();
  }

  meta(entry: Entry): void {
    const { event, meta = {} } = entry;
    if (event === "timeout" || event === "interrupt") this.stop ??= entry;
    else if (event === "start") {
      const { command } = asObject(meta.wiredbg);
      this.proxied = command === "record";
      this.ownClient = command !== undefined && command !== "record" && command !== "replay";
      this.overHttp = meta.url !== undefined;
      this.hasStart = true;
    }
  }

  oddLine(entry: Entry): void {
    if (!entry.json || Array.isArray(entry.json.value)) this.noteUnreadable(entry);
  }

  message({ value }: Message, entry: Entry): void {
    const link = this.of(entry);
    link.author(entry).lastMessage = entry;
    link.joinedLate ??= (!this.hasStart || this.links.hasForgotten) && !mayOpenConnection(value, entry);
    if (value.jsonrpc !== "2.0" || (entry.deliberate && !isPlainCall(value))) this.noteUnreadable(entry);
  }

  notification(_notification: Message, entry: Entry): void {
    const link = this.of(entry);
    link.author(entry).lastNotification = entry;
    if (entry.deliberate) link.provocation = entry;
  }

  request(exchange: Exchange): void {
    const { entry, method, owedBy } = exchange;
    const link = this.of(entry);
    if (entry.deliberate && !isHandshake(exchange)) link.openOnPurpose++;
    if (method === "initialize") link.joinedLate = false;
    if (isHandshake(exchange)) link.offer = exchange;
    // A tool that dies of bad arguments has a fault of its own.
    else if (entry.deliberate && method !== "tools/call") link.provocation = entry;
    else if (!link.dialect && owedBy === "peer") {
      // The stateless era needs no handshake.
      const version = revisionAsked({ _meta: paramsOf(exchange.request)._meta });
      if (version && isStateless(version)) this.speak(link, { protocol: "mcp", version });
    }
  }

  response(exchange: Exchange, response: Message): void {
    const { entry, owedBy } = exchange;
    const link = this.of(entry);
    const asker = link.author(entry);
    if (exchange.method === "initialize") for (const party of [link.peer, link.client]) party.answeredIds.clear();
    asker.answeredIds.add(exchange.id);
    asker.lastAnswered = Math.max(asker.lastAnswered, entry.line);
    if (entry.deliberate && !isHandshake(exchange)) link.openOnPurpose--;
    if (owedBy !== "peer") return;
    if (!entry.deliberate && entry.line > (link.provocation?.line ?? 0)) link.provocation = undefined;
    if (!errorOf(response)) this.lastServed = Math.max(this.lastServed, entry.line);
    if (isHandshake(exchange)) this.readHandshake(link, exchange, response);
  }

  private readHandshake(link: Link, exchange: Exchange, response: Message): void {
    const call = callOf(exchange);
    const dialect = dialectAgreed(call, response);
    if (!dialect || dialect.version === "") return;
    const result = resultOf(response);
    const acp1 = dialect.protocol === "acp" && dialect.version < 2;
    link.greeting = result;
    for (const party of [link.peer, link.client]) party.advertised.clear();
    link.peer.capabilities = asObject(acp1 ? result.agentCapabilities : result.capabilities);
    link.client.capabilities = asObject(acp1 ? call.params.clientCapabilities : call.params.capabilities);
    if (call.method === "initialize" || link.dialect?.version !== dialect.version) this.speak(link, dialect);
  }

  private speak(link: Link, dialect: Dialect): void {
    link.stateless = dialect.protocol === "mcp" && isStateless(dialect.version);
    this.onDialect(Object.assign(link, { dialect }));
  }

  private noteUnreadable(entry: Entry): void {
    const link = this.of(entry);
    link.author(entry).unreadable = entry.line;
    if (entry.deliberate) link.provocation = entry;
  }
}

/** Clients count their ids from 0 or 1. */
function mayOpenConnection({ method, id }: JsonObject, { direction }: Entry): boolean {
  return direction === "sent" && (method === "server/discover" || (method !== undefined && (id === 0 || id === 1)));
}

function isPlainCall(value: JsonObject): boolean {
  const kind = kindOf(value);
  return (
    kind === "notification" || (kind === "request" && (typeof value.id === "string" || Number.isInteger(value.id)))
  );
}

/** Follows a path of keys through what `side` declared. Undefined if it has declared nothing yet. */
export function advertises(link: Link, side: Side, path: string): boolean | undefined {
  const { capabilities, advertised } = side === "peer" ? link.peer : link.client;
  if (capabilities && !advertised.has(path)) {
    advertised.set(path, Boolean(path.split(".").reduce<unknown>((above, key) => asObject(above)[key], capabilities)));
  }
  return advertised.get(path);
}

/** Whether it speaks an MCP revision older than `revision`. */
export function predates({ dialect }: Link, revision: string): boolean {
  return dialect?.protocol === "mcp" && dialect.version < revision;
}

export function speaksAcp2({ dialect }: Link): boolean {
  return dialect?.protocol === "acp" && dialect.version >= 2;
}
