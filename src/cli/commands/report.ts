import type { CommandSpec } from "../command.ts";
import { addFlags, choice } from "../flags.ts";
import type { ReportFlags } from "../report/report.ts";

export const REPORT: CommandSpec = {
  name: "report",
  summary: "write a page or a bug report to pass on, with secrets masked",
  page: "report.md",
  examples: ["report --open", "report run.jsonl --format md", "report shard-*/matrix-summary.json -o matrix.html"],
  define(command, invocation) {
    command
      .argument("[files...]", "a recording, - for stdin, or matrix summaries (default: the newest recording)")
      .optionsGroup("Report:")
      .option("-o, --output <file>", "where to write it; - for stdout (default: <recording>.html here; md: stdout)")
      .addOption(
        choice("--format <name>", "a page, or Markdown (default: by the name after -o, or else html)", ["html", "md"]),
      )
      .option("--open", "open it in the browser");
    addFlags(command, ["searchIn", "json"]).action(async (files: string[], flags: ReportFlags) => {
      const { report } = await import("../report/report.ts");
      await report(files, flags, invocation.signal);
    });
  },
};
