import { setTimeout as delay } from "node:timers/promises";
import type { AppEvidence } from "./evidence/evidence.ts";
import { FORCE_TRIES } from "./evidence/forces.ts";
import type { State } from "./evidence/states.ts";
import type { Harness } from "./harness.ts";
import type { PlannedCall } from "./machine.ts";

const SURVEY_TRIES = 5;
/** The wait after a force's first miss, for an app that answers first and moves later. It grows with each miss. */
const SETTLE_MS = 250;

/** Visits every state, lists its transitions, and tries the machine file's events in it. */
export class StatePass {
  /** The calls that were seen to lead into a state: the way in where a force does not work. */
  private readonly ways = new Map<State, Map<State, PlannedCall>>();

  constructor(
    private readonly harness: Harness,
    private readonly app: AppEvidence,
  ) {}

  /** States that the model reached are forced too: it may have come another way, past a force that is broken. */
  async run(onVisit: (state: State) => void): Promise<void> {
    const visited = new Set<State>();
    // Each visit may name new states, or open a way into one that was shut.
    for (let before = -1; visited.size > before;) {
      before = visited.size;
      for (const state of this.app.states.known.values()) {
        if (visited.has(state)) continue;
        onVisit(state);
        if (!(await this.reach(state))) continue;
        visited.add(state);
        await this.visit(state);
      }
    }
  }

  private async visit(state: State): Promise<void> {
    const { harness, app } = this;
    for (let tries = 0; app.machine.readers.transitions && !state.transitions && tries < SURVEY_TRIES; tries++) {
      if (tries === 0 || (await this.reach(state))) await harness.survey();
    }
    for (const event of app.machine.events) {
      if (!(await this.reach(state))) return;
      const { state: after } = await harness.act(event, "harness");
      if (after && after !== state) this.ways.getOrInsert(after, new Map()).set(state, event);
    }
  }

  /** By a force, or else by way of another state: an app may allow a force only along a transition. */
  private async reach(state: State, tried = new Set<State>()): Promise<boolean> {
    tried.add(state);
    if (await this.force(state)) return true;
    for (const from of this.app.states.known.values()) {
      const event = this.ways.get(state)?.get(from);
      const listed = from.transitions?.some(({ to }) => to === state.name);
      if (tried.has(from) || !(event || listed) || !(await this.reach(from, tried))) continue;
      if (event ? (await this.harness.act(event, "harness")).state === state : await this.force(state)) return true;
    }
    return false;
  }

  private async force(state: State): Promise<boolean> {
    const { harness, app } = this;
    const call = app.machine.forcing(state.source);
    if (!call) return (await harness.look()) === state;
    for (let tries = 0; tries < FORCE_TRIES; tries++) {
      if (tries > 0) await harness.caller.run.guard(delay(SETTLE_MS * tries ** 2), () => {});
      const index = harness.evidence.calls.list.length;
      const { state: after } = await harness.act(call, "harness");
      const made = harness.evidence.calls.list[index];
      const landing = made && app.forces.landings.get(made);
      if (after === state || landing?.landed === state) return true;
      // Only a miss that a later reading showed may be a matter of time.
      if (!landing || landing.reported || app.forces.isBroken(state)) break;
    }
    return false;
  }
}
