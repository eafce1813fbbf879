// What an agent streams, and when.
import { PERMISSION_METHOD, readPermissionRequest } from "../../../acp/permission.ts";
import { HISTORY_KINDS, textOf } from "../../../acp/updates.ts";
import { Recent } from "../../../base/recent.ts";
import { counted, formatDuration, quote } from "../../../base/wording.ts";
import { asObject, asString, type JsonObject } from "../../../json/value.ts";
import type { Entry } from "../../../recording/entry.ts";
import { paramsOf, resultOf } from "../../../wire/message.ts";
import { describeExchange } from "../../handshake.ts";
import { speaksAcp2 } from "../../links.ts";
import type { ProtocolRule } from "../../rule.ts";
import type { Session } from "../../turn-state.ts";
import { acpPage } from "../spec-pages.ts";

const updateAfterTurn: ProtocolRule = {
  id: "acp-update-after-turn",
  protocol: "acp",
  severity: "warning",
  summary: "In version 1, a message or tool update after its turn has ended.",
  spec: [acpPage("prompt-turn")],
  hint: "Send all of a turn's updates before the prompt's response. Many clients drop later ones.",
  watch(report, link) {
    function judge(update: JsonObject, { turns, latest, reopened }: Session, entry: Entry): void {
      if (turns.size > 0 || !latest?.endedAt || (reopened?.entry.line ?? 0) > latest.endedAt.line) return;
      if (!HISTORY_KINDS.has(update.sessionUpdate)) return;
      const { endedAt, prompt, stopReason = "an error" } = latest;
      const message = (): string => {
        const text = textOf(update.content);
        const when = `${formatDuration(entry.t - endedAt.t)} after ${describeExchange(prompt)} ended with ${quote(stopReason, 40)}`;
        return `${update.sessionUpdate} came ${when}${text ? `: ${quote(text, 80)}` : "."}`;
      };
      report({ at: entry, message });
    }
    // Version 2 allows work in the background.
    return speaksAcp2(link) ? undefined : { update: judge, chunk: judge };
  },
};

const HEAD_LENGTH = 1000;

/** A ruler, an indent or "haha" repeats itself by chance. */
const isVaried = (text: string): boolean => new Set(text.slice(0, HEAD_LENGTH)).size > 3;

const textRepeated: ProtocolRule = {
  id: "acp-text-repeated",
  protocol: "acp",
  severity: "warning",
  summary: "A chunk that repeats the earlier chunks joined, or chunks that each repeat the one before.",
  spec: [acpPage("prompt-turn")],
  hint: "Clients append every chunk, so the text shows twice. Send only what is new.",
  watch(report) {
    const fresh = (session?: Session) => ({ session, head: "", length: 0, chunks: 0, previous: "", grown: 0 });
    let run = fresh();
    const restart = (): void => {
      run = fresh();
    };
    return {
      turnEnd: restart,
      update({ sessionUpdate }) {
        if (HISTORY_KINDS.has(sessionUpdate)) restart();
      },
      chunk({ content }, session, entry) {
        const text = (content as { text?: unknown } | null)?.text;
        if (typeof text !== "string" || text === "") return;
        if (session !== run.session) run = fresh(session);
        const { previous, length } = run;
        if (text.length === length && run.chunks > 1 && text.startsWith(run.head) && isVaried(text)) {
          const message = `A chunk equals the ${run.chunks} chunks before it, joined (${length} characters).`;
          report({ at: entry, message });
        }
        run.grown = text.length > previous.length && previous !== "" && text.startsWith(previous) ? run.grown + 1 : 0;
        if (run.grown >= 2 && run.grown === run.chunks && isVaried(text)) {
          report({ at: entry, kind: "growing", message: "Each chunk holds the one before it, and more." });
        }
        if (length < HEAD_LENGTH) run.head += text.slice(0, HEAD_LENGTH - length);
        run.length += text.length;
        run.chunks++;
        run.previous = text;
      },
    };
  },
};

