import type { PruneOptions } from "../../jobs/prune.ts";
import { printableJson } from "../../json/printable.ts";
import type { CommandSpec } from "../command.ts";
import { addFlags } from "../flags.ts";
import { print } from "../output.ts";
import { age } from "../values.ts";

export const PRUNE: CommandSpec = {
  name: "prune",
  summary: "delete old recordings, and nothing else",
  page: "reading.md",
  examples: ["prune --older-than 30d --dry-run"],
  define(command) {
    command
      .optionsGroup("What to delete:")
      .requiredOption("--older-than <age>", "how long ago they were last written, as 12h, 30d or 2w", age)
      .option("--dry-run", "only say what would be deleted")
      .option("--out <dir>", "the folder to prune (default: ./recordings and the state folder)");
    addFlags(command, ["json"]).action(async (flags: PruneOptions & { json?: boolean }) => {
      const [{ prune }, { renderPrune }] = await Promise.all([
        import("../../jobs/prune.ts"),
        import("../../render/prune.ts"),
      ]);
      const result = prune(flags);
      print(flags.json ? printableJson(result) : renderPrune(result));
      process.exitCode ??= result.ok ? 0 : 2;
    });
  },
};
