import { didYouMean } from "../../base/nearest.ts";
import type { Reply } from "../../session/replies.ts";
import { plannedCalls } from "../mcp-test/each-tool.ts";
import type { Caller, Loss } from "./caller.ts";
import type { Actor } from "./evidence/calls.ts";
import { type Coverage, coverageOf } from "./evidence/coverage.ts";
import type { Evidence } from "./evidence/evidence.ts";
import { describeCall } from "./evidence/sighting.ts";
import type { State } from "./evidence/states.ts";
import type { PlannedCall, Reader } from "./machine.ts";

// A call may bring new tools into the list.
const TOOL_ROUNDS = 3;
const MACHINE_HINT = "Correct the machine file. `wiredbg mcp-test --tool NAME` shows what a tool returns.";

/** Makes calls so that the recording shows what each did: with the app's state and logs read around it. */
export class Harness {
  /** Allowed tools that could not be called, and why. */
  readonly skipped = new Map<string, string>();

  constructor(
    readonly caller: Caller,
    readonly evidence: Evidence,
  ) {}

  /** Ends the run if there is nothing to explore, or if the machine file does not fit the server. */
  async begin(): Promise<void> {
    const { caller } = this;
    const { app } = this.evidence;
    const tools = await caller.tools();
    const misuse = (message: string, hint: string): never => caller.run.fail(message, { usage: true, hint });
    const allowHint = "Pass --allow with a tool's name or a glob, if explore may call it with any arguments.";
    for (const { tool, keys } of app?.machine.toolsNamed() ?? []) {
      const listed = tools.get(tool);
      if (listed && caller.isAllowed(listed)) continue;
      const place = app?.machine.file.placeOf(...keys);
      if (listed) misuse(`${place}: ${tool} is not marked read-only, nor allowed.`, allowHint);
      misuse(`${place}: the server has no tool ${tool}.${didYouMean(tool, tools.keys())}`, MACHINE_HINT);
    }
    if (tools.size === 0) caller.run.fail("The server has no tools to explore.", {});
    if (![...tools.values()].some(caller.isAllowed)) misuse("No tool is marked read-only, or allowed.", allowHint);
    if (!app) return;
    await this.survey();
    await this.read("logs");
    const [first] = app.readings.sightings.list();
    if (first?.call?.outcome === "ok") misuse(first.message, MACHINE_HINT);
    if (first) caller.run.fail(first.message, { hint: "Start the app that stands behind the server." });
  }

  coverage(): Coverage {
    return coverageOf(this.evidence, this.caller.isAllowed);
  }

  /** Reads the state and the logs. */
  async look(): Promise<State | undefined> {
    const state = await this.readState();
    await this.read("logs");
    return state;
  }

  /** Lists the transitions between two readings of the state, so that they can be attributed to it. */
  async survey(): Promise<void> {
    await this.readState();
    await this.read("transitions");
    await this.readState();
  }

  async act(call: PlannedCall, by: Actor): Promise<{ answer: Reply | Loss; state?: State }> {
    const answer = await this.caller.call(call, { by, state: this.evidence.app?.states.latest?.name });
    return { answer, state: await this.look() };
  }

  /** Calls each allowed tool on which the model had no success, as `mcp-test --each-tool` does. */
  async callMissedTools(): Promise<void> {
    const { caller, evidence } = this;
    const byModel = evidence.calls.list.filter(({ by, outcome }) => by === "model" && outcome === "ok");
    const done = new Set(byModel.map(({ tool }) => tool));
    await this.look();
    for (let round = 0; round < TOOL_ROUNDS; round++) {
      for (const tool of [...(await caller.tools()).values()]) {
        const name = caller.run.mask(tool.name);
        if (!caller.isAllowed(tool) || done.has(name)) continue;
        done.add(name);
        const planned = plannedCalls(tool, evidence.analysis.schemas);
        if (typeof planned === "string") this.skipped.set(name, planned);
        for (const { args, deliberate } of typeof planned === "string" ? [] : planned) {
          await this.act({ tool: tool.name, args: JSON.stringify(args), deliberate }, "harness");
        }
      }
    }
  }

  /** Made-up arguments may all be refused. But if a call without any fails too, nothing behind the server works. */
  requireOneSuccess(): void {
    const { list } = this.evidence.calls;
    const bare = list.find(({ args, deliberate, outcome }) => args === "{}" && !deliberate && outcome === "failed");
    if (!bare || list.some(({ outcome }) => outcome === "ok")) return;
    const message = `No call succeeded, so nothing was tested. ${describeCall(bare)} answered (line ${bare.line}): ${bare.complaint}`;
    this.caller.run.fail(message, { hint: "Start what stands behind the server, or give it its credentials." });
  }

  private async readState(): Promise<State | undefined> {
    const { app, calls } = this.evidence;
    return (await this.read("state")) ? app?.states.readBy(calls.list.at(-1)) : undefined;
  }

  private async read(reader: Reader): Promise<boolean> {
    const call = this.evidence.app?.machine.readers[reader];
    return !!call && typeof (await this.caller.call(call, { by: "reading" })) !== "string";
  }
}
