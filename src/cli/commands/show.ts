import { InvalidArgumentError, Option } from "commander";
import { DIRECTIONS } from "../../recording/entry.ts";
import type { CommandSpec } from "../command.ts";
import { choice } from "../flags.ts";
import { addRecording } from "../read-flags.ts";
import type { ShowFlags } from "../show/views.ts";
import { count, repeated } from "../values.ts";

const FILTERS = ["method", "direction", "grep", "errors"];

function directions(text: string, earlier: string[] = []): string[] {
  const names = text.split(",");
  if (names.every((name) => DIRECTIONS.some((direction) => direction === name))) return [...earlier, ...names];
  throw new InvalidArgumentError(`Allowed choices are ${DIRECTIONS.join(", ")}.`);
}

export const SHOW: CommandSpec = {
  name: "show",
  summary: "print a recording as a timeline, a conversation or its bytes",
  page: "show.md",
  examples: ["show", "show run.jsonl --errors", "show --follow --method 'tools/*'", "show --line 12"],
  define(command, invocation) {
    command
      .optionsGroup("Filters:")
      .option("--method <glob>", "a method, a kind of session update or an event (repeatable)", repeated)
      .option("--direction <names>", `any of ${DIRECTIONS.join(",")}`, directions)
      .option("--grep <pattern>", "a regular expression, in a frame or in joined text; ignores case")
      .option("--errors", "error answers, failed tool calls, and what has an error or warning finding")
      .option("--conn <n>", "one connection of a run that has several", count)
      .optionsGroup("Views:")
      .option("-f, --follow", "go on as the recording grows, until its run ends")
      .addOption(
        new Option("--line <n>", "one whole frame")
          .argParser(count)
          .conflicts([...FILTERS, "conn", "transcript", "raw"]),
      )
      .addOption(new Option("--transcript", "an ACP conversation").conflicts([...FILTERS, "raw", "json"]))
      .addOption(
        choice("--raw <stream>", "the exact bytes", ["sent", "received", "stderr"]).conflicts([...FILTERS, "json"]),
      );
    addRecording(command, [], { json: "print the matching entries untouched, one on each line" }).action(
      async (file: string | undefined, flags: ShowFlags) => {
        const { show } = await import("../show/show.ts");
        await show(file, flags, invocation.signal);
      },
    );
  },
};
