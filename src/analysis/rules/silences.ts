// Why an answer came late, or never.
import { formatDuration } from "../../base/wording.ts";
import type { Entry } from "../../recording/entry.ts";
import type { Ending } from "../ending.ts";
import { describeExchange, HANDSHAKE_METHODS, isHandshake } from "../handshake.ts";
import type { Exchange } from "../observer.ts";
import type { Context, Rule } from "../rule.ts";
import { seemsAnswered } from "./acp/turns.ts";
import { endingRule } from "./shapes.ts";
import { LIFECYCLE, MESSAGES, mcpPage, TRANSPORTS } from "./spec-pages.ts";
import { describeLastWords } from "./stops.ts";

const HOST_BUDGETS_MS = [60_000, 30_000, 10_000];
// Younger requests may just have crossed the end of the run.
const OVERDUE_MS = 5000;
const MAY_TAKE_LONG = /^(?:tools\/call|session\/prompt|subscriptions\/listen|tasks\/result|authenticate|auth\/login)$/;
const ASKS_A_PERSON =
  /^(?:session\/request_permission|elicitation\/create|sampling\/createMessage|terminal\/wait_for_exit)$/;
// Just under the minute after which the SDKs' clients give up.
const LONG_OVERDUE_MS = 59_000;

/** How long its sender waited. */
const ageOf = ({ entry, waited }: Exchange, now: Entry): number => waited?.ms ?? now.t - entry.t;

const isQuickButOverdue = (exchange: Exchange, now: Entry): boolean =>
  !MAY_TAKE_LONG.test(exchange.method) && ageOf(exchange, now) >= OVERDUE_MS;

function isIgnored(exchange: Exchange, { link, entry }: Ending): boolean {
  if (exchange.entry.deliberate || isHandshake(exchange)) return false;
  return exchange.entry.line < link.client.lastAnswered && isQuickButOverdue(exchange, entry);
}

/** The tool call from which on the server has been silent, and a request after it that takes no time. */
function silencingCall(
  { link, entry, peerDebts }: Ending,
  { links }: Context,
): { call: Exchange; quick: Exchange } | undefined {
  const unheard = peerDebts.filter((exchange) => exchange.entry.line > link.client.lastAnswered);
  const call = unheard.find(({ method }) => method === "tools/call");
  const quick = call && unheard.slice(unheard.indexOf(call)).find((exchange) => isQuickButOverdue(exchange, entry));
  if (!call || !quick || links.overHttp) return undefined;
  return (link.peer.lastMessage?.line ?? 0) > quick.entry.line ? undefined : { call, quick };
}

const slowStart: Rule = {
  id: "slow-start",
  severity: "warning",
  summary: "A first answer that takes 10 s or more.",
  spec: LIFECYCLE,
  hint: "Answer the handshake before slow work, and install ahead of time. Run it again to see whether only a cold start is slow.",
  watch: (report, { links }) => ({
    onlyMethods: HANDSHAKE_METHODS,
    response(exchange, _response, entry) {
      const budgets = HOST_BUDGETS_MS.filter((budget) => ageOf(exchange, entry) >= budget);
      if (budgets.length === 0 || links.stop || !isHandshake(exchange)) return;
      const limits = budgets.reverse().map(formatDuration).join(" or ");
      const took = formatDuration(ageOf(exchange, entry));
      const message = `${describeExchange(exchange)} took ${took}. Hosts that wait ${limits} give up first.`;
      report({ at: entry, message });
    },
  }),
};

const unflushedStdout: Rule = {
  id: "unflushed-stdout",
  severity: "error",
  summary: "A peer whose first answer comes only once its stdin is closed.",
  spec: TRANSPORTS,
  hint: "Flush stdout after each frame, and read stdin line by line, not to its end. For Python, try -u.",
  watch(report, { links }) {
    let closed: Entry | undefined;
    let late: { exchange: Exchange; entry: Entry } | undefined;
    let heard = false;
    return {
      meta(entry) {
        if (entry.event === "stdin_eof" || entry.event === "timeout") closed ??= entry;
      },
      response(exchange, _response, entry) {
        if (heard || exchange.owedBy !== "peer") return;
        heard = true;
        // `echo request | peer` closes stdin at once, and proves nothing.
        const waited = closed && (links.stop || ageOf(exchange, closed) >= OVERDUE_MS);
        if (closed && waited && entry.t - closed.t < OVERDUE_MS) late = { exchange, entry };
      },
      ending({ link, facts, entry }) {
        if (!closed || late?.entry.conn !== link.conn || facts.ended_by !== "stdin_eof") return;
        const silence = formatDuration(ageOf(late.exchange, closed));
        const message = `After ${silence} of silence, ${describeExchange(late.exchange)} was answered (line ${late.entry.line}) as soon as stdin was closed.`;
        // A peer that is only slow to start may wake at the same moment.
        report({ at: entry, message, severity: ageOf(late.exchange, closed) >= OVERDUE_MS ? "error" : "warning" });
      },
    };
  },
};

