import { UsageError } from "../../base/errors.ts";
import type { MatrixOptions, MatrixSink } from "../../jobs/matrix.ts";
import { printableJson } from "../../json/printable.ts";
import type { CommandSpec } from "../command.ts";
import { addFlags, addFormat, RUN, type RunFlags } from "../flags.ts";
import { note, print, progress } from "../output.ts";
import { mirror } from "../run-sink.ts";
import { count, repeated, shard } from "../values.ts";

type MatrixFlags = Omit<RunFlags, "url"> & MatrixOptions & { format?: "text" | "md" | "junit" };

export const MATRIX: CommandSpec = {
  name: "matrix",
  summary: "probe many targets in parallel, and compare them",
  page: "commands.md",
  examples: ["matrix demo-acp demo-mcp", "matrix --config agents.json --shard 1/2 --format junit"],
  define(command, invocation) {
    command
      .argument("[names...]", "the targets (default: those in --config, or else all)")
      .optionsGroup("Matrix:")
      .option("--url <url>", "an MCP server on HTTP, beside the named targets (repeatable)", repeated)
      .option("--jobs <n>", "how many at a time", count, 4)
      .option("--shard <I/N>", "probe only the Ith of N equal parts", shard)
      .option("--install", "let npx download targets that were not named")
      .option("--all-versions", "also find every protocol version that each speaks");
    addFlags(command, RUN, {
      timeout: "limit for each target, as 45s or 1m30s",
      header: "send this HTTP header to each --url (repeatable)",
      strict: "fail unless every target is ok, with no error or warning finding",
    });
    addFormat(command, ["md", "junit"]).action(async (names: string[], flags: MatrixFlags) => {
      const { argv, signal } = invocation;
      if (argv) throw new UsageError("matrix takes names, not a command. Use `wiredbg probe -- cmd`, or --config.");
      const [{ matrix }, { MATRIX_FORMATS }] = await Promise.all([
        import("../../jobs/matrix.ts"),
        import("../../render/matrix.ts"),
      ]);
      const sink: MatrixSink = {
        note,
        progress: (done, total, running) => progress(`${done}/${total} done; probing ${running.join(", ")}`),
        sinkFor: ({ id }) => mirror(flags.verbose, `${id}: `),
      };
      const summary = await matrix({ ...flags, names }, sink, signal);
      print(flags.json ? printableJson(summary) : MATRIX_FORMATS[flags.format ?? "text"](summary));
      process.exitCode ??= summary.ok ? 0 : 1;
    });
  },
};
