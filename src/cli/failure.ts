import { type Command, CommanderError } from "commander";
import { UsageError } from "../base/errors.ts";
import { printableJson } from "../json/printable.ts";
import { Redactor } from "../recording/redaction/redactor.ts";
import { inert } from "../render/terminal-text.ts";
import { print, printToStderr } from "./output.ts";

/** One of commander's errors as a sentence, with the next step. */
function usageMessage(code: string, message: string, command: Command | undefined): string {
  const sentence = message
    .replace(/^error: (.)/, (_, first: string) => first.toUpperCase())
    // Excess arguments are often a command that lacks its `--`, and any word of that may be a secret.
    .replace(/(?<=^Too many arguments.* but got \d+): .*/s, "")
    .replace(/\n\((Did you mean .*)\)$/, ". $1")
    .replace(/(?<![.?])$/, ".");
  const takes = (flag: string): boolean => command?.options.some(({ long }) => long === flag) === true;
  if (code === "commander.excessArguments" && takes("--exec")) {
    return `${sentence} A command and its arguments go after \`--\`${takes("--prompt") ? ", and a prompt after --prompt" : ""}.`;
  }
  if (code === "commander.invalidArgument" || sentence.endsWith("?")) return sentence;
  const order = !command && code === "commander.unknownOption" ? " Flags go after the command's name." : "";
  return `${sentence}${order} See \`wiredbg ${command ? `${command.name()} ` : ""}--help\`.`;
}

export function reportFailure(error: unknown, command: Command | undefined, asJson: boolean): void {
  if (error instanceof CommanderError && (error.exitCode === 0 || error.code === "commander.help")) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  const expected = error instanceof UsageError || error instanceof CommanderError;
  const text = expected ? error.message : `internal error: ${(error as Error).stack ?? error}`;
  // The message may quote an argument, and an argument may be a secret.
  const masked = new Redactor(process.env).maskArgument(text);
  const message = error instanceof CommanderError ? usageMessage(error.code, masked, command) : masked;
  if (asJson) print(printableJson({ ok: false, status: "failed", error: message, findings: [] }));
  printToStderr(`wiredbg: ${inert(message)}\n`);
  process.exitCode ??= expected ? 2 : 1;
}
