import readline from "node:readline";
import pLimit from "p-limit";
import { unlessAborted } from "../base/race.ts";
import { inertLine } from "../render/terminal-text.ts";
import type { RunSink } from "../session/options.ts";
import { printToStderr } from "./output.ts";

/** Asks on stderr and reads the answer from stdin, one question at a time. The end of stdin grants nothing. */
export function permissionAsker(): NonNullable<RunSink["askPermission"]> {
  const nextLine = lineReader();
  const oneAtATime = pLimit(1);
  return (title, options, signal) =>
    oneAtATime(async () => {
      const menu = options.map(({ name, kind }, index) => `  ${index + 1}) ${inertLine(`${name} (${kind})`)}\n`);
      if (!signal.aborted) printToStderr(`\nThe agent asks for permission: ${inertLine(title)}\n${menu.join("")}`);
      while (!signal.aborted) {
        printToStderr(`Choose 1 to ${options.length}, or just Enter to cancel: `);
        const typed = await unlessAborted(nextLine(), signal).catch(() => undefined);
        if (typed === undefined) printToStderr("\n");
        if (!typed?.trim()) break;
        if (options[Number(typed) - 1]) return Number(typed) - 1;
      }
      return undefined;
    });
}

/** A script's piped answers wait their turn. What a person types before a question is shown answers nothing. */
function lineReader(): () => Promise<string | undefined> {
  const { stdin } = process;
  const early: string[] = [];
  let ended = false;
  let waiting: ((line: string | undefined) => void) | undefined;
  const lines = readline.createInterface({ input: stdin, terminal: false });
  lines.on("line", (line) => {
    if (waiting) waiting(line);
    else if (!stdin.isTTY) early.push(line);
    waiting = undefined;
  });
  lines.on("close", () => {
    ended = true;
    waiting?.(undefined);
  });
  // An open stdin must not keep wiredbg alive once the run is over.
  stdin.unref?.();
  return () =>
    new Promise((resolve) => {
      if (early.length > 0 || ended) resolve(early.shift());
      else waiting = resolve;
    });
}