const requestIgnored = endingRule(
  {
    id: "request-ignored",
    severity: "error",
    summary:
      "A request that stays unanswered for 5 s or more, while later ones are answered. A warning unless it is a ping.",
    spec: [...MESSAGES, mcpPage("basic/utilities/ping")],
    hint: "Answer every request: ping with {}, and an unknown method with -32601.",
  },
  (ending) =>
    ending.peerDebts
      .filter((exchange) => isIgnored(exchange, ending))
      .map((exchange) => ({
        kind: exchange.method,
        severity: exchange.method === "ping" ? "error" : "warning",
        message: () =>
          `${describeExchange(exchange)} got no answer in ${formatDuration(ageOf(exchange, ending.entry))}, though the later request of line ${ending.link.client.lastAnswered} did.`,
      })),
);

const stdinStolen = endingRule(
  {
    id: "stdin-stolen",
    severity: "warning",
    summary: "A server that answers nothing, not even a ping or a list, from one tool call on.",
    spec: [mcpPage("basic/transports")],
    hint: "A subprocess of the tool may have inherited stdin and be reading the requests: start it with stdin closed. Or the tool blocks the server's only thread.",
  },
  (ending, context) => {
    const { call, quick } = silencingCall(ending, context) ?? {};
    if (!call || !quick) return [];
    const message = `The server has answered nothing since ${describeExchange(call)}, not even ${describeExchange(quick)}.`;
    return { message };
  },
);

/** acpdbg, which writes no `exit`, leaves a request open only when it gives up. */
const gaveUp = ({ event }: Entry): boolean => event === "close";

const endOf = (cut: boolean): string => (cut ? "the recording stops" : "the connection ended");

function isOverdue(exchange: Exchange, { link, entry }: Ending): boolean {
  const silence = exchange.waited?.silence ?? entry.t - Math.max(exchange.entry.t, link.peer.lastMessage?.t ?? 0);
  return silence >= LONG_OVERDUE_MS || isQuickButOverdue(exchange, entry);
}

/** Whether another rule says why it has no answer, or it needs none. */
function isAccountedFor(exchange: Exchange, ending: Ending, { turns }: Context): boolean {
  const { method, request, entry } = exchange;
  if (entry.deliberate || method === "subscriptions/listen" || isIgnored(exchange, ending)) return true;
  if (exchange.withdrawn) return !isOverdue(exchange, ending);
  if (isHandshake(exchange)) return ending.link.client.lastAnswered > entry.line;
  const session = method === "session/prompt" && turns.sessionOf(request, entry);
  return session && (seemsAnswered(session, ending.entry) || (session.lastCancel?.line ?? 0) > entry.line);
}

const requestUnanswered = endingRule(
  {
    id: "request-unanswered",
    severity: "warning",
    summary:
      "A request that is open when another client leaves or gives up, or where the recording stops. An error for `initialize` after 5 s. Info before that, or for a call or turn before a minute of silence.",
    spec: MESSAGES,
    hint: "A client reports this as a timeout. See what the peer wrote last; `wiredbg check` tells the causes of silence apart.",
  },
  (ending, context) => {
    const { link, entry, facts, cut } = ending;
    const { links, open } = context;
    // wiredbg's own runs record their timeout, and HTTP has its own rules.
    if (links.stop || links.overHttp || (links.ownClient && !cut) || link.provocation) return [];
    if (facts.ended_by === "itself" || facts.closed_stdout || silencingCall(ending, context)) return [];
    if (entry.meta?.read_err || open.owes("client", link.conn)) return [];
    return ending.peerDebts
      .filter((exchange) => !isAccountedFor(exchange, ending, context))
      .map((exchange) => {
        const age = ageOf(exchange, entry);
        const overdue = isOverdue(exchange, ending) || gaveUp(entry);
        const end = exchange.withdrawn ? "the client cancelled it" : endOf(cut);
        return {
          kind: exchange.method,
          severity: !overdue ? "info" : exchange.method === "initialize" ? "error" : "warning",
          inHandshake: isHandshake(exchange),
          message: () =>
            `${describeExchange(exchange)} had no answer after ${formatDuration(age)}, when ${end}. The client owed nothing.${describeLastWords(exchange, entry, context)}`,
        };
      });
  },
);

const peerRequestUnanswered = endingRule(
  {
    id: "peer-request-unanswered",
    severity: "warning",
    summary:
      "A request of the peer's that the client leaves open for 5 s, or for a minute if it asks a person. Info before that.",
    spec: MESSAGES,
    hint: "The peer is waiting for the client. Answer every request, if only with -32601.",
  },
  ({ open, entry, cut }, { links }) => {
    // A timeout's own finding says who owed what.
    if (links.stop) return [];
    return open.flatMap((exchange) => {
      const age = ageOf(exchange, entry);
      const overdue = age >= (ASKS_A_PERSON.test(exchange.method) ? LONG_OVERDUE_MS : OVERDUE_MS) || gaveUp(entry);
      if (exchange.owedBy !== "client" || (!overdue && links.ownClient)) return [];
      const message = (): string =>
        `The peer had waited ${formatDuration(age)} for the client to answer ${describeExchange(exchange)}, when ${endOf(cut)}.`;
      return { side: "client", kind: exchange.method, severity: overdue ? "warning" : "info", message };
    });
  },
);

export const SILENCE_RULES: Rule[] = [
  slowStart,
  unflushedStdout,
  requestIgnored,
  stdinStolen,
  requestUnanswered,
  peerRequestUnanswered,
];
