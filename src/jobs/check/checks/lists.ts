import { mcpPage } from "../../../analysis/rules/spec-pages.ts";
import { counted, quote } from "../../../base/wording.ts";
import { asString } from "../../../json/value.ts";
import { LISTS, type List, Pages } from "../../../mcp/lists.ts";
import { type Call, ERROR_CODES } from "../../../wire/message.ts";
import type { Channel } from "../channel.ts";
import type { Listing } from "../examiner.ts";
import { type Check, Decided, fail, MCP, pass, skip, warn } from "../verdict.ts";

/** Reads a list to its end, or to where a cursor repeats. */
export async function readPages(channel: Channel, { method, params }: Call, key: string): Promise<Listing> {
  const pages = new Pages(method, key);
  for (;;) {
    const last = await channel.ask({ method, params: { ...params, cursor: pages.cursor } }, "work");
    pages.add(last.result, last.asked.heard?.entry.size ?? 0);
    if (pages.ended) return { items: pages.items, pages: pages.count, last };
    if (pages.problem) throw new Decided(fail(pages.problem, last));
  }
}

export function describeListing({ items, pages }: Listing, noun: string): string {
  return `${counted(items.length, noun)}${pages > 1 ? ` in ${pages} pages` : ""}.`;
}

function listCheck(list: List): Check {
  const { name, method, key, capability } = list;
  return {
    id: method.replaceAll("/", "-"),
    spec: [mcpPage(`server/${capability}`)],
    hint: `Serve ${method}, if only with an empty list, or do not advertise ${capability}.`,
    eras: MCP,
    async run({ channel, capabilities, era, listings }) {
      if (!capabilities[capability]) return skip("Not advertised.");
      const listing = await readPages(channel, { method, params: {} }, key);
      const { last } = listing;
      if (!last.error) {
        listings.set(list, listing);
        return pass(describeListing(listing, name.slice(0, -1).replace("_", " ")), last);
      }
      // Only the stateless revision says that an advertised list must be served, and not of templates.
      const mayLack =
        last.error.code === ERROR_CODES.methodNotFound && (era !== "mcp-stateless" || name !== capability);
      return (mayLack ? warn : fail)(`The server advertises ${capability}, but ${last.said}`, last);
    },
  };
}

const pagination: Check = {
  id: "pagination",
  spec: [mcpPage("server/utilities/pagination")],
  hint: "Give each item once, and refuse a cursor that you did not issue with -32602.",
  eras: MCP,
  rules: ["cursor-loop", "malformed-list"],
  async run({ run, channel, listings }) {
    const paged = [...listings].filter(([, { pages }]) => pages > 1);
    for (const [{ method }, { items, last }] of paged) {
      const seen = new Set<unknown>();
      const keys = items.map(({ uri, uriTemplate, name }) => asString(uri ?? uriTemplate ?? name));
      const twice = keys.find((key) => seen.size === seen.add(key).size);
      if (twice !== undefined) return warn(`${method} gives ${quote(run.mask(twice), 80)} more than once.`, last);
    }
    const method = paged[0]?.[0].method;
    if (!method) return skip("No list has a second page.");
    const answer = await channel.ask(
      { method, params: { cursor: "wiredbg-no-such-cursor" }, deliberate: true },
      "work",
    );
    const judge = answer.error?.code === ERROR_CODES.invalidParams ? pass : warn;
    return judge(`Each list ends. With an invented cursor, ${answer.said}`, answer);
  },
};

export const LIST_CHECKS: Check[] = [...LISTS.map(listCheck), pagination];
