import { Option } from "commander";
import type { McpProbeOptions } from "../../jobs/mcp-probe.ts";
import { renderOutcome, renderSentinel } from "../../render/summary.ts";
import { resolveTarget } from "../../targets/resolve.ts";
import type { CommandSpec } from "../command.ts";
import { addTarget, choice, type RunFlags, SESSION } from "../flags.ts";
import { progress } from "../output.ts";
import { ReplyPrinter } from "../reply-printer.ts";
import { conclude, readPrompts, replySink } from "../run-sink.ts";
import { duration } from "../values.ts";

export const MCP_PROBE: CommandSpec = {
  name: "mcp-probe",
  summary: "see whether an ACP agent attaches an MCP server",
  page: "commands.md",
  examples: ["mcp-probe claude-acp", 'mcp-probe gemini --permission allow --prompt "call sentinel_ping"'],
  define(command, invocation) {
    command
      .optionsGroup("Test server:")
      .addOption(choice("--transport <name>", "how the agent reaches it", ["http", "stdio", "sse"]).default("http"))
      .addOption(
        new Option("--wait <duration>", "how long to wait for tools/list").argParser(duration).default(5000, "5s"),
      );
    addTarget(command, { only: "acp", more: SESSION }).action(
      async (name: string | undefined, flags: RunFlags & McpProbeOptions) => {
        const { argv, signal } = invocation;
        const { mcpProbe } = await import("../../jobs/mcp-probe.ts");
        const target = await resolveTarget({ ...flags, nameOrUrl: name, argv });
        const prompts = await readPrompts(flags, signal);
        progress(`probing ${target.id}…`);
        const printer = new ReplyPrinter(false);
        const result = await mcpProbe(target, { ...flags, prompts }, await replySink(flags, printer), signal);
        conclude(result, flags, () => printer.finish(result) + renderSentinel(result) + renderOutcome(result));
      },
    );
  },
};
