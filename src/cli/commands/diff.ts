import { printableJson } from "../../json/printable.ts";
import type { CommandSpec } from "../command.ts";
import { addFlags, OUTPUT } from "../flags.ts";
import { note, print } from "../output.ts";
import type { ReadFlags } from "../read-flags.ts";
import { repeated } from "../values.ts";

export const DIFF: CommandSpec = {
  name: "diff",
  summary: "say what changed between two recordings or matrix summaries",
  page: "diff.md",
  examples: ["diff old.jsonl new.jsonl", "diff old.jsonl new.jsonl --ignore 'tools.*.description'"],
  define(command, invocation) {
    command
      .argument("<old>", "a recording or a matrix summary, or - for stdin")
      .argument("<new>", "another of the same kind")
      .optionsGroup("Comparison:")
      .option(
        "--ignore <path>",
        "leave out the changes whose path has these steps, with * for any (repeatable)",
        repeated,
      );
    addFlags(command, OUTPUT).action(async (a: string, b: string, flags: ReadFlags & { ignore?: string[] }) => {
      const [{ diff }, { renderDiff }] = await Promise.all([
        import("../../jobs/diff.ts"),
        import("../../render/diff.ts"),
      ]);
      const result = await diff({ ...flags, a, b }, { note }, invocation.signal);
      print(flags.json ? printableJson(result) : renderDiff(result));
      process.exitCode ??= result.same ? 0 : 1;
    });
  },
};
