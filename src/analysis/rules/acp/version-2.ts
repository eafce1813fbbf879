// What only version 2 asks for. Its schema in the SDK is newer than its pages.
import { Recent } from "../../../base/recent.ts";
import { quote } from "../../../base/wording.ts";
import { asString, type JsonObject } from "../../../json/value.ts";
import type { Entry } from "../../../recording/entry.ts";
import { errorOf, resultOf } from "../../../wire/message.ts";
import { describeExchange } from "../../handshake.ts";
import { speaksAcp2 } from "../../links.ts";
import type { Exchange } from "../../observer.ts";
import type { ProtocolRule } from "../../rule.ts";
import type { Session } from "../../turn-state.ts";
import { acpPage } from "../spec-pages.ts";
import { asksForReplay } from "./sessions.ts";

const messageNotEchoed: ProtocolRule = {
  id: "acp-message-not-echoed",
  protocol: "acp",
  severity: "warning",
  summary: "In version 2, a turn without a user message under the `messageId` of its receipt.",
  spec: [acpPage("prompt-lifecycle", 2)],
  hint: "Echo each prompt as user_message or user_message_chunk, with the messageId that session/prompt returns.",
  watch(report, link) {
    if (!speaksAcp2(link)) return undefined;
    const echoed = new Recent<unknown>(1000);
    return {
      update({ sessionUpdate, messageId }) {
        if (sessionUpdate === "user_message" || sessionUpdate === "user_message_chunk") echoed.set(messageId, true);
      },
      turnEnd({ answer, prompt, cancel }, entry) {
        const id = answer && asString(resultOf(answer).messageId);
        if (id === undefined || cancel || echoed.get(id)) return;
        const message = `${describeExchange(prompt)} was accepted as message ${quote(id, 60)}, which no update echoed.`;
        report({ at: entry, message });
      },
    };
  },
};

const stateNotReported: ProtocolRule = {
  id: "acp-state-not-reported",
  protocol: "acp",
  severity: "warning",
  summary: "In version 2, a reply before the state `running` or `requires_action`.",
  spec: [acpPage("prompt-lifecycle", 2)],
  hint: "Open work with a state_update of running, and close it with idle. Without the first, clients wait for ever.",
  watch(report, link) {
    if (!speaksAcp2(link)) return undefined;
    const busy = new WeakSet<Session>();
    function judge(_update: JsonObject, session: Session, entry: Entry): void {
      const turn = session.latest;
      if (!turn || turn.working || turn.ended || busy.has(session)) return;
      report({
        at: entry,
        message: () => `The agent replies to ${describeExchange(turn.prompt)} without having reported running.`,
      });
    }
    return {
      chunk: judge,
      update(update, session, entry) {
        if (update.sessionUpdate === "agent_message") judge(update, session, entry);
        else if (update.sessionUpdate === "state_update") busy[update.state === "idle" ? "delete" : "add"](session);
      },
    };
  },
};

const resumeState: ProtocolRule = {
  id: "acp-resume-state",
  protocol: "acp",
  severity: "warning",
  summary:
    "In version 2, a resume that is answered without a state, or a replay without exactly one `replay_complete`.",
  spec: [acpPage("session-setup", 2)],
  hint: "On session/resume send the history and one replay_complete if asked for, then a state_update, then the answer.",
  watch(report, link) {
    if (!speaksAcp2(link)) return undefined;
    const seen = new WeakMap<Exchange, { completions: number; state: boolean }>();
    return {
      request(exchange) {
        if (exchange.method === "session/resume") seen.set(exchange, { completions: 0, state: false });
      },
      update({ sessionUpdate }, { reopening }) {
        const marks = reopening && seen.get(reopening);
        if (marks && sessionUpdate === "state_update") marks.state = true;
        // A state before it is history.
        if (marks && sessionUpdate === "replay_complete")
          Object.assign(marks, { completions: marks.completions + 1, state: false });
      },
      response(exchange, response, entry) {
        const marks = errorOf(response) ? undefined : seen.get(exchange);
        if (!marks) return;
        const name = describeExchange(exchange);
        const wanted = asksForReplay(exchange) ? 1 : 0;
        if (marks.completions !== wanted) {
          const message = `${name} got ${marks.completions} replay_complete, not ${wanted}.`;
          report({ at: entry, kind: "replay", message });
        }
        if (!marks.state)
          report({ at: entry, message: `${name} was answered without a current state_update before it.` });
      },
    };
  },
};

export const ACP_2_RULES = [messageNotEchoed, stateNotReported, resumeState];
