import { Option } from "commander";
import type { ExploreOptions } from "../../jobs/explore/explore.ts";
import type { ModelOptions } from "../../jobs/explore/model/loop.ts";
import { resolveTarget } from "../../targets/resolve.ts";
import type { CommandSpec } from "../command.ts";
import { addTarget, type RunFlags } from "../flags.ts";
import { note, progress } from "../output.ts";
import { conclude, runSink } from "../run-sink.ts";
import { count, positiveDuration, repeated } from "../values.ts";

interface Flags extends RunFlags, ExploreOptions, ModelOptions {
  llm: boolean;
  report: string;
}

function limit(flags: string, description: string, minutes: number): Option {
  return new Option(flags, description).argParser(positiveDuration).default(minutes * 60_000, `${minutes}m`);
}

export const EXPLORE: CommandSpec = {
  name: "explore",
  summary: "let a local model explore an MCP server, under a harness",
  page: "explore.md",
  examples: ["explore demo-mcp --no-llm", "explore my-server --allow 'trigger_*' --machine machine.json --model qwen3"],
  define(command, invocation) {
    command
      .optionsGroup("Harness:")
      .option("--allow <glob>", "call these tools too, beside the read-only ones (repeatable)", repeated)
      .option("--machine <file>", "which tools read and force the app's state, and read its logs")
      .addOption(limit("--call-timeout <duration>", "a call with no answer or progress for this long is a hang", 1))
      .option("--report <file>", "where to write the report", "test-report.md")
      .optionsGroup("Model:")
      .addOption(new Option("--no-llm", "run the harness alone").conflicts("brief"))
      .option("--brief <file>", "what the model is to do, in place of exploring breadth first")
      .option("--model <name>", "the Ollama model (default: QA_OLLAMA_MODEL, or llama3.1)")
      .option("--ollama-url <url>", "where Ollama is (default: OLLAMA_BASE_URL, or http://127.0.0.1:11434)")
      .option("--max-steps <n>", "the most replies of the model (default: QA_MAX_STEPS, or 200)", count)
      .option("--context <tokens>", "the size of the model's context", count, 8192)
      .addOption(limit("--step-timeout <duration>", "limit for one reply of the model", 5));
    addTarget(command, { only: "mcp" }).action(async (name: string | undefined, flags: Flags) => {
      const [
        { explore },
        { ollamaSettings },
        { checkWritable, writeAside },
        { renderExploration },
        { renderTestReport },
      ] = await Promise.all([
        import("../../jobs/explore/explore.ts"),
        import("../ollama-settings.ts"),
        import("../../recording/output-file.ts"),
        import("../../render/explore/summary.ts"),
        import("../../render/explore/test-report.ts"),
      ]);
      const target = await resolveTarget({ ...flags, nameOrUrl: name, argv: invocation.argv });
      const { context, stepTimeout } = flags;
      const ollama = flags.llm ? { ...ollamaSettings(flags), context, stepTimeout } : undefined;
      checkWritable(flags.report);
      progress(`exploring ${target.id}…`);
      const sink = { ...(await runSink(flags)), progress };
      const result = await explore(target, { ...flags, ollama }, sink, invocation.signal);
      const report = result.close_reason === "bad_usage" ? null : flags.report;
      if (report) writeAside(report, renderTestReport(result, flags.callTimeout), note);
      const reported = { ...result, report };
      conclude(reported, flags, () => renderExploration(reported));
    });
  },
};
