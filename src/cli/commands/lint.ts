import type { LintOptions } from "../../jobs/lint.ts";
import { printableJson } from "../../json/printable.ts";
import type { CommandSpec } from "../command.ts";
import { addFlags, addFormat, OUTPUT } from "../flags.ts";
import { note, print } from "../output.ts";
import { repeated } from "../values.ts";

interface LintFlags extends LintOptions {
  explain?: string;
  rules?: boolean;
  format?: string;
  json?: boolean;
}

export const LINT: CommandSpec = {
  name: "lint",
  summary: "say what is wrong in recordings, whose fault, and what to do",
  page: "findings.md",
  examples: ["lint", "lint recordings/ --format junit", "lint --explain stdout-text"],
  define(command, invocation) {
    command
      .argument("[files...]", "recordings, folders of them, or - for stdin (default: the newest)")
      .optionsGroup("Rules:")
      .option("--ignore <rule>", "leave this rule out (repeatable, or with commas)", repeated)
      .option("--explain <rule>", "describe one rule, and read nothing")
      .option("--rules", "list the rules, and read nothing");
    addFlags(command, ["searchIn", "strict", ...OUTPUT], { strict: "also fail on a warning" });
    addFormat(command, ["junit"]).action(async (files: string[], flags: LintFlags) => {
      const [job, render] = await Promise.all([import("../../jobs/lint.ts"), import("../../render/lint.ts")]);
      if (flags.explain !== undefined) {
        const rule = job.explainRule(flags.explain);
        print(flags.json ? printableJson(rule) : render.renderRule(rule));
      } else if (flags.rules) {
        const rules = job.listRules();
        print(flags.json ? printableJson({ rules }) : render.renderRuleList(rules));
      } else {
        const ignore = flags.ignore?.flatMap((ids) => ids.split(",").map((id) => id.trim()));
        const result = await job.lint({ ...flags, files, ignore }, { note }, invocation.signal);
        const renderResult = flags.format === "junit" ? render.renderLintJunit : render.renderLint;
        print(flags.json ? printableJson(result) : renderResult(result, flags.strict));
        const unread = result.files.flatMap(({ error }) => error ?? []);
        for (const error of unread) note(error);
        process.exitCode = unread.length > 0 ? 2 : result.ok ? 0 : 1;
      }
    });
  },
};
