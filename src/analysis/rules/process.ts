import { clip, counted, formatDuration, quote } from "../../base/wording.ts";
import { asString, type JsonObject, objectsIn, stringsIn } from "../../json/value.ts";
import { describeExchange, isHandshake } from "../handshake.ts";
import type { Rule, Sighting } from "../rule.ts";

// What npx and uvx say when they may not download, and what a shell says of a missing program.
const NOT_DOWNLOADED = /ENOTCACHED|network (?:was|is) disabled/i;
const SHELL_NOT_FOUND = 127;

function explainSpawnError(meta: JsonObject): Omit<Sighting, "at"> {
  const program = quote(asString(meta.command) ?? "");
  if (meta.missing_cwd) {
    const message = `${program} cannot start in ${meta.missing_cwd}: no such folder.`;
    return { message, ends: "failed", hint: "Correct the entry's `cwd`." };
  }
  if (typeof meta.shebang === "string") {
    const message = `${program} exists, but its interpreter does not: ${quote(meta.shebang)}.`;
    return { message, ends: "failed", hint: "Correct the script's first line, and save it with LF line endings." };
  }
  if (meta.code !== "ENOENT") {
    const hint = "Name a file that you may execute (chmod +x), or put its interpreter before it.";
    return { message: `${program} cannot be started: ${meta.message}.`, ends: "failed", hint };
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

const spawnFailed: Rule = {
  id: "spawn-enoent",
  severity: "error",
  hint: "Install it, or give its full path. A host that is started from the desktop has a shorter PATH than a shell.",
  watch: (report) => ({
    meta(entry) {
      if (entry.event === "spawn_error") report({ at: entry, ...explainSpawnError(entry.meta ?? {}) });
    },
  }),
};

function describeExit({ exit_code, signal, closed_stdout, alive_ms }: JsonObject): string {
  const how = signal ? `was killed by ${signal}` : `exited with code ${exit_code}`;
  return `The peer ${closed_stdout ? "closed its stdout" : how} after ${formatDuration(Number(alive_ms))}`;
}

const earlyExit: Rule = {
  id: "early-exit",
  severity: "error",
  hint: "Run the command by hand. It must keep running, and reading stdin, until stdin closes.",
  watch: (report, { open, clues, surface, turns }) => ({
    meta(entry) {
      const { event, conn, meta = {} } = entry;
      if (event !== "exit" || (meta.ended_by !== "itself" && !meta.closed_stdout)) return;
      const waiting = open.list(conn).filter(({ owedBy }) => owedBy === "peer");
      const inHandshake = conn !== surface.handshake?.conn || waiting.some(isHandshake);
      if (!inHandshake && turns.running && waiting.length === 0) waiting.push(turns.running.prompt);
      const unanswered = waiting.slice(0, 3).map(describeExchange).join(", ");
      const tail = clues.stderrTail(conn) || "\nNothing was recorded from its stderr.";
      const message = `${describeExit(meta)}, ${unanswered ? `without answering ${unanswered}` : "before its stdin was closed"}.${tail}`;
      const sighting = { at: entry, message, inHandshake, kind: `${meta.exit_code} ${meta.signal}` };
      if (inHandshake && (meta.exit_code === SHELL_NOT_FOUND || NOT_DOWNLOADED.test(tail))) {
        report({
          ...sighting,
          ends: "not_installed",
          hint: "Install what it runs. For `matrix`, --install allows a download.",
        });
      } else if (inHandshake || unanswered) report({ ...sighting, ends: "failed" });
      else report({ ...sighting, severity: meta.exit_code === 0 ? "info" : "warning" });
    },
  }),
};

const uncleanExit: Rule = {
  id: "unclean-exit",
  severity: "warning",
  hint: "Exit with code 0 when stdin closes. Hosts log anything else as a crash.",
  watch: (report, { clues }) => ({
    meta(entry) {
      const { event, meta = {} } = entry;
      if (event !== "exit" || meta.ended_by !== "stdin_eof" || meta.exit_code === 0) return;
      if (meta.hurried || meta.closed_stdout) return;
      report({
        at: entry,
        message: `${describeExit(meta)}, once its stdin was closed.${clues.stderrTail(entry.conn)}`,
      });
    },
  }),
};

const orphans: Rule = {
  id: "orphans",
  severity: "warning",
  hint: "Exit when stdin closes, and end child processes first. Under most hosts they would pile up.",
  watch: (report) => ({
    meta(entry) {
      const { event, meta = {} } = entry;
      if (event !== "exit") return;
      if (!meta.hurried && (meta.ended_by === "sigterm" || meta.ended_by === "sigkill")) {
        const signal =
          meta.ended_by === "sigterm" ? "SIGTERM ended it" : "it ignored SIGTERM too, and SIGKILL ended it";
        report({ at: entry, kind: "stayed", message: `The peer kept running after its stdin was closed; ${signal}.` });
      }
      const survivors = objectsIn(meta.survivors);
      if (survivors.length === 0) return;
      const named = survivors
        .slice(0, 5)
        .map(({ pid, command }) => `${pid} (${clip(stringsIn(command).join(" "), 80)})`);
      const message = `The peer left ${counted(survivors.length, "descendant")} running, which wiredbg ended: ${named.join(", ")}.`;
      report({ at: entry, kind: "left", message });
    },
  }),
};

export const PROCESS_RULES: Rule[] = [spawnFailed, earlyExit, uncleanExit, orphans];
