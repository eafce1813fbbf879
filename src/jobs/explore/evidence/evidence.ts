import type { Analysis } from "../../../analysis/analysis.ts";
import type { Tool } from "../../../mcp/tools.ts";
import type { Message } from "../../../wire/message.ts";
import type { Machine, PlannedCall } from "../machine.ts";
import { Calls, type RecordedCall } from "./calls.ts";
import { Forces } from "./forces.ts";
import { Logs } from "./logs.ts";
import { Losses } from "./losses.ts";
import { Readings } from "./readings.ts";
import type { Sightings } from "./sighting.ts";
import { States } from "./states.ts";

/** The folds that need a machine file. */
export class AppEvidence {
  readonly readings: Readings;
  readonly states: States;
  readonly forces: Forces;
  readonly logs?: Logs;

  constructor(
    readonly machine: Machine,
    mask: (text: string) => string,
  ) {
    this.readings = new Readings(machine, mask);
    this.states = new States(machine);
    this.forces = new Forces(machine, this.states, mask);
    this.logs = machine.spec.logs && new Logs(machine.spec.logs);
  }

  take(call: RecordedCall, response: Message): void {
    const { state, transitions, logs } = this.readings.read(call, response);
    this.states.take(call, state, transitions);
    this.forces.take(call, response);
    this.logs?.take(call, logs);
  }
}

/** All that explore concludes, folded from the recording's entries. The model's words play no part in it. */
export class Evidence {
  readonly calls: Calls;
  readonly losses: Losses;
  readonly app?: AppEvidence;

  constructor(
    readonly analysis: Analysis,
    machine: Machine | undefined,
    readonly mask: (text: string) => string,
  ) {
    this.app = machine && new AppEvidence(machine, mask);
    const isReading = (call: PlannedCall): boolean => !!machine?.readersServedBy(call, mask).length;
    this.calls = analysis.attach(new Calls(isReading, (call, response) => this.app?.take(call, response)));
    this.losses = analysis.attach(new Losses(analysis, this.calls));
  }

  /** The server's tools, as the recording has them. */
  get tools(): Tool[] {
    return (this.analysis.surface.lists.tools ?? []).filter(({ name }) => typeof name === "string") as Tool[];
  }

  get sightings(): Sightings[] {
    const { losses, app } = this;
    return [losses, app?.readings, app?.forces, app?.logs].flatMap((fold) => fold?.sightings ?? []);
  }
}
