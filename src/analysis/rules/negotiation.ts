import { clip, quote } from "../../base/wording.ts";
import { asString } from "../../json/value.ts";
import { listFor } from "../../mcp/lists.ts";
import { errorOf, resultOf } from "../../wire/message.ts";
import {
  callOf,
  describeExchange,
  dialectAgreed,
  isHandshake,
  nameOfExchange,
  protocolOfAnswer,
} from "../handshake.ts";
import { type Rule, SPECS } from "../rule.ts";

/** No peer speaks these, so one that agrees to them agrees to anything. */
export const INVENTED_VERSIONS = { acp: 999, mcp: "1999-01-01" } as const;

const wrongProtocol: Rule = {
  id: "wrong-protocol",
  severity: "error",
  spec: SPECS.lifecycle,
  hint: "`wiredbg probe` without --protocol finds out which protocol a peer speaks.",
  watch: (report) => ({
    response(exchange, response, entry) {
      if (!isHandshake(exchange) || errorOf(response) || dialectAgreed(callOf(exchange), response)) return;
      const result = resultOf(response);
      const likeness = result.protocolVersion ? ` It looks like ${protocolOfAnswer(result).toUpperCase()}.` : "";
      const message = `${describeExchange(exchange)} got an answer of another shape: ${clip(response.source, 200)}${likeness}`;
      report({ at: entry, kind: nameOfExchange(exchange), message, ends: "failed", inHandshake: true });
    },
  }),
};

const versionNegotiation: Rule = {
  id: "version-negotiation",
  severity: "warning",
  spec: SPECS.lifecycle,
  hint: "A peer should answer with the version offered if it speaks it, and with its own newest if not.",
  watch(report) {
    let pinned: unknown;
    return {
      meta(entry) {
        if (entry.event === "start") pinned = entry.meta?.protocol_version;
      },
      response(exchange, response, entry) {
        const agreed = isHandshake(exchange) ? dialectAgreed(callOf(exchange), response) : undefined;
        if (!agreed) return;
        const version = clip(String(agreed.version), 40);
        if (agreed.version === INVENTED_VERSIONS[agreed.protocol]) {
          const message = `The peer agreed to the invented version ${version}, so its answers do not show what it speaks.`;
          report({ at: entry, kind: "echo", message });
        } else if (pinned !== undefined && agreed.version !== pinned && !exchange.entry.deliberate) {
          const message = `Version ${pinned} was asked for, but the peer answered ${version}, and the run used that.`;
          report({ at: entry, message, hint: "`wiredbg probe --all-versions` lists the versions that it speaks." });
        }
      },
    };
  },
};

const cursorLoop: Rule = {
  id: "cursor-loop",
  severity: "error",
  spec: SPECS.pagination,
  hint: "Leave nextCursor out of the last page. An empty string is a cursor too.",
  watch(report) {
    const seen = new Map<string, Set<string>>();
    return {
      response(exchange, response, entry) {
        if (!listFor(exchange.method)) return;
        const key = `${entry.conn} ${exchange.method}`;
        const cursors = (callOf(exchange).params.cursor === undefined ? undefined : seen.get(key)) ?? new Set<string>();
        const next = asString(resultOf(response).nextCursor);
        if (next === undefined) return;
        if (cursors.has(next)) {
          const message = `${exchange.method} repeats the cursor ${quote(next, 60)} at page ${cursors.size + 1}, so the list never ends.`;
          report({ at: entry, kind: exchange.method, message });
        }
        seen.set(key, cursors.add(next));
      },
    };
  },
};

export const NEGOTIATION_RULES: Rule[] = [wrongProtocol, versionNegotiation, cursorLoop];
