import { SESSION_OPENERS } from "../acp/calls.ts";
import { type Agent, readAgent } from "../acp/initialize.ts";
import { Settings } from "../acp/settings.ts";
import { updateIn } from "../acp/updates.ts";
import { sourceAt } from "../json/spans.ts";
import { asString, type JsonObject, objectsIn, pluck, stringsIn } from "../json/value.ts";
import { type List, listFor, MAX_PAGES } from "../mcp/lists.ts";
import { isStateless, readServerInfo } from "../mcp/revisions.ts";
import type { Entry } from "../recording/entry.ts";
import { errorOf, type Message, resultOf } from "../wire/message.ts";
import { callOf, type Dialect, dialectAgreed, isHandshake } from "./handshake.ts";
import type { Exchange, Observer } from "./observer.ts";

const MAX_VERSIONS = 100;

export interface Handshake {
  conn: number;
  dialect: Dialect;
  name?: string;
  version?: string;
  /** As the peer wrote them. */
  capabilitiesSource?: string;
  agent?: Agent;
}

/** What the peer advertises. The first good handshake decides which connection speaks for it. */
export class Surface implements Observer {
  handshake?: Handshake;
  /** Every version that some connection agreed to. */
  readonly versions = new Set<string | number>();
  sessionId?: string;
  cwd?: string;
  readonly settings = new Settings();
  /** Undefined until the agent has sent them. */
  commands?: string[];
  readonly lists: Partial<Record<List["name"], JsonObject[]>> = {};
  private readonly pages = new Map<List, number>();

  response(exchange: Exchange, response: Message, entry: Entry): void {
    if (isHandshake(exchange)) this.readHandshake(exchange, response);
    if (exchange.owedBy !== "peer" || entry.conn !== this.handshake?.conn || errorOf(response)) return;
    const { method, params } = callOf(exchange);
    const result = resultOf(response);
    const list = exchange.entry.deliberate ? undefined : listFor(method);
    if (list) this.readPage(list, params.cursor === undefined, result);
    else if (method.startsWith("session/")) this.settings.absorbCall(method, params, result);
    if (SESSION_OPENERS.has(method)) {
      this.sessionId = asString(params.sessionId ?? result.sessionId);
      this.cwd = asString(params.cwd);
      // Version 2 may list them here, and then sends no update.
      if (result.availableCommands) this.commands = pluck(result.availableCommands, "name");
    }
  }

  notification(notification: Message, entry: Entry): void {
    const update = updateIn(notification, this.sessionId);
    const kind = update?.sessionUpdate;
    if (!update || kind === "agent_message_chunk" || entry.conn !== this.handshake?.conn) return;
    if (kind === "available_commands_update") this.commands = pluck(update.availableCommands, "name");
    else if (kind === "config_option_update" || kind === "current_mode_update") this.settings.absorb(update);
  }

  private readPage(list: List, isFirst: boolean, result: JsonObject): void {
    const page = isFirst ? 1 : (this.pages.get(list) ?? 0) + 1;
    this.pages.set(list, page);
    if (page > MAX_PAGES) return;
    const items = (isFirst ? undefined : this.lists[list.name]) ?? [];
    for (const item of objectsIn(result[list.key])) items.push(item);
    this.lists[list.name] = items;
  }

  private readHandshake(exchange: Exchange, response: Message): void {
    const dialect = dialectAgreed(callOf(exchange), response);
    if (!dialect) return;
    const result = resultOf(response);
    for (const version of [dialect.version, ...stringsIn(result.supportedVersions).filter(isStateless)]) {
      if (this.versions.size < MAX_VERSIONS) this.versions.add(version);
    }
    const agent = dialect.protocol === "acp" ? readAgent(result, dialect.version) : undefined;
    const { name, version } = agent ?? readServerInfo(result);
    const capabilitiesSource = sourceAt(response.source, "result", agent?.capabilitiesKey ?? "capabilities");
    this.handshake ??= { conn: exchange.entry.conn, dialect, name, version, capabilitiesSource, agent };
  }
}
