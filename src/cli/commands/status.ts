import { printableJson } from "../../json/printable.ts";
import type { CommandSpec } from "../command.ts";
import { note, print } from "../output.ts";
import { addRecording, type ReadFlags } from "../read-flags.ts";
import { duration } from "../values.ts";

export const STATUS: CommandSpec = {
  name: "status",
  summary: "say where a run stands, also while it goes on",
  page: "status.md",
  examples: ["status", "status run.jsonl --stall-after 30s --json"],
  define(command, invocation) {
    command
      .optionsGroup("Status:")
      .option("--stall-after <duration>", "the silence after which an open request is a stall (default: 5m)", duration);
    addRecording(command).action(async (file: string | undefined, flags: ReadFlags & { stallAfter?: number }) => {
      const [{ status }, { renderStatus }] = await Promise.all([
        import("../../jobs/status.ts"),
        import("../../render/status.ts"),
      ]);
      const result = await status({ ...flags, file }, { note }, invocation.signal);
      print(flags.json ? printableJson(result) : renderStatus(result));
      process.exitCode ??= result.ok ? 0 : 1;
    });
  },
};
