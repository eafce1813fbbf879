// The stateless era's exchanges of several messages: asking for input, and subscriptions.
import { detached } from "../../../base/detached.ts";
import { Recent } from "../../../base/recent.ts";
import { clip } from "../../../base/wording.ts";
import { asObject, asString, type JsonObject, pluck, stringsIn } from "../../../json/value.ts";
import { META_PREFIX } from "../../../mcp/revisions.ts";
import { holdsMask } from "../../../recording/redaction/secret.ts";
import { idAt, paramsOf, resultOf } from "../../../wire/message.ts";
import { describeExchange } from "../../handshake.ts";
import { clientCapabilityFor } from "../../needs.ts";
import type { Exchange } from "../../observer.ts";
import { statelessMcpPage } from "../spec-pages.ts";
import { isRetry, metaField, statelessRule } from "./stateless.ts";

const MRTR = [statelessMcpPage("basic/patterns/mrtr")];
const MAY_ASK = new Set(["tools/call", "prompts/get", "resources/read"]);

function flawOfAsking({ inputRequests, requestState }: JsonObject, { method, request }: Exchange): string | undefined {
  if (!MAY_ASK.has(method)) return "which only tools/call, prompts/get and resources/read may get";
  if (inputRequests === undefined && requestState === undefined) return "with neither inputRequests nor requestState";
  for (const asked of pluck(Object.values(asObject(inputRequests)), "method")) {
    const capability = clientCapabilityFor(asked);
    if (!capability) return `for ${clip(asked, 60)}, which is no request for input`;
    if (!asObject(metaField(request, "clientCapabilities"))[capability])
      return `for ${asked}, but the client did not declare ${capability}`;
  }
  return undefined;
}

const badInputRequired = statelessRule(
  {
    id: "bad-input-required",
    severity: "error",
    summary:
      "An `input_required` result for the wrong method, without requests or state, or for a capability that the client lacks.",
    spec: MRTR,
    hint: "Ask only in a call, a prompt or a read, with inputRequests or requestState. If the client lacks the capability, fail with -32021.",
  },
  (report) => ({
    response(exchange, response, entry) {
      const result = resultOf(response);
      const flaw = result.resultType === "input_required" && flawOfAsking(result, exchange);
      if (flaw)
        report({ at: entry, kind: flaw, message: `${describeExchange(exchange)} got input_required, ${flaw}.` });
    },
  }),
);

const badRetry = statelessRule(
  {
    id: "bad-retry",
    severity: "error",
    summary: "A retry after `input_required` with the old id, or with another `requestState`.",
    spec: MRTR,
    hint: "Retry under a new id, with requestState exactly as it came, and with none if none came.",
  },
  (report, link) => {
    // By what was called, and by that and each state: calls of one tool may run side by side.
    const asked = new Recent<string, { id: string; line: number }>();
    const subjectOf = ({ method, request }: Exchange): string =>
      `${method} ${asString(paramsOf(request).name ?? paramsOf(request).uri)}`;
    const withState = (exchange: Exchange, state: unknown): string => `${subjectOf(exchange)}\n${asString(state)}`;
    return {
      onlyMethods: [...MAY_ASK],
      response(exchange, response) {
        const { resultType, requestState } = resultOf(response);
        if (resultType !== "input_required") return;
        const first = { id: detached(exchange.id), line: exchange.entry.line };
        asked.set(subjectOf(exchange), first);
        asked.set(withState(exchange, requestState), first);
      },
      request(exchange) {
        const latest = isRetry(exchange) ? asked.get(subjectOf(exchange)) : undefined;
        const key = latest && withState(exchange, paramsOf(exchange.request).requestState);
        if (!key || holdsMask(key) || asked.hasForgotten) return;
        const first = asked.get(key);
        if (first ? first.id !== exchange.id : link.joinedLate) return;
        const flaw = first ? "under the same id" : "without the requestState that it got";
        const message = `${describeExchange(exchange)} retries line ${(first ?? latest).line} ${flaw}.`;
        report({ at: exchange.entry, kind: flaw, message });
      },
    };
  },
);

const ACKNOWLEDGED = "notifications/subscriptions/acknowledged";
const FILTER_KEYS = new Map<unknown, string>([
  ...["tools", "prompts", "resources"].map((list): [string, string] => [
    `notifications/${list}/list_changed`,
    `${list}ListChanged`,
  ]),
  ["notifications/resources/updated", "resourceSubscriptions"],
]);

const badSubscription = statelessRule(
  {
    id: "bad-subscription",
    severity: "error",
    summary:
      "A change notification that names no open subscription, comes before its acknowledgement, or was not asked for.",
    spec: [statelessMcpPage("basic/patterns/subscriptions")],
    hint: "Acknowledge subscriptions/listen first, then send only the kinds asked for, each with the subscriptionId in _meta.",
  },
  (report, link, { open }) => {
    const acknowledged = new WeakSet<Exchange>();
    function flawOf(method: unknown, listen: Exchange | undefined): string | undefined {
      if (listen?.method !== "subscriptions/listen") return "names no open subscription in its _meta";
      if (method === ACKNOWLEDGED) return void acknowledged.add(listen);
      if (!acknowledged.has(listen)) return `came before ${describeExchange(listen)} was acknowledged`;
      const wanted = asObject(paramsOf(listen.request).notifications)[FILTER_KEYS.get(method) ?? ""];
      return wanted === true || stringsIn(wanted).length > 0
        ? undefined
        : `was not asked for in ${describeExchange(listen)}`;
    }
    return {
      notification(notification, entry) {
        const { method } = notification.value;
        if (entry.direction !== "received" || (method !== ACKNOWLEDGED && !FILTER_KEYS.has(method))) return;
        const id = idAt(notification, "params", "_meta", `${META_PREFIX}subscriptionId`);
        const listen = id === undefined ? undefined : open.find(entry.conn, "peer", id);
        // A change may cross the cancellation, and a subscription may be older than the recording.
        if (listen ? listen.withdrawn : id !== undefined && link.joinedLate) return;
        const flaw = flawOf(method, listen);
        if (flaw) report({ at: entry, kind: flaw.slice(0, 10), message: `${method} ${flaw}.` });
      },
    };
  },
);

export const STATELESS_PATTERN_RULES = [badInputRequired, badRetry, badSubscription];
