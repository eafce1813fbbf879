import type { Command } from "commander";
import { examples, type Invocation } from "../invocation.ts";
import { ReplyPrinter } from "../reply-printer.ts";
import { addTargetFlags, addTurnFlags } from "../shared-flags.ts";
import { presentTurns, type TurnFlags } from "./prompt.ts";

export function addSessionLoad(program: Command, invocation: Invocation): void {
  const command = program
    .command("session-load")
    .description("load an ACP session again, and check it with a prompt")
    .optionsGroup("Session:")
    .option("--session-id <id>", "the session to load")
    .option("--from <recording>", "take the session id and the workdir from this recording")
    .addHelpText("after", examples('session-load claude-acp --from first.jsonl --prompt "where were we?"'));
  addTargetFlags(addTurnFlags(command)).action(async (name: string | undefined, flags: TurnFlags) => {
    const { sessionLoad } = await import("../../jobs/session-load.ts");
    await presentTurns(sessionLoad, name, flags, invocation, new ReplyPrinter(true));
  });
}
