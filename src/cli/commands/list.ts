import { printableJson } from "../../json/printable.ts";
import type { CommandSpec } from "../command.ts";
import { addFlags, OUTPUT } from "../flags.ts";
import { note, print } from "../output.ts";

export const LIST: CommandSpec = {
  name: "list",
  summary: "show the known targets, and whether each is installed",
  page: "commands.md",
  examples: ["list", "list --config agents.json --json"],
  define(command) {
    addFlags(command, ["config", ...OUTPUT]).action(
      async (flags: { config?: string; json?: boolean; redact: boolean }) => {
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
      },
    );
  },
};
