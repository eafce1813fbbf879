import type { Analysis } from "../../analysis/analysis.ts";
import type { Exchange, Observer } from "../../analysis/observer.ts";
import { childSpans, sourceAt } from "../../json/spans.ts";
import { asArray, asObject, asString, type JsonObject } from "../../json/value.ts";
import { LISTS, listFor, nameOfItem } from "../../mcp/lists.ts";
import { type Message, resultOf } from "../../wire/message.ts";
import type { AdvertisedItem, AdvertisedSection } from "./page-data.ts";
import type { Scrubber } from "./scrubber.ts";

const HINTS = { readOnlyHint: "read-only", destructiveHint: "destructive", openWorldHint: "open world" };

/** What a peer advertises. It remembers each listed item's own text, in which a schema's big integers are right. */
export class Advertised implements Observer {
  private readonly sources = new WeakMap<object, string>();

  constructor(private readonly analysis: Analysis) {}

  response({ method }: Exchange, response: Message): void {
    const key = listFor(method)?.key;
    const items = asArray(key && resultOf(response)[key]);
    if (!key || items.length === 0) return;
    const list = sourceAt(response.source, "result", key) ?? "";
    for (const [index, { start, end }] of childSpans(list).entries()) {
      this.sources.set(asObject(items[index]), list.slice(start, end));
    }
  }

  sections(scrubber: Scrubber): AdvertisedSection[] {
    const { lists, settings, commands = [], handshake } = this.analysis.surface;
    const listed = LISTS.map(({ name }) => ({
      title: name[0]?.toUpperCase() + name.slice(1).replace("_", " "),
      items: (lists[name] ?? []).map((item) => this.itemOf(item, scrubber)),
    }));
    const options = settings.options.filter(({ id, category }) => !["model", "mode"].includes(category ?? id));
    const chosen = [
      section("Models", settings.choice("model")),
      section("Modes", settings.choice("mode")),
      ...options.map(({ id, name, values, current }) => section(name ?? id, { values, current: String(current) })),
      section("Commands", { values: commands }),
      section("Auth methods", { values: handshake?.agent?.authMethods.map(({ id }) => id) ?? [] }),
    ];
    return [...listed, ...scrubber.data(chosen)].filter(({ items }) => items.length > 0);
  }

  private itemOf(listed: JsonObject, scrubber: Scrubber): AdvertisedItem {
    const sent = this.sources.get(listed) ?? "{}";
    const source = scrubber.json(sent);
    const item = source === sent ? listed : asObject(JSON.parse(source));
    const hints = Object.entries(HINTS).filter(([key]) => asObject(item.annotations)[key] === true);
    const description = asString(item.description ?? item.title ?? item.uri ?? item.uriTemplate);
    return { name: nameOfItem(item), description, badges: hints.map(([, badge]) => badge), source };
  }
}

function section(title: string, { values, current }: { values: string[]; current?: string }): AdvertisedSection {
  return { title, items: values.map((name) => ({ name, current: name === current })) };
}
