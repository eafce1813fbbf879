import { UsageError } from "../../base/errors.ts";
import { readUserText } from "../../json/user-text.ts";
import { capabilitiesFor } from "../../mcp/client-answers.ts";
import type { RunOptions, RunSink } from "../../session/options.ts";
import type { Target } from "../../targets/target.ts";
import { talk } from "../talk.ts";
import { describeRun, type TalkResult } from "../talk-result.ts";
import { Caller } from "./caller.ts";
import { type Anomaly, anomaliesOf } from "./evidence/anomalies.ts";
import type { Coverage } from "./evidence/coverage.ts";
import { Evidence } from "./evidence/evidence.ts";
import { Harness } from "./harness.ts";
import { limitsOf } from "./limits.ts";
import type { ModelOptions, ModelRun } from "./model/loop.ts";
import { StatePass } from "./state-pass.ts";

export interface ExploreOptions extends RunOptions {
  allow?: string[];
  /** The paths of files. */
  machine?: string;
  brief?: string;
  callTimeout: number;
  /** Without it, the harness runs alone. */
  ollama?: ModelOptions;
}

export interface ExploreSink extends RunSink {
  progress?(text: string): void;
}

export interface ExploreResult extends TalkResult {
  coverage: Coverage;
  anomalies: Anomaly[];
  model: ModelRun | null;
  limits: string[];
}

export async function explore(
  target: Target,
  given: ExploreOptions,
  sink: ExploreSink,
  signal: AbortSignal,
): Promise<ExploreResult> {
  // The same as mcp-test's, so that a flow meets the same server.
  const options = { ...given, clientCapabilities: given.clientCapabilities ?? capabilitiesFor([]) };
  const machine =
    options.machine === undefined ? undefined : new (await import("./machine.ts")).Machine(options.machine);
  const briefText = options.brief === undefined ? undefined : readUserText(options.brief).trim();
  if (briefText === "") throw new UsageError(`The brief ${options.brief} is empty.`);
  let harness!: Harness;
  let model = null as ModelRun | null;
  const run = await talk({ command: "explore", only: "mcp", target, options, sink, signal }, async (run, open) => {
    const evidence = new Evidence(run.analysis, machine, (text) => run.mask(text));
    harness = new Harness(new Caller(run, open, options.allow, options.callTimeout), evidence);
    const progress = (text: string): void => sink.progress?.(`${describeShares(harness)}; ${text}`);
    const loop =
      options.ollama &&
      new (await import("./model/loop.ts")).ModelLoop(harness, { ...options.ollama, briefText }, progress);
    model = loop?.result ?? null;
    await harness.begin();
    await loop?.run();
    progress("the harness calls the remaining tools");
    await harness.callMissedTools();
    harness.requireOneSuccess();
    if (!evidence.app) return;
    await new StatePass(harness, evidence.app).run(({ name }) => progress(`the harness visits ${name}`));
  });
  const coverage = harness.coverage();
  // What a misfit of the user's files shows is no fault of the server's.
  const anomalies = run.stopReason === "bad_usage" ? [] : anomaliesOf(harness.evidence);
  const result = { ...describeRun(run), coverage, anomalies, model, limits: limitsOf(harness, coverage, model) };
  if (run.stopReason || anomalies.length === 0) return result;
  return { ...result, ok: false, status: "failed", error: anomalies.map(({ message }) => message).join("\n") };
}

function describeShares(harness: Harness): string {
  const { tools, states } = harness.coverage();
  return `tools ${tools.reached}/${tools.total}${states ? `, states ${states.reached}/${states.total}` : ""}`;
}
