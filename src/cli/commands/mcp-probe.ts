import { type Command, Option } from "commander";
import type { McpProbeOptions } from "../../jobs/mcp-probe.ts";
import { renderOutcome, renderSentinel } from "../../render/summary.ts";
import { resolveTarget } from "../../targets/resolve.ts";
import { examples, type Invocation } from "../invocation.ts";
import { progress } from "../output.ts";
import { ReplyPrinter } from "../reply-printer.ts";
import { conclude, readPrompts, replySink } from "../run-sink.ts";
import { addSessionFlags, addTargetFlags, choice, type RunFlags } from "../shared-flags.ts";
import { duration } from "../values.ts";

export function addMcpProbe(program: Command, invocation: Invocation): void {
  const command = program
    .command("mcp-probe")
    .description("hand an ACP agent a temporary MCP server, and see how far it gets with it")
    .addOption(choice("--transport <name>", "how the agent reaches it", ["http", "stdio", "sse"]).default("http"))
    .addOption(
      new Option("--wait <duration>", "how long to wait for tools/list").argParser(duration).default(5000, "5s"),
    )
    .addHelpText(
      "after",
      examples("mcp-probe claude-acp", 'mcp-probe gemini --permission allow --prompt "call sentinel_ping"'),
    );
  addTargetFlags(addSessionFlags(command)).action(
    async (name: string | undefined, flags: RunFlags & McpProbeOptions) => {
      const { argv, signal } = invocation;
      const { mcpProbe } = await import("../../jobs/mcp-probe.ts");
      const target = await resolveTarget({ ...flags, name, argv });
      const prompts = await readPrompts(flags, signal);
      progress(`probing ${target.id}…`);
      const printer = new ReplyPrinter(false);
      const result = await mcpProbe(target, { ...flags, prompts }, await replySink(flags, printer), signal);
      conclude(result, flags, () => printer.finish(result) + renderSentinel(result) + renderOutcome(result));
    },
  );
}
