import type { Command } from "commander";
import type { ProbeOptions } from "../../jobs/probe.ts";
import { renderOutcome, renderSurface } from "../../render/summary.ts";
import { resolveTarget } from "../../targets/resolve.ts";
import { examples, type Invocation } from "../invocation.ts";
import { progress } from "../output.ts";
import { conclude, runSink } from "../run-sink.ts";
import { addTargetFlags, type RunFlags } from "../shared-flags.ts";

export function addProbe(program: Command, invocation: Invocation): void {
  const command = program
    .command("probe")
    .description("shake hands with an ACP agent or MCP server, and show all that it advertises")
    .option("--all-versions", "also find every protocol version that it speaks")
    .addHelpText("after", examples("probe demo-acp", "probe --json -- node server.js"));
  addTargetFlags(command).action(async (name: string | undefined, flags: RunFlags & ProbeOptions) => {
    const { argv, signal } = invocation;
    const { probe } = await import("../../jobs/probe.ts");
    const target = await resolveTarget({ ...flags, name, argv });
    progress(`probing ${target.id}…`);
    const result = await probe(target, flags, await runSink(flags), signal);
    conclude(result, flags, () => renderSurface(result) + renderOutcome(result), ["ok", "auth_required"]);
  });
}
