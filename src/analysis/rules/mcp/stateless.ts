// What each message must carry from 2026-07-28 on.
import { asObject, type JsonObject } from "../../../json/value.ts";
import { listFor } from "../../../mcp/lists.ts";
import { META_PREFIX } from "../../../mcp/revisions.ts";
import { errorOf, type Message, paramsOf, resultOf } from "../../../wire/message.ts";
import { describeExchange } from "../../handshake.ts";
import type { Exchange } from "../../observer.ts";
import type { ProtocolRule, RuleText } from "../../rule.ts";
import { statelessMcpPage } from "../spec-pages.ts";

export function statelessRule(rule: RuleText, watch: ProtocolRule["watch"]): ProtocolRule {
  return {
    ...rule,
    protocol: "mcp",
    watch: (report, link, context) => (link.stateless ? watch(report, link, context) : undefined),
  };
}

/** A field of the protocol's own in a message's `_meta`. */
export function metaField(message: Message, name: string): unknown {
  return asObject(paramsOf(message)._meta)[META_PREFIX + name];
}

export function isRetry({ request }: Exchange): boolean {
  const { inputResponses, requestState } = paramsOf(request);
  return inputResponses !== undefined || requestState !== undefined;
}

const requestMeta = statelessRule(
  {
    id: "request-meta-missing",
    severity: "error",
    summary: "A request without `protocolVersion` or `clientCapabilities` in its `_meta`.",
    spec: [statelessMcpPage("basic")],
    hint: "There is no handshake: every request says its version and the client's capabilities.",
  },
  (report) => ({
    request(exchange) {
      if (exchange.owedBy !== "peer" || exchange.method === "initialize") return;
      const missing = ["protocolVersion", "clientCapabilities"].find((name) => !metaField(exchange.request, name));
      if (!missing) return;
      report({
        at: exchange.entry,
        kind: missing,
        message: () => `${describeExchange(exchange)} lacks ${META_PREFIX}${missing} in params._meta.`,
      });
    },
  }),
);

function resultRule(
  rule: RuleText,
  flawOf: (result: JsonObject, exchange: Exchange) => string | undefined,
): ProtocolRule {
  return statelessRule(rule, (report, link) => ({
    response(exchange, response, entry) {
      const flaw = exchange.owedBy === "peer" && !errorOf(response) && flawOf(resultOf(response), exchange);
      if (!flaw) return;
      // Without server/discover, this may be an older server that serves requests with no handshake.
      const severity = link.greeting ? "error" : "warning";
      report({
        at: entry,
        kind: flaw,
        severity,
        message: () => `The answer to ${describeExchange(exchange)} ${flaw}.`,
      });
    },
  }));
}

const resultType = resultRule(
  {
    id: "result-type-missing",
    severity: "error",
    summary: "A result without `resultType`.",
    spec: [statelessMcpPage("basic")],
    hint: 'Put "resultType":"complete" in every final result.',
  },
  (result) => (typeof result.resultType === "string" ? undefined : "has no resultType"),
);

const cacheHints = resultRule(
  {
    id: "cache-hints-missing",
    severity: "error",
    summary: "A complete discover, list or read result without a `ttlMs` of 0 or more and a `cacheScope`.",
    spec: [statelessMcpPage("server/utilities/caching")],
    hint: 'Add ttlMs and cacheScope. With 0 and "private", nothing is cached.',
  },
  ({ resultType, ttlMs, cacheScope }, exchange) => {
    const { method } = exchange;
    const cacheable = listFor(method) || method === "server/discover" || method === "resources/read";
    if (!cacheable || resultType !== "complete" || isRetry(exchange)) return undefined;
    if (typeof ttlMs !== "number" || ttlMs < 0) return "has no ttlMs of 0 or more";
    return cacheScope === "public" || cacheScope === "private"
      ? undefined
      : 'has no cacheScope of "public" or "private"';
  },
);

const reservedErrorCode = statelessRule(
  {
    id: "reserved-error-code",
    severity: "error",
    summary: "The retired codes -32002 and -32042, or an undefined one from -32020 to -32099.",
    spec: [statelessMcpPage("basic")],
    hint: "Use -32602 for a missing resource, and keep codes of your own outside -32768 to -32000.",
  },
  (report) => ({
    errorAnswer({ exchange, error: { code = 0 }, entry }) {
      if (code !== -32002 && (code > -32023 || code < -32099)) return;
      const message = `${describeExchange(exchange)} failed with ${code}, which this revision does not allow.`;
      report({ at: entry, kind: String(code), message });
    },
  }),
);

const serverRequest = statelessRule(
  {
    id: "server-request",
    severity: "error",
    summary: "A request from a server.",
    spec: [statelessMcpPage("basic/transports/stdio"), statelessMcpPage("basic/patterns/mrtr")],
    hint: 'A server sends no requests. To ask for input, return a result with "resultType":"input_required".',
  },
  (report) => ({
    request(exchange) {
      if (exchange.owedBy === "client")
        report({ at: exchange.entry, message: () => `The server sent ${describeExchange(exchange)}.` });
    },
  }),
);

const logWithoutLevel = statelessRule(
  {
    id: "log-without-level",
    severity: "error",
    summary: "A log message while no open request has a `logLevel`.",
    spec: [statelessMcpPage("server/utilities/logging")],
    hint: "Send notifications/message only for a request whose _meta has a logLevel, and before its answer. Other logs go to stderr.",
  },
  (report, link) => {
    const asking = new WeakSet<Exchange>();
    let open = 0;
    return {
      request(exchange) {
        if (metaField(exchange.request, "logLevel") === undefined) return;
        asking.add(exchange);
        open++;
      },
      response(exchange) {
        if (asking.has(exchange)) open--;
      },
      notification({ value }, entry) {
        if (value.method !== "notifications/message" || open > 0 || link.joinedLate) return;
        report({ at: entry, message: "The server sent notifications/message, but no open request has a logLevel." });
      },
    };
  },
);

export const STATELESS_RULES = [requestMeta, resultType, cacheHints, reservedErrorCode, serverRequest, logWithoutLevel];
