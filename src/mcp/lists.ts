import { formatSize } from "../base/wording.ts";
import { asString, type JsonObject, objectsIn } from "../json/value.ts";

export const MAX_PAGES = 10_000;
const MAX_LIST_BYTES = 64 * 2 ** 20;

/** The four paged lists: wiredbg's name, the method, the key of its result, and the capability behind it. */
export const LISTS = [
  { name: "tools", method: "tools/list", key: "tools", capability: "tools" },
  { name: "prompts", method: "prompts/list", key: "prompts", capability: "prompts" },
  { name: "resources", method: "resources/list", key: "resources", capability: "resources" },
  { name: "resource_templates", method: "resources/templates/list", key: "resourceTemplates", capability: "resources" },
] as const;

export type List = (typeof LISTS)[number];

export function listFor(method: string): List | undefined {
  return LISTS.find((list) => list.method === method);
}

export const TOOLS_LIST = LISTS[0];

export function nameOfItem(item: JsonObject): string {
  return asString(item.name ?? item.uri ?? item.uriTemplate) ?? "";
}

/** Gathers a list page by page. */
export class Pages {
  readonly items: JsonObject[] = [];
  /** With which to ask for the next page. */
  cursor?: string;
  private readonly asked = new Set<string | undefined>();
  private size = 0;

  constructor(
    private readonly method: string,
    private readonly key: string,
  ) {}

  get count(): number {
    return this.asked.size;
  }

  /** There is no next page, or its cursor is an old one. */
  get ended(): boolean {
    return this.asked.has(this.cursor);
  }

  /** The limit that forbids asking for more. */
  get problem(): string | undefined {
    const unended = (limit: string): string => `${this.method} has not ended after ${limit}.`;
    if (this.count >= MAX_PAGES) return unended(`${MAX_PAGES} pages`);
    return this.size >= MAX_LIST_BYTES ? unended(formatSize(MAX_LIST_BYTES)) : undefined;
  }

  /** `size` is that of the page's text. */
  add(page: JsonObject, size: number): void {
    for (const item of objectsIn(page[this.key])) this.items.push(item);
    this.size += size;
    this.asked.add(this.cursor);
    this.cursor = asString(page.nextCursor);
  }
}
