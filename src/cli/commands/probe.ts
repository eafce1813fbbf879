import type { ProbeOptions } from "../../jobs/probe.ts";
import { renderOutcome, renderSurface } from "../../render/summary.ts";
import { resolveTarget } from "../../targets/resolve.ts";
import type { CommandSpec } from "../command.ts";
import { addTarget, type RunFlags } from "../flags.ts";
import { progress } from "../output.ts";
import { conclude, runSink } from "../run-sink.ts";

export const PROBE: CommandSpec = {
  name: "probe",
  summary: "show all that an agent or server advertises, or why it fails",
  page: "commands.md",
  examples: ["probe demo-acp", "probe --json -- node server.js"],
  define(command, invocation) {
    command.optionsGroup("Probe:").option("--all-versions", "also find every protocol version that it speaks");
    addTarget(command).action(async (name: string | undefined, flags: RunFlags & ProbeOptions) => {
      const { argv, signal } = invocation;
      const { probe } = await import("../../jobs/probe.ts");
      const target = await resolveTarget({ ...flags, nameOrUrl: name, argv });
      progress(`probing ${target.id}…`);
      const result = await probe(target, flags, await runSink(flags), signal);
      conclude(result, flags, () => renderSurface(result) + renderOutcome(result), ["ok", "auth_required"]);
    });
  },
};
