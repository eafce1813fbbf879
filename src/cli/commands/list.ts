import type { Command } from "commander";
import { printableJson } from "../../json/printable.ts";
import { note, print } from "../output.ts";
import { addOutputFlags } from "../shared-flags.ts";

export function addList(program: Command): void {
  const command = program
    .command("list")
    .description("show the registered targets, and whether each is installed")
    .option("--config <file>", "a file of targets, searched first");
  addOutputFlags(command).action(async (flags: { config?: string; json?: boolean; redact: boolean }) => {
    const [{ list }, { renderTargets }] = await Promise.all([
      import("../../jobs/list.ts"),
      import("../../render/targets.ts"),
    ]);
    const result = await list(flags);
    print(flags.json ? printableJson(result) : renderTargets(result.targets));
    for (const { id, source } of result.hidden)
      note(`"${id}" in ${source} is hidden by an earlier source; rename it, or use --config`);
    for (const problem of result.problems) note(problem);
    process.exitCode = result.ok ? 0 : 2;
  });
}
