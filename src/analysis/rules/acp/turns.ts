// How an ACP turn ends.
import { PERMISSION_METHOD } from "../../../acp/permission.ts";
import { textOf } from "../../../acp/updates.ts";
import { counted, formatDuration, quote } from "../../../base/wording.ts";
import { asObject } from "../../../json/value.ts";
import type { Entry } from "../../../recording/entry.ts";
import { ERROR_CODES, errorOf, paramsOf, resultOf } from "../../../wire/message.ts";
import { describeExchange } from "../../handshake.ts";
import type { Exchange } from "../../observer.ts";
import type { ProtocolRule } from "../../rule.ts";
import type { Session } from "../../turn-state.ts";
import { acpPage } from "../spec-pages.ts";

const SETTLE_MS = 30_000;
// An ending this soon after a cancel may have been on its way already.
const CROSSING_MS = 500;
// "API Error: 401 …", "Failed to connect. Error: 503 …" or "unexpected status 429 Too Many Requests"
const PROVIDER_ERROR =
  /^\W*(?:(?:failed [^.]{0,60}\. )?(?:[\w-]+ ){0,2}\w*error\b.{0,300}\b[45]\d\d\b|(?:[\w./]+:? ){0,3}[45]\d\d\W{1,3}(?:Bad (?:Request|Gateway)|Unauthorized|Forbidden|Too Many|Internal Server|Service Unav|Gateway Time|Overloaded|\{))/is;

const errorAsEndTurn: ProtocolRule = {
  id: "acp-error-as-end-turn",
  protocol: "acp",
  severity: "warning",
  summary: "A turn that stops with `end_turn`, but has said nothing, or only an HTTP error.",
  spec: [acpPage("prompt-turn")],
  hint: "Clients count end_turn as success. If the model could not be reached, answer the prompt with an error.",
  watch: (report) => ({
    turnEnd({ stopReason, prompt, session, saidBefore, cancel }, entry) {
      if (stopReason !== "end_turn" || cancel || session.said > saidBefore + 1) return;
      // A slash command may well have nothing to say.
      if (textOf(paramsOf(prompt.request).prompt).startsWith("/")) return;
      const text = session.said > saidBefore ? textOf(session.lastSaid?.content) : undefined;
      if (text !== undefined && (text.length > 2000 || !PROVIDER_ERROR.test(text))) return;
      const what =
        text === undefined ? "without a word" : `with what looks like an error as its whole reply: ${quote(text)}`;
      const message = (): string => `${describeExchange(prompt)} ended as end_turn ${what}.`;
      report({ at: entry, kind: String(text === undefined), message, stderrSince: prompt.entry.line });
    },
  }),
};

/** Whether its latest turn has long been silent after a reply. */
export function seemsAnswered({ latest, lastUpdate, lastSaid, said }: Session, now: Entry): boolean {
  if (!latest || latest.ended || !lastUpdate || said === latest.saidBefore) return false;
  return now.t - lastUpdate.t >= SETTLE_MS && String(lastSaid?.sessionUpdate).startsWith("agent_message");
}

const promptNeverSettles: ProtocolRule = {
  id: "acp-prompt-never-settles",
  protocol: "acp",
  severity: "warning",
  summary: "A turn that is still open 30 s after the last of its reply, when the client cancels or leaves.",
  spec: [acpPage("prompt-turn"), acpPage("prompt-lifecycle", 2)],
  hint: "End every turn: answer session/prompt, or in version 2 report idle. Until then the client shows a spinner.",
  watch(report, link, { links, open }) {
    function judge(session: Session, now: Entry): void {
      const { latest: turn, lastUpdate } = session;
      // A timeout's own finding says the same.
      if (!turn || !lastUpdate || !seemsAnswered(session, now) || links.stop) return;
      if (open.owes("client", link.conn)) return;
      const silence = `${formatDuration(now.t - lastUpdate.t)} after the last update (line ${lastUpdate.line})`;
      const message = `${describeExchange(turn.prompt)} had a reply, but was still open ${silence}. The client owed nothing.`;
      report({ at: now, side: "peer", message });
    }
    return {
      cancel: judge,
      ending({ entry }) {
        for (const session of link.busySessions.values()) if (!session.latest?.cancel) judge(session, entry);
      },
    };
  },
};

const cancelWrong: ProtocolRule = {
  id: "acp-cancel-wrong",
  protocol: "acp",
  severity: "error",
  summary:
    "A cancelled turn that does not stop as `cancelled`. A warning within 500 ms, where the two may have crossed.",
  spec: [acpPage("prompt-turn"), acpPage("prompt-lifecycle", 2)],
  hint: "On session/cancel stop the work, send what updates remain, and then end the turn with the stop reason cancelled.",
  watch: (report, link) => ({
    turnEnd({ cancel, stopReason, prompt, answer, session }, entry) {
      if (!cancel || stopReason === "cancelled") return;
      const ms = entry.t - cancel.entry.t;
      const error = answer && errorOf(answer);
      const how = error ? `error ${error.code}` : quote(stopReason ?? "no stop reason", 40);
      const since = `${formatDuration(ms)} and ${counted(session.said - cancel.saidBefore, "update")}`;
      const message = `${describeExchange(prompt)} ended with ${how}, ${since} after session/cancel (line ${cancel.entry.line}).`;
      if (ms >= CROSSING_MS) report({ at: entry, message });
      else report({ at: entry, severity: "warning", message: `${message} The two may have crossed.` });
    },
    ending({ entry }) {
      for (const { latest: turn, said } of link.busySessions.values()) {
        if (!turn?.cancel || turn.ended || entry.t - turn.cancel.entry.t < SETTLE_MS) continue;
        const since = `${formatDuration(entry.t - turn.cancel.entry.t)} and ${counted(said - turn.cancel.saidBefore, "update")}`;
        const message = `${describeExchange(turn.prompt)} was still open ${since} after session/cancel (line ${turn.cancel.entry.line}).`;
        report({ at: entry, side: "peer", kind: "open", message });
      }
    },
  }),
};

const permissionNotCancelled: ProtocolRule = {
  id: "acp-permission-not-cancelled",
  protocol: "acp",
  severity: "error",
  summary:
    "A permission request that is open when the client cancels, and is not answered as `cancelled`. A warning where the request and the cancel may have crossed.",
  spec: [acpPage("tool-calls")],
  hint: 'After session/cancel, answer each open permission request with {"outcome":{"outcome":"cancelled"}}.',
  watch(report, _link, { turns, links }) {
    const cancelOf = ({ method, request, entry }: Exchange): Entry | undefined => {
      const cancel = method === PERMISSION_METHOD ? turns.sessionOf(request, entry).lastCancel : undefined;
      return cancel && cancel.line > entry.line ? cancel : undefined;
    };
    return {
      onlyMethods: [PERMISSION_METHOD],
      response(exchange, response, entry) {
        const cancel = cancelOf(exchange);
        if (errorOf(response)?.code === ERROR_CODES.cancelled) return;
        if (!cancel || asObject(resultOf(response).outcome).outcome === "cancelled") return;
        const message = `${describeExchange(exchange)} was open at session/cancel (line ${cancel.line}), but got another answer than cancelled.`;
        if (!links.proxied || cancel.t - exchange.entry.t >= CROSSING_MS) report({ at: entry, message });
        else report({ at: entry, severity: "warning", message: `${message} The two may have crossed.` });
      },
      ending({ open, entry }) {
        for (const exchange of open) {
          const cancel = cancelOf(exchange);
          if (!cancel || entry.t - cancel.t < CROSSING_MS) continue;
          const message = `${describeExchange(exchange)} was open at session/cancel (line ${cancel.line}), and was never answered.`;
          report({ at: entry, side: "client", kind: "open", message });
        }
      },
    };
  },
};

export const ACP_TURN_RULES = [errorAsEndTurn, promptNeverSettles, cancelWrong, permissionNotCancelled];
