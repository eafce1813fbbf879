import { clip, formatDuration } from "../../../base/wording.ts";
import type { JsonObject } from "../../../json/value.ts";
import type { Harness } from "../harness.ts";
import { History } from "./history.ts";
import { argumentsOf, ModelCalls } from "./model-calls.ts";
import { type ChatMessage, ModelError, type ModelReply, Ollama, type OllamaSettings } from "./ollama.ts";
import { adviceFor, describeGaps, offerOf, openingOf } from "./prompt.ts";

const MAX_CALLS_PER_STEP = 10;
const MAX_SILENT_STEPS = 3;
const MAX_STALE_STEPS = 10;
const MAX_LOSSES = 10;
const MAX_NOTE = 4000;
/** Of `--timeout`. The rest is the harness's. */
const MODEL_SHARE = 0.75;

export interface ModelOptions extends OllamaSettings {
  maxSteps: number;
  /** The text that stands in for the default task. */
  briefText?: string;
}

export interface ModelRun {
  name: string;
  steps: number;
  /** Calls that never reached the server, such as those to an invented tool. */
  refused_calls: number;
  /** Turns that no longer fitted the context. */
  forgotten_turns: number;
  ended: "finished" | "stopped_early" | "looping" | "max_steps" | "losses" | "time" | "error" | "cut_short";
  error: string | null;
  /** The model's own words, which nothing has checked. */
  notes: { step: number; text: string }[];
}

/** Lets the model choose calls until it is done, stuck or out of steps. Nothing that it does ends the run. */
export class ModelLoop {
  readonly result: ModelRun;
  private readonly calls: ModelCalls;

  constructor(
    private readonly harness: Harness,
    private readonly options: ModelOptions,
    private readonly progress: (text: string) => void,
  ) {
    const name = harness.caller.run.mask(options.model);
    this.result = { name, steps: 0, refused_calls: 0, forgotten_turns: 0, ended: "cut_short", error: null, notes: [] };
    this.calls = new ModelCalls(harness, () => this.result.refused_calls++);
  }

  async run(): Promise<void> {
    const { run } = this.harness.caller;
    const { result } = this;
    const shareMs = Math.ceil(Math.max(0, run.watchdog.remainingMs * MODEL_SHARE));
    const timeUp = Number.isFinite(shareMs) ? AbortSignal.timeout(shareMs) : undefined;
    try {
      result.ended = await this.converse(timeUp ? AbortSignal.any([run.stopped, timeUp]) : run.stopped);
    } catch (error) {
      run.stopped.throwIfAborted();
      if (error instanceof ModelError) {
        if (error.kind === "setup" && result.steps === 0) run.fail(error.message, { usage: true, hint: error.fix });
        Object.assign(result, { ended: "error", error: run.mask(error.message) });
        this.note(`${error.message} The harness goes on alone.`);
      } else if (timeUp?.aborted) result.ended = "time";
      else throw error;
    }
  }

  private async converse(signal: AbortSignal): Promise<ModelRun["ended"]> {
    const { harness, options, result, calls } = this;
    const ollama = new Ollama(options, (error, ms) =>
      this.note(`${error.message} Trying again in ${formatDuration(ms)}.`),
    );
    const history = this.openHistory();
    let silent = 0;
    let stale = 0;
    while (result.steps < options.maxSteps) {
      this.progress(`step ${result.steps + 1}/${options.maxSteps}${calls.latest ? `, after ${calls.latest}` : ""}`);
      const reply = await ollama.chat(history.messages, this.offers(), signal).catch((error) => {
        if (!(error instanceof ModelError && error.kind === "overflow" && history.shrink())) throw error;
      });
      result.forgotten_turns = history.forgotten;
      if (!reply) continue;
      const triedBefore = calls.tried.size;
      const turn = await this.takeStep(reply);
      silent = reply.calls.length > 0 ? 0 : silent + 1;
      stale = calls.tried.size > triedBefore ? 0 : stale + 1;
      // A brief may leave parts out on purpose, so the model is not sent after them.
      const gaps = options.briefText ? "" : describeGaps(harness.coverage(), harness.evidence);
      if (silent > 0 && !gaps && calls.tried.size > 0) return "finished";
      if (silent >= MAX_SILENT_STEPS) return "stopped_early";
      if (stale >= MAX_STALE_STEPS) return "looping";
      if (harness.caller.strikes.total >= MAX_LOSSES) return "losses";
      const state = harness.evidence.app?.states.latest?.name;
      history.add([...turn, adviceFor({ silent: silent > 0, stale: stale > 0, state, gaps })]);
    }
    return "max_steps";
  }

  private openHistory(): History {
    const { briefText, context } = this.options;
    const opening = openingOf(briefText && this.harness.evidence.mask(briefText));
    const history = new History(opening, this.offers(), context);
    if (history.cramped) this.note("The tools and the task fill the model's context. Raise --context.");
    return history;
  }

  private offers(): JsonObject[] {
    return this.calls.offered().map(offerOf);
  }

  private async takeStep({ content, calls }: ModelReply): Promise<ChatMessage[]> {
    const { run } = this.harness.caller;
    const { result } = this;
    const step = ++result.steps;
    const text = clip(run.mask(content).trim(), MAX_NOTE);
    const taken = calls.slice(0, MAX_CALLS_PER_STEP).map((call) => ({ ...call, args: argumentsOf(call.args) }));
    result.refused_calls += calls.length - taken.length;
    run.recorder.meta("model_reply", { step, text, tools: taken.map(({ name }) => clip(run.mask(name), 200)) });
    if (text && !result.notes.some((note) => note.text === text)) result.notes.push({ step, text });
    const tool_calls = taken.map(({ id, name, args = {} }) => ({ id, function: { name, arguments: args } }));
    const turn: ChatMessage[] = [{ role: "assistant", content: text, ...(taken.length > 0 && { tool_calls }) }];
    for (const { id, name, args } of taken) {
      turn.push({ role: "tool", tool_name: name, tool_call_id: id, content: await this.calls.carryOut(name, args) });
    }
    return turn;
  }

  private note(text: string): void {
    const { run } = this.harness.caller;
    run.plan.sink.note?.(run.mask(text));
  }
}
