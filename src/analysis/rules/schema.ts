import { clip } from "../../base/wording.ts";
import type { Entry } from "../../recording/entry.ts";
import { errorOf, type Message, paramsOf, resultOf } from "../../wire/message.ts";
import { callOf, type Dialect, describeExchange, dialectOffered, isHandshake } from "../handshake.ts";
import type { Exchange } from "../observer.ts";
import type { Rule } from "../rule.ts";
import { type ProtocolSchema, schemaOf } from "../schema/protocol-schema.ts";
import { finalResult } from "./mcp/tool-results.ts";
import { flawOfList } from "./negotiation.ts";
import { acpPage, mcpPage } from "./spec-pages.ts";

// The SDK has one schema for all revisions. To an older revision these are unknown fields, which are legal.
const FIELDS_SINCE: [string, RegExp][] = [
  ["2025-03-26", /\.(?:completions|tools\[\d+\]\.annotations|params\.message)\b/],
  ["2025-06-18", /\.(?:title|outputSchema|structuredContent|lastModified|context|elicitation)\b|\]\._meta\b/],
  [
    "2025-11-25",
    /\.(?:icons|websiteUrl|execution|tasks?|toolChoice|params\.tools|(?:server|client)Info\.description)\b/,
  ],
  ["2026-07-28", /\.extensions\b|"io\.modelcontextprotocol\/serverInfo"/],
];

export const schemaMismatch: Rule = {
  id: "schema-mismatch",
  severity: "error",
  summary:
    "Params or a result that do not fit the method's schema in the agreed version. A warning in ACP 2, and for a field that only a later MCP revision defines. Unknown methods and fields pass.",
  spec: [mcpPage("schema"), acpPage("schema")],
  hint: "Clients and servers built on the official SDKs refuse or drop what does not fit.",
  watch(report, { links }) {
    let lastDialect: Dialect | undefined;
    let schema: ProtocolSchema | undefined;

    function check(
      dialect: Dialect | undefined,
      part: "params" | "result",
      method: string,
      message: Message,
      entry: Entry,
      answered?: Exchange,
    ): void {
      if (dialect !== lastDialect) [lastDialect, schema] = [dialect, dialect && schemaOf(dialect)];
      const mismatch = schema?.mismatchIn(part, method, message.value);
      if (!dialect || !mismatch) return;
      const { protocol, version } = dialect;
      const { path, reason } = mismatch;
      const isLater =
        protocol === "mcp" && FIELDS_SINCE.some(([since, fields]) => version < since && fields.test(path));
      const name = `${protocol.toUpperCase()} ${version}`;
      const verdict = isLater ? `is legal in ${name}, but not in later revisions` : `does not fit ${name}`;
      report({
        at: entry,
        kind: `${method} ${path.replace(/\[\d+\]/g, "[]")} ${reason.split(", but")[0]}`,
        severity: isLater || version === 2 ? "warning" : "error",
        message: () =>
          `${answered ? `The answer to ${describeExchange(answered)}` : clip(method, 100)} ${verdict}: ${path || "the message"} ${reason}.`,
      });
    }

    return {
      notification(notification, entry) {
        check(links.of(entry).dialect, "params", notification.value.method as string, notification, entry);
      },
      request(exchange) {
        const { method, request, entry } = exchange;
        if (entry.deliberate) return;
        // Until a peer answers, the offer is all that says which protocol is meant.
        const dialect = isHandshake(exchange) ? dialectOffered(callOf(exchange)) : links.of(entry).dialect;
        // A client that offers ACP 2 may spell its offer as version 1 does, for agents that speak only that.
        const spelled = dialect?.version === 2 && !paramsOf(request).info && isHandshake(exchange);
        check(spelled ? { protocol: "acp", version: 1 } : dialect, "params", method, request, entry);
      },
      response(exchange, response, entry) {
        const { method } = exchange;
        const link = links.of(entry);
        if (errorOf(response) || flawOfList(method, response)) return;
        if (isHandshake(exchange) && link.greeting !== resultOf(response)) return;
        if (link.dialect?.protocol === "mcp" && !finalResult(response)) return;
        check(link.dialect, "result", method, response, entry, exchange);
      },
    };
  },
};
