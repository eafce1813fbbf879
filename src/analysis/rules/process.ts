import { clip, counted, formatDuration, quote } from "../../base/wording.ts";
import { asString, type JsonObject, objectsIn, stringsIn } from "../../json/value.ts";
import { describeExit } from "../ending.ts";
import { describeExchange, isHandshake } from "../handshake.ts";
import type { Rule } from "../rule.ts";
import { shown } from "../shown.ts";
import { endingRule, eventRule, type Verdict } from "./shapes.ts";
import { mcpPage, TRANSPORTS } from "./spec-pages.ts";

// What npx and uvx say when they may not download, and what a shell says of a missing program.
const NOT_DOWNLOADED = /ENOTCACHED|network (?:was|is) disabled/i;
const NEEDS_NEWER_NODE =
  /module 'node:[^']+' does not provide an export|No such built-in module|Cannot find module 'node:/;
const SHELL_NOT_FOUND = 127;
const ENDED_LATE = new Map<unknown, string>([
  ["sigterm", "SIGTERM ended it"],
  ["sigkill", "it ignored SIGTERM too, and SIGKILL ended it"],
  ["killed", "it had to be killed"],
]);

function explainSpawnError(meta: JsonObject): Verdict {
  const program = quote(asString(meta.command) ?? "");
  if (meta.missing_cwd) {
    const message = `${program} cannot start in ${shown(meta.missing_cwd)}: no such folder.`;
    return { message, ends: "failed", hint: "Correct the entry's `cwd`." };
  }
  if (typeof meta.shebang === "string") {
    const message = `${program} exists, but its interpreter does not: ${quote(meta.shebang)}.`;
    return { message, ends: "failed", hint: "Correct the script's first line, and save it with LF line endings." };
  }
  if (meta.code !== "ENOENT") {
    const hint = "Name a file that you may execute (chmod +x), or put its interpreter before it.";
    return { message: `${program} cannot be started: ${shown(meta.message)}.`, ends: "failed", hint };
  }
  if (meta.unsplit) {
    const hint = "That is one word. Give the program and each argument as a word of its own.";
    return { message: `Command not found: ${program}.`, ends: "not_installed", hint };
  }
  const near = stringsIn(meta.near).join(", ");
  const searched = clip(stringsIn(meta.searched).join(", "), 600);
  const message = `Command not found: ${program}.${near && ` Similar: ${near}.`}\nSearched: ${searched}`;
  return { message, ends: "not_installed" };
}

const spawnFailed = eventRule(
  "spawn_error",
  {
    id: "spawn-enoent",
    summary:
      "A command that is missing or cannot start: the `PATH` searched and near names, or its missing interpreter or folder.",
    spec: TRANSPORTS,
    severity: "error",
    hint: "Install it, or give its full path. A host that is started from the desktop has a shorter PATH than a shell.",
  },
  explainSpawnError,
);

function describeEnd(meta: JsonObject): string {
  const when = typeof meta.alive_ms === "number" ? ` after ${formatDuration(meta.alive_ms)}` : "";
  return `The peer ${describeExit(meta)}${when}`;
}

/** For a peer that failed, and said why. */
function hintFromStderr(tail: string): string {
  const olderNode = NEEDS_NEWER_NODE.test(tail) ? " It may need a newer version of Node." : "";
  return `Fix what its stderr says.${olderNode} Run by hand, the command shows all of it.`;
}

const earlyExit = endingRule(
  {
    id: "early-exit",
    summary:
      "An exit with work open: its code, the open request and the tail of stderr. With nothing open, a warning, or info for code 0.",
    spec: TRANSPORTS,
    severity: "error",
    hint: "Run the command by hand. It must keep running, and reading stdin, until stdin closes.",
  },
  ({ facts: meta, link, open }, { clues, turns }) => {
    if ((meta.ended_by !== "itself" && !meta.closed_stdout) || link.provocation) return [];
    const { conn } = link;
    const waiting = open.filter(({ owedBy }) => owedBy === "peer");
    // JSON-RPC of another protocol has no handshake, and may have a message that says to exit.
    const underWay =
      link.dialect ||
      (!link.offer && link.peer.lastMessage) ||
      link.client.lastAnswered > (link.offer?.entry.line ?? 0);
    const inHandshake = !underWay || waiting.some(isHandshake);
    const turn = turns.running?.prompt;
    if (!inHandshake && turn?.entry.conn === conn && waiting.length === 0) waiting.push(turn);
    const unanswered = waiting.slice(0, 3).map(describeExchange).join(", ");
    const guess = waiting.some((exchange) => exchange.entry.deliberate && isHandshake(exchange));
    const tail = clues.stderrTail(conn);
    const lead = `${describeEnd(meta)}, ${unanswered ? `without answering ${unanswered}` : "before its stdin was closed"}.`;
    const verdict = {
      message: `${lead}${guess ? " wiredbg tries each protocol on a fresh child." : ""}${tail || "\nNothing was recorded from its stderr."}`,
      hint: tail && meta.exit_code ? hintFromStderr(tail) : undefined,
      inHandshake,
      kind: `${shown(meta.exit_code)} ${shown(meta.signal)}`,
    };
    if (inHandshake && (meta.exit_code === SHELL_NOT_FOUND || NOT_DOWNLOADED.test(tail))) {
      const hint = "Install what it runs. For `matrix`, --install allows a download.";
      return { ...verdict, ends: "not_installed", hint };
    }
    if (inHandshake || unanswered) return { ...verdict, ends: "failed" };
    return { ...verdict, severity: meta.exit_code === 0 ? "info" : "warning" };
  },
);

const uncleanExit = endingRule(
  {
    id: "unclean-exit",
    summary: "A code other than 0 after stdin was closed.",
    spec: [mcpPage("basic/lifecycle")],
    severity: "warning",
    hint: "Exit with code 0 when stdin closes. Hosts log anything else as a crash.",
  },
  ({ facts: meta, link: { conn, provocation } }, { clues }) => {
    if (provocation) return [];
    if (meta.ended_by !== "stdin_eof" || meta.exit_code === 0 || meta.hurried || meta.closed_stdout) return [];
    return { message: `${describeEnd(meta)}, once its stdin was closed.${clues.stderrTail(conn)}` };
  },
);

const orphans = endingRule(
  {
    id: "orphans",
    summary: "A peer that outstays EOF, or descendants that outlive it.",
    spec: [mcpPage("basic/lifecycle")],
    severity: "warning",
    hint: "Exit when stdin closes, and end child processes first. Under most hosts they would pile up.",
  },
  ({ facts: meta }) => {
    const verdicts: Verdict[] = [];
    const how = ENDED_LATE.get(meta.ended_by);
    if (how && !meta.hurried) {
      verdicts.push({ kind: "stayed", message: `The peer kept running after its stdin was closed; ${how}.` });
    }
    const survivors = objectsIn(meta.survivors);
    if (survivors.length === 0) return verdicts;
    const named = survivors.slice(0, 5).map(({ pid, command }) => {
      const words = clip(stringsIn(command).join(" "), 80).trim();
      return typeof pid === "number" ? `${pid} (${words})` : words;
    });
    const fate = meta.survivors_kept || meta.survivors_unended ? "" : ", which wiredbg ended";
    const message = `The peer left ${counted(survivors.length, "descendant")} running${fate}: ${named.join(", ")}.`;
    return [...verdicts, { kind: "left", message }];
  },
);

export const PROCESS_RULES: Rule[] = [spawnFailed, earlyExit, uncleanExit, orphans];
