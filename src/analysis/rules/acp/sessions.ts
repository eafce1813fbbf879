// How sessions are made and opened again.
import { Recent } from "../../../base/recent.ts";
import { counted, quote } from "../../../base/wording.ts";
import { asString, type JsonObject } from "../../../json/value.ts";
import type { Entry } from "../../../recording/entry.ts";
import { holdsMask } from "../../../recording/redaction/secret.ts";
import { ERROR_CODES, errorOf, paramsOf, resultOf } from "../../../wire/message.ts";
import { describeExchange } from "../../handshake.ts";
import { speaksAcp2 } from "../../links.ts";
import type { Exchange } from "../../observer.ts";
import type { ProtocolRule } from "../../rule.ts";
import { isReopening, type Session } from "../../turn-state.ts";
import { acpPage } from "../spec-pages.ts";

export function asksForReplay({ method, request }: Exchange): boolean {
  return method === "session/load" || Boolean(paramsOf(request).replayFrom);
}

const sessionIdReused: ProtocolRule = {
  id: "acp-session-id-reused",
  protocol: "acp",
  severity: "error",
  summary: "A new session with the id of an earlier one.",
  spec: [acpPage("session-setup")],
  hint: "Give each session an id of its own.",
  watch(report) {
    const issued = new Recent<string, number>();
    return {
      response({ method }, response, entry) {
        const id = method === "session/new" ? asString(resultOf(response).sessionId) : undefined;
        if (id === undefined || holdsMask(id)) return;
        const earlier = issued.get(id);
        if (earlier)
          report({ at: entry, message: `session/new returns ${quote(id, 60)} again, as on line ${earlier}.` });
        else issued.set(id, entry.line);
      },
    };
  },
};

const updateBeforeNew: ProtocolRule = {
  id: "acp-update-before-new",
  protocol: "acp",
  severity: "warning",
  summary: "An update for a session before the response that tells the client of it.",
  spec: [acpPage("session-setup")],
  hint: "Answer session/new first. Clients drop updates for a session that they do not know.",
  watch: (report, link) => ({
    response(exchange, response, entry) {
      if (exchange.method !== "session/new") return;
      const { id, lastUpdate } = link.sessions.get(resultOf(response).sessionId) ?? {};
      if (!lastUpdate || lastUpdate.line < exchange.entry.line) return;
      const message = `The update on line ${lastUpdate.line} names session ${quote(String(id), 60)}, which the client learns of only here.`;
      report({ at: entry, message });
    },
  }),
};

const loadBroken: ProtocolRule = {
  id: "acp-load-broken",
  protocol: "acp",
  severity: "error",
  summary:
    "A load that replays after its response or not at all, or fails for a session just used; a plain resume that replays. A warning if the session may have been empty.",
  spec: [acpPage("session-setup"), acpPage("session-setup", 2)],
  hint: "Replay the whole conversation before answering session/load. Replay nothing for a plain session/resume.",
  watch(report, link, { turns }) {
    const saidBefore = new WeakMap<Exchange, number>();
    const unreplayed = new WeakSet<Exchange>();
    const created = new Recent<unknown>();
    const deleted = new Recent<unknown>();

    function judgeLate(
      { sessionUpdate }: JsonObject,
      { turns, reopened, reopening, latest }: Session,
      entry: Entry,
    ): void {
      if (turns.size > 0 || !reopened || reopening || (latest?.prompt.entry.line ?? 0) > reopened.entry.line) return;
      // After a replay, an agent's message may be a notice, such as of a missing MCP server. A user's cannot be.
      const isUsers = sessionUpdate === "user_message_chunk";
      if (speaksAcp2(link) || !(isUsers || (sessionUpdate === "agent_message_chunk" && unreplayed.has(reopened))))
        return;
      const before = unreplayed.has(reopened) ? "none" : "some";
      const message = (): string =>
        `History came after the answer to ${describeExchange(reopened)}, and ${before} before it.`;
      report({ at: entry, kind: "late", message, severity: isUsers ? "error" : "warning" });
    }

    return {
      update: judgeLate,
      chunk: judgeLate,
      request(exchange) {
        if (!isReopening(exchange)) return;
        saidBefore.set(exchange, turns.sessionOf(exchange.request, exchange.entry).said);
      },
      response(exchange, response, entry) {
        if (exchange.method === "session/delete") deleted.set(paramsOf(exchange.request).sessionId, true);
        if (exchange.method === "session/new") created.set(resultOf(response).sessionId, true);
        const before = saidBefore.get(exchange);
        if (before === undefined || exchange.entry.deliberate) return;
        const { id, said, latest, turns: running } = turns.sessionOf(exchange.request, entry);
        const [name, error] = [describeExchange(exchange), errorOf(response)];
        const used = before > 0 && latest?.stopReason ? `the turn of line ${latest.prompt.entry.line}` : undefined;
        if (error) {
          if (!(used || created.get(id)) || deleted.get(id) || error.code === ERROR_CODES.methodNotFound) return;
          const message = `${name} fails for the session that ${used ? `had ${used}` : "session/new has just issued"}.`;
          report({ at: entry, kind: "lost", severity: "warning", message });
        } else if (!asksForReplay(exchange)) {
          if (said === before || running.size > 0) return;
          report({
            at: entry,
            kind: "unasked",
            // One update may be a notice.
            severity: said - before > 1 ? "error" : "warning",
            message: `${name} asked for no history, but got ${counted(said - before, "update")} of it.`,
          });
        } else if (said === before && (used || !created.get(id))) {
          unreplayed.add(exchange);
          const message = `No history came before the answer to ${name}${used ? `, though the session had ${used}` : ""}.`;
          report({ at: entry, kind: "empty", message, severity: used ? "error" : "warning" });
        }
      },
    };
  },
};

export const ACP_SESSION_RULES = [sessionIdReused, updateBeforeNew, loadBroken];
