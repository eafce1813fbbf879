import { clip, counted } from "../../base/wording.ts";
import { type Coverage, onlyFailed, type Reached } from "./evidence/coverage.ts";
import { MAX_STATES, MAX_TRANSITIONS } from "./evidence/states.ts";
import type { Harness } from "./harness.ts";
import type { ModelRun } from "./model/loop.ts";

const ENDINGS: Partial<Record<ModelRun["ended"], string>> = {
  stopped_early: "The model stopped calling tools before it was done.",
  looping: "The model was stopped, because it tried nothing new.",
  max_steps: "The model used up its steps (--max-steps).",
  losses: "The model was stopped, because the server kept crashing or hanging.",
  time: "The model used up its share of --timeout.",
  error: "Ollama failed, and the harness went on alone.",
};

function naming(label: string, items: (string | { name: string })[]): string | false {
  const names = items.map((item) => (typeof item === "string" ? item : item.name));
  return names.length > 0 && `${label}: ${clip(names.join(", "), 2000)}.`;
}

const unreached = (items: Reached[]): Reached[] => items.filter(({ reached_by }) => !reached_by);

/** What this run does not show. */
export function limitsOf(harness: Harness, coverage: Coverage, model: ModelRun | null): string[] {
  const { caller, evidence, skipped } = harness;
  const { stopReason } = caller.run;
  const { items, not_allowed } = coverage.tools;
  const dropped = evidence.sightings.reduce((sum, sightings) => sum + sightings.dropped, 0);
  return [
    stopReason && `The run ended before the harness was done (${stopReason}).`,
    !model && "No model took part (--no-llm).",
    model && [ENDINGS[model.ended], model.error].filter(Boolean).join(" "),
    model?.refused_calls && `${counted(model.refused_calls, "call")} of the model's never reached the server.`,
    model?.forgotten_turns && `${counted(model.forgotten_turns, "turn")} fell out of the model's context (--context).`,
    naming("Tools that are not marked read-only, nor matched by --allow", not_allowed),
    ...[...skipped].map(([name, reason]) => `The harness left out ${name}: ${reason}.`),
    naming("Tools that were not called", unreached(items)),
    naming("Tools whose every call failed, so that little of them was tested", onlyFailed(coverage.tools)),
    caller.strikes.total > 0 &&
      "After each crash or hang the server was started again, and lost what it held in memory.",
    dropped > 0 && `Only the first anomalies of each kind are listed; ${dropped} more were seen.`,
    ...limitsOfStates(harness, coverage),
    "Coverage counts tools called and states entered, not code. A wrong answer that fits its schema is no anomaly.",
  ].filter((limit) => typeof limit === "string" && limit !== "") as string[];
}

function limitsOfStates({ evidence: { app } }: Harness, coverage: Coverage): (string | false)[] {
  if (!app) return ["Without --machine, neither states nor the app's logs were looked at."];
  const { states, machine } = app;
  const { force, transitions, logs } = machine.spec;
  const unlisted = [...states.known.values()].filter((state) => !state.transitions);
  return [
    !force && "The machine file has no force, so the harness could visit no state.",
    !!force?.landed &&
      [...app.forces.landings.values()].some(({ reported }) => !reported) &&
      `Some forces gave no state at force.landed (${force.landed}), so the state was read after them.`,
    !logs && "The machine file has no logs, so the app's logs were not read.",
    naming("States that were not reached", unreached(coverage.states?.items ?? [])),
    transitions ? naming("States whose transitions are unknown", unlisted) : "The machine file has no transitions.",
    states.unattributed > 0 &&
      `${counted(states.unattributed, "listing")} of transitions went unused: the state moved.`,
    states.overflowed &&
      `Only the first ${MAX_STATES} states, and ${MAX_TRANSITIONS} transitions of each, were followed.`,
    "A state counts only if the app or the machine file names it. The graph shows what the app lists, not what was tried.",
  ];
}
