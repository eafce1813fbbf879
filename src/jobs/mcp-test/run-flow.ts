import { setTimeout as delay } from "node:timers/promises";
import { didYouMean } from "../../base/nearest.ts";
import { formatDuration, formatSize } from "../../base/wording.ts";
import { type Failure, judgeStep, View } from "../../flows/judge.ts";
import { PATTERN_LIMIT_MS } from "../../flows/saved-value.ts";
import type { Step } from "../../flows/step.ts";
import { ENV_PREFIX, fillVariables } from "../../flows/variables.ts";
import { MAX_LINE_BYTES } from "../../framer/line-framer.ts";
import { RawJson } from "../../json/stringify.ts";
import { callFailed, isReadOnly } from "../../mcp/tools.ts";
import type { McpSession } from "../../session/mcp-session.ts";
import type { Reply } from "../../session/replies.ts";
import { type CallListener, describeCall, RUN_ENDED } from "./tool-runs.ts";

/** Runs steps in order, until one fails: the later ones may rest on it. */
export class FlowRunner {
  private readonly saved = { wire: new Map<string, string>(), shown: new Map<string, string>() };

  constructor(
    private readonly session: McpSession,
    private readonly listener: CallListener,
    private readonly readOnly = false,
  ) {}

  async run(steps: Step[]): Promise<void> {
    let next = 0;
    let reason = RUN_ENDED;
    try {
      // A tool that is not listed yet may be by the time of its step.
      const listed = await this.session.tools();
      for (const { tool } of steps) if (this.readOnly && listed.has(tool)) await this.requireReadOnly(tool);
      for (const step of steps) {
        if (this.readOnly) await this.requireReadOnly(step.tool);
        next++;
        if (await this.runStep(step)) continue;
        reason = `step ${next} failed`;
        break;
      }
    } finally {
      for (const { tool } of steps.slice(next)) this.listener.skipped({ name: tool, reason });
    }
  }

  private async requireReadOnly(name: string): Promise<void> {
    const tools = await this.session.tools();
    if (isReadOnly(tools.get(name))) return;
    const why = tools.has(name) ? "it is not marked read-only." : `it is not listed.${didYouMean(name, tools.keys())}`;
    this.session.run.fail(`--read-only refuses the tool "${name}": ${why}`, {
      usage: true,
      hint: "A tool is marked by annotations.readOnlyHint.",
    });
  }

  private async runStep(step: Step): Promise<boolean> {
    const { session, listener } = this;
    const { tool, roots, sample } = step;
    let attempts = 0;
    let reply: Reply | undefined;
    let failures: Failure[] = [];
    try {
      const [args, elicit] = [step.args, step.elicit].map((text) => (text && !step.literal ? this.onWire(text) : text));
      const answers = { roots, elicit: elicit === undefined ? undefined : new RawJson(elicit), sample };
      if (step.delayMs) await this.wait(step.delayMs);
      do {
        if (attempts > 0) await this.wait(step.intervalMs);
        attempts++;
        reply = undefined;
        reply = await session.callTool(tool, args, { answers });
        failures = [{ message: "The run ended before the answer was judged." }];
        failures = this.judge(step, reply);
      } while (failures.length > 0 && attempts <= step.retries);
    } finally {
      // Also if the run ends in the middle: what a poll saw last is what the user needs to know.
      if (attempts === 0) listener.skipped({ name: tool, reason: RUN_ENDED });
      else this.report(tool, reply, failures, attempts);
    }
    return failures.length === 0;
  }

  /** A step that passes saves its values. */
  private judge(step: Step, reply: Reply): Failure[] {
    const wire = new View(reply.wire, this.onWire, this.tooSlow);
    const shown = new View(reply.shown, this.asShown, this.tooSlow);
    const failures = judgeStep(step, wire, shown);
    for (const place of failures.length === 0 ? step.save : []) {
      this.saved.wire.set(place.name, wire.saved(place) as string);
      this.saved.shown.set(
        place.name,
        (reply.shown.source === reply.wire.source ? wire : shown).saved(place) ?? "null",
      );
    }
    return failures;
  }

  private report(tool: string, reply: Reply | undefined, failures: Failure[], attempts: number): void {
    const call = describeCall(tool, reply, failures, attempts);
    const unlisted = reply && callFailed(reply.wire) && this.session.unlisted(tool);
    // A misspelt name meets `expect_error` too.
    if (unlisted && call.ok) call.note = unlisted;
    else if (unlisted) call.failures.unshift({ message: unlisted });
    this.listener.ran(call, reply);
  }

  private async wait(ms: number): Promise<void> {
    const signal = this.session.run.stopped;
    if (ms > 0) await delay(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
  }

  private readonly tooSlow = (pattern?: string): never =>
    this.session.run.fail(`The pattern /${pattern}/ ran past the limit of ${formatDuration(PATTERN_LIMIT_MS)}.`, {
      usage: true,
      hint: "A repetition inside another, as in (a+)+, can take for ever.",
    });

  private readonly onWire = (source: string): string => this.fill(source, this.saved.wire);

  private readonly asShown = (source: string): string => {
    const filled = this.fill(source, this.saved.shown);
    return this.session.run.recorder.redactor?.maskJson({ source: filled, value: JSON.parse(filled) }) ?? filled;
  };

  private fill(source: string, saved: Map<string, string>): string {
    let length = 0;
    return fillVariables(source, (name) => {
      const value = saved.get(name) ?? JSON.stringify(process.env[name.slice(ENV_PREFIX.length)]);
      length += value.length;
      if (length <= MAX_LINE_BYTES) return value;
      const message = `The variables of a step come to more than the limit of ${formatSize(MAX_LINE_BYTES)}.`;
      return this.session.run.fail(message, { usage: true });
    });
  }
}
