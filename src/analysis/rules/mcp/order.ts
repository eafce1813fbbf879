// What must come before what.
import { Recent } from "../../../base/recent.ts";
import { clip } from "../../../base/wording.ts";
import { asObject } from "../../../json/value.ts";
import { idAt, paramsOf, resultOf } from "../../../wire/message.ts";
import { describeExchange, isHandshake } from "../../handshake.ts";
import { authorOf, type Exchange } from "../../observer.ts";
import type { ProtocolRule } from "../../rule.ts";
import { mcpPage } from "../spec-pages.ts";

const initializedSkipped: ProtocolRule = {
  id: "initialized-skipped",
  protocol: "mcp",
  severity: "error",
  summary: "A client's request, other than ping, before `notifications/initialized`. A warning for a server's.",
  spec: [mcpPage("basic/lifecycle")],
  hint: "After initialize is answered, the client sends notifications/initialized, and only then does either side ask for more.",
  watch(report, link) {
    if (link.stateless) return undefined;
    // A client that does not wait for the answer has a finding of its own.
    let initialized = (link.client.lastNotification?.line ?? 0) > (link.offer?.entry.line ?? 0);
    return {
      notification({ value }) {
        initialized ||= value.method === "notifications/initialized";
      },
      request(exchange) {
        const { method, entry, owedBy } = exchange;
        if (initialized || method === "ping" || isHandshake(exchange)) return;
        const message = (): string =>
          `The ${authorOf(entry)} sent ${describeExchange(exchange)} before notifications/initialized.`;
        report({ at: entry, message, severity: owedBy === "peer" ? "error" : "warning" });
      },
    };
  },
};

interface Watched {
  /** Of the request that gave the token. */
  line: number;
  progress?: number;
  done?: boolean;
}

const badProgress: ProtocolRule = {
  id: "bad-progress",
  protocol: "mcp",
  severity: "error",
  summary:
    "Progress under a token that no request gave, or that does not increase. A warning if it comes after the answer.",
  spec: [mcpPage("basic/utilities/progress")],
  hint: "Report progress only under the request's own progressToken, with a higher value each time, and stop before answering.",
  watch(report, link) {
    const tokens = new Recent<string, Watched>();
    const keyOf = ({ request, owedBy }: Exchange): string | undefined =>
      asObject(paramsOf(request)._meta).progressToken === undefined
        ? undefined
        : `${owedBy} ${idAt(request, "params", "_meta", "progressToken")}`;
    return {
      request(exchange) {
        const key = keyOf(exchange);
        if (key) tokens.set(key, { line: exchange.entry.line });
      },
      response(exchange, response) {
        const key = keyOf(exchange);
        const watched = key ? tokens.get(key) : undefined;
        const { task, resultType } = resultOf(response);
        // A task goes on under the same token.
        if (watched?.line === exchange.entry.line && !task && resultType !== "task") watched.done = true;
      },
      notification(notification, entry) {
        if (notification.value.method !== "notifications/progress") return;
        const token = idAt(notification, "params", "progressToken");
        const watched = tokens.get(`${authorOf(entry)} ${token}`);
        const { progress } = paramsOf(notification);
        if (!watched) {
          if (token === undefined || tokens.hasForgotten || link.joinedLate) return;
          const message = `Progress names the token ${clip(token, 60)}, which no request gave.`;
          report({ at: entry, kind: "token", message });
        } else if (watched.done) {
          report({
            at: entry,
            severity: "warning",
            message: () => `Progress came after the answer to the request of line ${watched.line}.`,
          });
        } else if (typeof progress === "number") {
          const before = watched.progress;
          watched.progress = progress;
          if (before === undefined || progress > before) return;
          report({
            at: entry,
            message: () => `The progress of the request of line ${watched.line} goes from ${before} to ${progress}.`,
          });
        }
      },
    };
  },
};

export const MCP_ORDER_RULES = [initializedSkipped, badProgress];
