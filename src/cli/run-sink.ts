import { addAbortSignal } from "node:stream";
import { text } from "node:stream/consumers";
import { messageOf, UsageError } from "../base/errors.ts";
import type { ReplySink } from "../jobs/reply-stream.ts";
import type { TalkResult } from "../jobs/talk-result.ts";
import { renderEntry } from "../render/entry-line.ts";
import { inertLine } from "../render/terminal-text.ts";
import type { RunSink } from "../session/options.ts";
import type { RunFlags } from "./flags.ts";
import { note, print, printToStderr } from "./output.ts";
import { printJson } from "./print-json.ts";
import type { ReplyPrinter } from "./reply-printer.ts";

export async function runSink({ verbose, permission }: RunFlags): Promise<RunSink> {
  return {
    ...mirror(verbose),
    askPermission: permission === "ask" ? (await import("./ask-permission.ts")).permissionAsker() : undefined,
  };
}

export async function replySink(flags: RunFlags, printer: ReplyPrinter): Promise<ReplySink> {
  return { ...(await runSink(flags)), ...(flags.json ? {} : printer.sink) };
}

/** Notes and, if `verbose`, entries, on stderr. `label` tells parallel runs apart. */
export function mirror(verbose: boolean | undefined, label = ""): RunSink {
  const prefix = inertLine(label);
  return {
    note: (message) => note(label + message),
    entries: verbose
      ? (entries) => printToStderr(entries.map((entry) => prefix + renderEntry(entry)).join(""))
      : undefined,
  };
}

/** Prints a run's result and sets the exit code. `answered` are the statuses that answer the user's question. */
export function conclude(result: TalkResult, flags: RunFlags, render: () => string, answered = ["ok"]): void {
  if (flags.json) printJson(result);
  else print(render());
  const ourFault = result.close_reason === "bad_usage" || result.close_reason === "recording_failed";
  const passed = flags.strict ? result.ok : answered.includes(result.status);
  process.exitCode ??= ourFault ? 2 : passed ? 0 : 1;
}

export async function readPrompts(
  { prompt = [], permission }: RunFlags & { prompt?: string[] },
  signal: AbortSignal,
): Promise<string[]> {
  const fromStdin = prompt.filter((value) => value === "-").length;
  if (fromStdin + Number(permission === "ask") > 1) {
    throw new UsageError("stdin can serve only one of: a `--prompt -`, or `--permission ask`.");
  }
  const prompts = await Promise.all(prompt.map((value) => (value === "-" ? readStdin(signal) : value)));
  if (prompts.includes("")) throw new UsageError("A prompt is empty.");
  return prompts;
}

function readStdin(signal: AbortSignal): Promise<string> {
  return text(addAbortSignal(signal, process.stdin)).catch((error) => {
    throw new UsageError(
      signal.aborted ? "Interrupted while reading stdin." : `Cannot read stdin: ${messageOf(error)}`,
    );
  });
}
