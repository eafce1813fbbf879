import { UsageError } from "../../base/errors.ts";
import { stepsFor } from "../../flows/derive/steps.ts";
import { ENV_PREFIX, fillVariables } from "../../flows/variables.ts";
import type { RawJson } from "../../json/stringify.ts";
import type { JsonObject } from "../../json/value.ts";
import type { RunSink } from "../../session/options.ts";
import { chooseRecording } from "../read-input.ts";
import { loadScript, noteOtherWork, refuseIfTooMany, type ScriptOptions } from "../replay/load-script.ts";
import { dialectOf } from "../replay/script.ts";
import { callsIn, rootsIn, type SkippedCall } from "./tool-calls.ts";

export interface ToFlowResult {
  ok: true;
  jsonl: string;
  steps: JsonObject[];
  /** The environment variables that the flow needs, in place of masked arguments. */
  needs_env: string[];
  /** The roots that the recorded client named, for `--root`. */
  roots: string[];
  /** The calls that are not in it. */
  skipped: SkippedCall[];
}

/** The tool calls of an MCP recording, as a flow. */
export async function toFlow(
  options: ScriptOptions & { file?: string },
  sink: RunSink,
  signal: AbortSignal,
): Promise<ToFlowResult> {
  const file = chooseRecording(options.file, options, sink);
  const script = await loadScript(file, { ...options, signal }, sink);
  noteOtherWork(script, sink);
  refuseIfTooMany(file, script.main.cues);
  const { calls, skipped } = callsIn(script.main);
  if (calls.length === 0) {
    const isAgent = script.main.cues.some((cue) => dialectOf(cue)?.protocol === "acp");
    const why = isAgent ? "is of an ACP agent, and a flow calls an MCP server's tools" : "has no answered tool call";
    throw new UsageError(`${file} ${why}. \`wiredbg replay --against\` repeats any recording.`);
  }
  const steps = stepsFor(calls);
  return {
    ok: true,
    jsonl: file,
    steps,
    needs_env: variablesNeeded(steps),
    roots: rootsIn(script.main),
    skipped,
  };
}

function variablesNeeded(steps: JsonObject[]): string[] {
  const needed = new Set<string>();
  for (const sent of steps.flatMap(({ args, elicit }) => [args, elicit] as (RawJson | undefined)[])) {
    fillVariables(sent?.source ?? "", (name) => {
      if (name.startsWith(ENV_PREFIX)) needed.add(name.slice(ENV_PREFIX.length));
      return "null";
    });
  }
  return [...needed];
}
