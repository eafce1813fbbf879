import type { CheckOptions } from "../../jobs/check/examiner.ts";
import { resolveTarget } from "../../targets/resolve.ts";
import type { CommandSpec } from "../command.ts";
import { addFormat, addTarget, type RunFlags, SESSION } from "../flags.ts";
import { progress } from "../output.ts";
import { conclude, readPrompts, runSink } from "../run-sink.ts";
import { jsonObject, repeated } from "../values.ts";

type Flags = RunFlags & Omit<CheckOptions, "prompts"> & { prompt?: string[]; format?: string };

export const CHECK: CommandSpec = {
  name: "check",
  summary: "test how well an agent or server keeps to its protocol",
  page: "check.md",
  examples: ["check demo-mcp", "check --format junit -- node server.js", 'check demo-acp --prompt "Say hello."'],
  define(command, invocation) {
    command
      .optionsGroup("Checks:")
      .option("--skip <id>", "leave out this check (repeatable)", repeated)
      .option("--tool <name>", "also call and cancel this tool, up to three times")
      .option("--tool-args <json>", "its arguments, sent as typed", jsonObject);
    addFormat(addTarget(command, { more: SESSION }), ["junit"]).action(
      async (name: string | undefined, flags: Flags) => {
        const { argv, signal } = invocation;
        const [{ check }, { renderChecks, renderChecksJunit }] = await Promise.all([
          import("../../jobs/check/check.ts"),
          import("../../render/checks.ts"),
        ]);
        const target = await resolveTarget({ ...flags, nameOrUrl: name, argv });
        const prompts = await readPrompts(flags, signal);
        progress(`starting ${target.id}…`);
        const sink = { ...(await runSink(flags)), checking: (id: string) => progress(`checking ${id}…`) };
        const result = await check(target, { ...flags, prompts }, sink, signal);
        conclude(result, flags, () =>
          flags.format === "junit" ? renderChecksJunit(result, flags.strict) : renderChecks(result),
        );
      },
    );
  },
};