const toolCallLifecycle: ProtocolRule = {
  id: "acp-tool-call-lifecycle",
  protocol: "acp",
  severity: "warning",
  summary: "In version 1, an update for a tool call that was never announced, or `end_turn` with a call unfinished.",
  spec: [acpPage("tool-calls")],
  hint: "Announce each call with tool_call, and report it completed or failed before the turn ends.",
  watch(report, link, { turns }) {
    if (speaksAcp2(link)) return undefined;
    const announced = new Recent<unknown>();
    const unfinished = new WeakMap<Session, Recent<string, string>>();
    return {
      onlyMethods: [PERMISSION_METHOD],
      request({ request }) {
        announced.set(readPermissionRequest(paramsOf(request)).toolCall.toolCallId, true);
      },
      response({ request }, response, entry) {
        const { toolCall, options } = readPermissionRequest(paramsOf(request));
        const { optionId } = asObject(resultOf(response).outcome);
        // A call that was not allowed never runs.
        if (options.find(({ id }) => id === optionId)?.kind.startsWith("allow")) return;
        unfinished.get(turns.sessionOf(request, entry))?.delete(asString(toolCall.toolCallId) ?? "");
      },
      update({ sessionUpdate, toolCallId, status }, session, entry) {
        const id = asString(toolCallId);
        if (id === undefined || (sessionUpdate !== "tool_call" && sessionUpdate !== "tool_call_update")) return;
        if (!announced.get(id)) {
          announced.set(id, true);
          if (sessionUpdate === "tool_call_update" && !announced.hasForgotten) {
            report({ at: entry, message: `A tool_call_update names ${quote(id, 60)}, which no tool_call announced.` });
          }
        }
        if (session.turns.size === 0) return;
        const calls = unfinished.getOrInsertComputed(session, () => new Recent(1000));
        if (status === "completed" || status === "failed") calls.delete(id);
        else if (status || sessionUpdate === "tool_call") calls.set(id, id);
      },
      turnEnd({ session, stopReason, prompt, cancel }, entry) {
        if (session.turns.size > 0) return;
        const ids = unfinished.get(session)?.values() ?? [];
        unfinished.delete(session);
        if (ids.length === 0 || stopReason !== "end_turn" || cancel) return;
        const named = ids.slice(0, 3).map((id) => quote(id, 60));
        const message = `${describeExchange(prompt)} ended with ${counted(ids.length, "tool call")} unfinished: ${named.join(", ")}.`;
        report({ at: entry, kind: "unfinished", message });
      },
    };
  },
};

const QUEUE_LENGTH = 1024;
const BURST_MS = 250;

const updateFlood: ProtocolRule = {
  id: "acp-update-flood",
  protocol: "acp",
  severity: "info",
  summary: "More than 1,024 updates within 250 ms. A warning if the client then left with a request open.",
  spec: [acpPage("prompt-turn")],
  hint: "Join small chunks. The Go SDK closes the connection when 1,024 notifications wait for the client.",
  watch(report, _link, { links }) {
    let count = 0;
    let since = 0;
    let peak: { ms: number; line: number } | undefined;
    function hear(_update: JsonObject, _session: Session, { t, line }: Entry): void {
      if (count++ % QUEUE_LENGTH !== 0) return;
      if (count > 1 && t - since < (peak?.ms ?? BURST_MS)) peak = { ms: t - since, line };
      since = t;
    }
    return {
      update: hear,
      chunk: hear,
      ending({ entry, open, facts, cut }) {
        if (!peak) return;
        const left = !cut && !links.stop && facts.ended_by !== "itself" && open.find(({ owedBy }) => owedBy === "peer");
        const burst = `At its peak (line ${peak.line}) the agent sent over 1,024 updates in ${formatDuration(Math.max(1, peak.ms))}.`;
        if (!left) return report({ at: entry, side: "peer", message: burst });
        const message = `${burst} The client closed first, with ${describeExchange(left)} open.`;
        report({ at: entry, side: "peer", severity: "warning", message });
      },
    };
  },
};

export const ACP_UPDATE_RULES = [updateAfterTurn, textRepeated, toolCallLifecycle, updateFlood];
