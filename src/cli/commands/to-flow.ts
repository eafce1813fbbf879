import { join } from "shlex";
import { printableJson } from "../../json/printable.ts";
import type { CommandSpec } from "../command.ts";
import { note, print } from "../output.ts";
import { addRecording, type ReadFlags } from "../read-flags.ts";

export const TO_FLOW: CommandSpec = {
  name: "to-flow",
  summary: "turn a recording's tool calls into a flow for mcp-test",
  page: "replay.md",
  examples: ["to-flow run.jsonl > flow.json", "mcp-test --calls @flow.json -- node server.js"],
  define(command, invocation) {
    addRecording(command, ["conn"]).action(async (file: string | undefined, flags: ReadFlags & { conn?: number }) => {
      const { toFlow } = await import("../../jobs/to-flow/to-flow.ts");
      const result = await toFlow({ ...flags, file }, { note }, invocation.signal);
      print(printableJson(flags.json ? result : result.steps));
      if (flags.json) return;
      const { skipped, needs_env, roots } = result;
      for (const { line, tool, reason } of skipped) note(`The call to ${tool} at line ${line} is left out: ${reason}.`);
      const rootFlags = join(roots.flatMap((root) => ["--root", root]));
      if (roots.length > 0) note(`The client had roots. Run the flow with: ${rootFlags}`);
      if (needs_env.length > 0) note(`Masked arguments come from the environment. Set: ${needs_env.join(", ")}.`);
    });
  },
};
