import { clip, quote } from "../../base/wording.ts";
import type { Entry } from "../../recording/entry.ts";
import { ERROR_CODES, errorOf, idOf, type Message } from "../../wire/message.ts";
import { describeExchange } from "../handshake.ts";
import type { Link, Party } from "../links.ts";
import { authorOf, otherSide } from "../observer.ts";
import type { Context, Rule, RuleText } from "../rule.ts";
import type { Verdict } from "./shapes.ts";
import { MESSAGES, mcpPage } from "./spec-pages.ts";

type Cause = "excused" | "notification" | "no id" | "wrong id";

/** The same id in the other type. */
const retyped = (id: string): string => (id.startsWith('"') ? id.slice(1, -1) : `"${id}"`);

function mayAnswerEarlierRequest(response: Message, entry: Entry, asker: Party, open: Context["open"]): boolean {
  const id = idOf(response) ?? "";
  return !asker.answeredIds.has(id) && !open.find(entry.conn, authorOf(entry), retyped(id));
}

/** Why a response matches no open request. */
function causeOf(response: Message, entry: Entry, link: Link, { open }: Context): Cause {
  const asker = link[otherSide(authorOf(entry))];
  const error = errorOf(response);
  const hasId = (idOf(response) ?? "null") !== "null";
  if (error && asker.unreadable > asker.lastAnswered && (hasId || error.code !== ERROR_CODES.methodNotFound))
    return "excused";
  if (link.provocation || link.openOnPurpose > 0 || (hasId && open.hasForgotten)) return "excused";
  if (hasId) return link.joinedLate && mayAnswerEarlierRequest(response, entry, asker, open) ? "excused" : "wrong id";
  const notification = asker.lastNotification;
  if (notification && notification.line > asker.lastAnswered && error?.code !== ERROR_CODES.parse) {
    const nothingElse = notification === asker.lastMessage || error?.code === ERROR_CODES.methodNotFound;
    if (nothingElse) return "notification";
  }
  return error ? "no id" : "wrong id";
}

type Judge = (response: Message, entry: Entry, link: Link, context: Context) => Verdict;

function strayRule(cause: Cause, rule: RuleText, judge: Judge): Rule {
  return {
    ...rule,
    watch: (report, context) => ({
      stray(response, entry) {
        const link = context.links.of(entry);
        if (causeOf(response, entry, link, context) !== cause) return;
        report({ at: entry, ...judge(response, entry, link, context) });
      },
    }),
  };
}

const idNotEchoed = strayRule(
  "wrong id",
  {
    id: "id-not-echoed",
    severity: "error",
    summary: 'A response whose id no open request has. `1` is not `"1"`.',
    spec: MESSAGES,
    hint: "Answer each request once, with its id unchanged in type and digits.",
  },
  (response, entry, link, { open }) => ({
    message() {
      const id = idOf(response) ?? "null";
      const waiting = open.owedBy(authorOf(entry), entry.conn);
      const names = waiting.slice(0, 3).map(describeExchange).join(", ");
      const earlier = link[otherSide(authorOf(entry))].answeredIds.has(id);
      const again = earlier ? " A request with that id was answered before." : "";
      const [sent, back] = id.startsWith('"') ? ["number", "string"] : ["string", "number"];
      const types = waiting.some((exchange) => exchange.id === retyped(id))
        ? ` It was sent as a ${sent}, and came back as a ${back}.`
        : "";
      return `A response has id ${clip(id, 60)}, which no open request has. Open: ${names || "none"}.${types}${again}`;
    },
  }),
);

const errorWithoutId = strayRule(
  "no id",
  {
    id: "error-without-id",
    severity: "warning",
    summary: "An error that names no request, though every line sent was JSON-RPC. Info for a parse error.",
    spec: MESSAGES,
    hint: "A null id is only for a line that could not be read. A notification gets no answer, not even an error.",
  },
  (response, entry, link) => {
    const { code, message = "" } = errorOf(response) ?? {};
    const before = link[otherSide(authorOf(entry))].lastMessage;
    const after = before ? ` The last frame sent was line ${before.line}.` : "";
    return {
      message: `An error names no request: ${code} ${quote(message)}.${after}`,
      severity: code === ERROR_CODES.parse ? "info" : "warning",
      hint:
        code === ERROR_CODES.parse
          ? "It could not parse a line. If all were JSON, its reader cuts them in the wrong place."
          : undefined,
      inHandshake: before?.deliberate,
    };
  },
);

const replyToNotification = strayRule(
  "notification",
  {
    id: "reply-to-notification",
    severity: "error",
    summary: "A response to a notification.",
    spec: MESSAGES,
    hint: "A message without an id gets no answer, not even an error. Strict clients disconnect on one.",
  },
  (response, entry, link) => ({
    message() {
      const asked = link[otherSide(authorOf(entry))].lastNotification;
      return `This answers the notification of line ${asked?.line}: ${clip(response.source, 200)}`;
    },
  }),
);

const idReused: Rule = {
  id: "id-reused",
  severity: "error",
  summary: "A request with the id of one that is still open; in MCP before 2026-07-28, of any earlier one.",
  spec: MESSAGES,
  hint: "Give each request its own id, or the answers cannot be told apart.",
  watch: (report, { links }) => ({
    request({ entry, id, method }, twin) {
      if (twin && !twin.withdrawn) {
        const message = (): string => `A request reuses the id of ${describeExchange(twin)}, which is still open.`;
        return report({ at: entry, message });
      }
      const link = links.of(entry);
      if (link.dialect?.protocol !== "mcp" || link.stateless || method === "initialize") return;
      // Without sessions, one HTTP connection may carry several clients.
      if (!link.author(entry).answeredIds.has(id) || (links.overHttp && !links.ownClient)) return;
      const message = `A request reuses id ${clip(id, 60)}, which an earlier one had.`;
      report({ at: entry, kind: "earlier", message });
    },
  }),
};

const badCancellation: Rule = {
  id: "bad-cancellation",
  severity: "error",
  summary: "An MCP cancellation that names `initialize`, or a request that was never sent.",
  spec: [mcpPage("basic/utilities/cancellation")],
  hint: "Cancel only a request of your own, by its exact id, and never initialize.",
  watch: (report, { links, open }) => ({
    withdrawal(id, exchange, entry) {
      if (exchange?.method === "initialize")
        report({ at: entry, kind: "initialize", message: "initialize is cancelled." });
      const link = links.of(entry);
      const { answeredIds } = link.stateless ? link.client : link.author(entry);
      // It may cross the answer.
      if (exchange || !link.dialect || answeredIds.has(id) || answeredIds.hasForgotten) return;
      if (open.hasForgotten || links.overHttp || link.joinedLate) return;
      report({ at: entry, message: `A cancellation names id ${clip(id, 60)}, which no request of its sender had.` });
    },
  }),
};

export const ID_RULES: Rule[] = [idNotEchoed, errorWithoutId, replyToNotification, idReused, badCancellation];
