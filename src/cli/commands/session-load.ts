import type { CommandSpec } from "../command.ts";
import { ReplyPrinter } from "../reply-printer.ts";
import { addTurnTarget, presentTurns, type TurnFlags } from "./prompt.ts";

export const SESSION_LOAD: CommandSpec = {
  name: "session-load",
  summary: "load an ACP session again, and check it with a prompt",
  page: "commands.md",
  examples: ['session-load claude-acp --from first.jsonl --prompt "where were we?"'],
  define(command, invocation) {
    command
      .optionsGroup("Session:")
      .option("--session-id <id>", "the session to load")
      .option("--from <recording>", "take the session id and the workdir from this recording");
    addTurnTarget(command).action(async (name: string | undefined, flags: TurnFlags) => {
      const { sessionLoad } = await import("../../jobs/session-load.ts");
      await presentTurns(sessionLoad, name, flags, invocation, new ReplyPrinter(true));
    });
  },
};
