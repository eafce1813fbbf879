import { clip, formatDuration, quote } from "../../base/wording.ts";
import { asObject, asString } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import { FAILURE_STATUSES } from "../findings.ts";
import { describeExchange, isHandshake } from "../handshake.ts";
import type { Exchange } from "../observer.ts";
import type { Context, Rule } from "../rule.ts";
import { shown } from "../shown.ts";
import { eventRule } from "./shapes.ts";
import { mcpPage } from "./spec-pages.ts";

/** What an entry was, in a few words. */
function gist({ json, text = "" }: Entry): string {
  if (!json) return quote(text, 80);
  const { method, params } = asObject(json.value);
  return clip(asString(asObject(asObject(params).update).sessionUpdate) ?? asString(method) ?? "a response", 60);
}

/** Who owes what to whom at `now`, and the last that was heard of the peer. */
function describeDebts(now: Entry, context: Context): string {
  const { open, turns } = context;
  const age = ({ t }: Entry): string => formatDuration(now.t - t);
  const list = (exchanges: Exchange[]): string =>
    exchanges
      .slice(0, 5)
      .map((exchange) => `${describeExchange(exchange)} for ${age(exchange.entry)}`)
      .join(", ");
  const byPeer = open.owedBy("peer");
  const byClient = open.owedBy("client");
  const awaited = byPeer[0] ?? turns.running?.prompt;
  let text = byClient.length > 0 ? `The client has owed an answer to ${list(byClient)}. ` : "";
  if (byPeer.length > 0) text += `The peer has owed an answer to ${list(byPeer)}`;
  else
    text += awaited
      ? `The peer has owed the states running, then idle, that end ${list([awaited])}`
      : "The peer owes nothing";
  text += byClient.length > 0 ? "." : "; the client owes nothing.";
  return awaited ? text + describeLastWords(awaited, now, context) : text;
}

/** The last that was heard of a peer that owes an answer, as further lines of a message. */
export function describeLastWords(awaited: Exchange, now: Entry, { clues, links }: Context): string {
  const { conn, line } = awaited.entry;
  const last = links.of(awaited.entry).lastReceived;
  const unfinished = clues.unfinishedLine(conn, Math.max(last?.line ?? 0, line));
  let text = links.overHttp ? "\nIt sent no message." : "\nIt wrote nothing to stdout.";
  if (unfinished) text = `\nIt left a line unfinished (line ${unfinished.line}): ${quote(unfinished.text)}`;
  else if (last) text = `\nIt last wrote ${gist(last)} (line ${last.line}), ${formatDuration(now.t - last.t)} before.`;
  return text + clues.stderrTail(conn, line);
}

function hintForTimeout({ open, clues, links }: Context): string | undefined {
  const waiting = open.list();
  if (waiting.some(({ entry }) => clues.unfinishedLine(entry.conn, entry.line))) {
    return "If that is a question, run the command by hand and answer it first. If it is a frame, it lacks its newline.";
  }
  if (links.overHttp || !waiting.some(isHandshake)) return undefined;
  return "Check that the command serves on stdio, reads one JSON value per line, and flushes stdout. A slow start needs a longer --timeout.";
}

const timeout = eventRule(
  "timeout",
  {
    id: "timeout",
    summary: "Which request was open, who owed the answer, and the last that the peer wrote.",
    spec: [mcpPage("basic/lifecycle")],
    severity: "error",
    hint: "The limit is wiredbg's own. If the peer is only slow, give a longer --timeout.",
  },
  ({ limit_ms, limit, paused }, entry, context) => {
    const source = limit === "run" ? " (--timeout)" : limit === "silence" ? " of silence" : "";
    const lead = `Timed out${typeof limit_ms === "number" ? ` after ${formatDuration(limit_ms)}` : ""}${source}.`;
    if (paused) {
      const message = `${lead} wiredbg was holding the peer back, because its own stdout was not being read.`;
      const hint = "Read the output faster, send it to a file, or give a longer --timeout.";
      return { side: "client", message, ends: "timeout", hint };
    }
    return {
      side: context.open.owes("client") ? "client" : "peer",
      message: () => `${lead} ${describeDebts(entry, context)}`,
      ends: "timeout",
      hint: () => hintForTimeout(context),
    };
  },
);

const interrupted = eventRule(
  "interrupt",
  {
    id: "interrupted",
    summary: "The same, on Ctrl-C.",
    spec: [],
    severity: "error",
    hint: "The recording is whole up to that point.",
  },
  (_meta, entry, context) => ({
    side: "client",
    message: () => `Interrupted. ${describeDebts(entry, context)}`,
    ends: "failed",
  }),
);

const cannotProceed = eventRule(
  "failure",
  {
    id: "cannot-proceed",
    summary: "Anything else that stopped the run, such as a model that is not offered.",
    spec: [],
    severity: "error",
    hint: "`wiredbg probe` shows what the peer offers.",
  },
  ({ message, hint, side, status }) => ({
    side: side === "peer" ? side : "client",
    message: shown(message),
    hint: asString(hint),
    ends: FAILURE_STATUSES.find((known) => known === status) ?? "failed",
  }),
);

export const STOP_RULES: Rule[] = [timeout, interrupted, cannotProceed];
