import type { Command } from "commander";
import { UsageError } from "../../base/errors.ts";
import type { PromptResult } from "../../jobs/prompt.ts";
import type { ReplySink } from "../../jobs/reply-stream.ts";
import type { SessionLoadOptions } from "../../jobs/session-load.ts";
import { renderOutcome } from "../../render/summary.ts";
import { resolveTarget } from "../../targets/resolve.ts";
import type { Target } from "../../targets/target.ts";
import type { CommandSpec, Invocation } from "../command.ts";
import { addTarget, type RunFlags, SESSION } from "../flags.ts";
import { progress } from "../output.ts";
import { ReplyPrinter } from "../reply-printer.ts";
import { conclude, readPrompts, replySink } from "../run-sink.ts";

export type TurnFlags = RunFlags & Omit<SessionLoadOptions, "prompts"> & { prompt?: string[] };
type TurnJob = (
  target: Target,
  options: SessionLoadOptions,
  sink: ReplySink,
  signal: AbortSignal,
) => Promise<PromptResult>;

export const PROMPT: CommandSpec = {
  name: "prompt",
  summary: "run turns against an ACP agent, and stream the reply",
  page: "commands.md",
  examples: ['prompt demo-acp --prompt "hello"', "prompt gemini --permission ask --workdir . --prompt 'run the tests'"],
  define(command, invocation) {
    addTurnTarget(command).action(async (name: string | undefined, flags: TurnFlags) => {
      if (!flags.prompt) throw new UsageError("Say what to ask: --prompt TEXT, or --prompt - for stdin.");
      const { prompt } = await import("../../jobs/prompt.ts");
      await presentTurns(prompt, name, flags, invocation, new ReplyPrinter(false));
    });
  },
};

export function addTurnTarget(command: Command): Command {
  return addTarget(command, { only: "acp", more: [...SESSION, "mcp", "linger"] });
}

export async function presentTurns(
  job: TurnJob,
  name: string | undefined,
  flags: TurnFlags,
  { argv, signal }: Invocation,
  printer: ReplyPrinter,
): Promise<void> {
  const target = await resolveTarget({ ...flags, nameOrUrl: name, argv });
  const prompts = await readPrompts(flags, signal);
  progress(`starting ${target.id}…`);
  const result = await job(target, { ...flags, prompts }, await replySink(flags, printer), signal);
  conclude(result, flags, () => printer.finish(result) + renderOutcome(result));
}
