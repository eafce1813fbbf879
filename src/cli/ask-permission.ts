import readline from "node:readline";
import pLimit from "p-limit";
import { unlessAborted } from "../base/race.ts";
import { inertLine } from "../render/terminal-text.ts";
import type { RunSink } from "../session/options.ts";
import { printToStderr } from "./output.ts";

/** Asks on stderr and reads the answer from stdin, one question at a time. The end of stdin grants nothing. */
export function permissionAsker(): NonNullable<RunSink["askPermission"]> {
  const answers = readline.createInterface({ input: process.stdin, terminal: false })[Symbol.asyncIterator]();
  // An open stdin must not keep wiredbg alive once the run is over.
  process.stdin.unref?.();
  const oneAtATime = pLimit(1);
  return (title, options, signal) =>
    oneAtATime(async () => {
      const menu = options.map(({ name, kind }, index) => `  ${index + 1}) ${inertLine(`${name} (${kind})`)}\n`);
      if (!signal.aborted) printToStderr(`\nThe agent asks for permission: ${inertLine(title)}\n${menu.join("")}`);
      while (!signal.aborted) {
        printToStderr(`Choose 1 to ${options.length}, or just Enter to cancel: `);
        const answer = await unlessAborted(answers.next(), signal).catch(() => undefined);
        const typed = answer?.value?.trim() ?? "";
        if (typed === "") break;
        if (options[Number(typed) - 1]) return Number(typed) - 1;
      }
      return undefined;
    });
}
