import { asObject, asString, type JsonObject, objectsIn } from "../../json/value.ts";
import { type List, listFor, nameOfItem } from "../../mcp/lists.ts";
import type { Entry } from "../../recording/entry.ts";
import { errorOf, type Message, paramsOf, resultOf } from "../../wire/message.ts";
import type { Analysis } from "../analysis.ts";
import { isHandshake } from "../handshake.ts";
import type { Exchange, Observer } from "../observer.ts";
import { numbered } from "./delta.ts";
import type { Profile } from "./profile.ts";
import { comparable } from "./values.ts";
import { steadyText } from "./volatile.ts";

/** Models and modes have fields of their own. */
export function optionsById(options: unknown): JsonObject {
  const others = objectsIn(options).filter(
    ({ id, category }) => !["model", "mode"].includes(asString(category ?? id) ?? ""),
  );
  return Object.fromEntries(others.map((option) => [asString(option.id), option]));
}

/** A peer's `Profile`, from a recording. `Surface` has the lists too, but not their big integers. */
export class Advertised implements Observer {
  private instructions?: string | null;
  /** As they were before the client chose anything. */
  private settings?: Profile;
  /** The first that were sent: later ones depend on what the session has loaded by then. */
  private commands?: string[];
  private lists: Partial<Record<List["name"], JsonObject>> = {};
  private readonly pages = new Map<string, JsonObject[]>();

  constructor(private readonly analysis: Analysis) {}

  /** A file may hold several runs. The last speaks for it. */
  meta({ event }: Entry): void {
    if (event !== "start") return;
    this.instructions = this.settings = this.commands = undefined;
    this.lists = {};
  }

  request({ method }: Exchange): void {
    if (method === "session/prompt" || method.startsWith("session/set_")) this.settings ??= this.currentSettings();
  }

  response(exchange: Exchange, response: Message): void {
    this.commands ??= this.analysis.surface.commands;
    if (exchange.owedBy !== "peer" || errorOf(response)) return;
    if (this.instructions === undefined && this.analysis.surface.handshake && isHandshake(exchange)) {
      this.instructions = asString(resultOf(response).instructions) ?? null;
    }
    const list = listFor(exchange.method);
    if (list && !exchange.entry.deliberate) this.addPage(list, exchange, response);
  }

  update(): void {
    this.commands ??= this.analysis.surface.commands;
  }

  profile(): Profile {
    const { handshake } = this.analysis.surface;
    if (!handshake) return { status: "failed" };
    const { dialect, name, version, capabilitiesSource = "{}", agent } = handshake;
    return {
      status: "ok",
      protocol: dialect.protocol,
      protocol_version: dialect.version,
      agent_name: name ?? null,
      agent_version: version ?? null,
      instructions: this.instructions ?? null,
      capabilities: comparable(capabilitiesSource),
      auth_methods: agent?.authMethods.map(({ id }) => id),
      commands: this.commands,
      ...(this.settings ?? this.currentSettings()),
      ...this.lists,
    };
  }

  private currentSettings(): Profile | undefined {
    const { sessionId, settings } = this.analysis.surface;
    if (sessionId === undefined) return undefined;
    const [models, modes] = [settings.choice("model"), settings.choice("mode")];
    return {
      models: models.values,
      current_model_id: models.current ?? null,
      modes: modes.values,
      current_mode_id: modes.current ?? null,
      config_options: optionsById(structuredClone(settings.options)),
    };
  }

  /** A list counts once its last page is in: what is on an unread page has not been removed. */
  private addPage(list: List, { request, entry }: Exchange, response: Message): void {
    const result = asObject(asObject(comparable(response.source, response.value)).result);
    const key = `${entry.conn} ${list.name}`;
    const items = typeof paramsOf(request).cursor === "string" ? this.pages.get(key) : [];
    if (!items) return;
    for (const item of objectsIn(result[list.key])) items.push(item);
    this.pages.set(key, items);
    if (typeof result.nextCursor !== "string") this.lists[list.name] = byName(items);
  }
}

/** A resource is known by its URI. */
export function byName(items: JsonObject[]): JsonObject {
  return numbered(
    items.map((item) => {
      const uri = asString(item.uri ?? item.uriTemplate);
      return [uri === undefined ? nameOfItem(item) : steadyText(uri), item];
    }),
  );
}
