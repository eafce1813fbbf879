import type { Bug } from "../bugs.ts";
import type { PetEvent } from "./events.ts";
import { BEHAVIOURS, type State } from "./states.ts";

const HISTORY_KEPT = 50;
const LOGS_KEPT = 200;

/** An event that the cat's state has no use for. */
export class Refusal extends Error {}

function append<T>(list: T[], item: T, kept: number): void {
  if (list.push(item) > kept) list.shift();
}

/** A cat that roams the desk, and sits still while a Pomodoro runs. */
export class Pet {
  readonly history: { at: string; from: State; to: State; cause: string }[] = [];
  readonly logs: { id: number; at: string; level: "info" | "warn" | "error"; message: string }[] = [];
  private state: State = "idle";
  private remainingSeconds = BEHAVIOURS.idle.seconds;
  private completedPomodoros = 0;
  private logged = 0;
  private readonly bugs: Set<Bug>;

  constructor(bugs: Set<Bug>) {
    this.bugs = bugs;
    this.log("info", "The cat is on the desk");
  }

  snapshot() {
    const { state, remainingSeconds, completedPomodoros } = this;
    const untimed = this.bugs.has("bad-result") ? "never" : null;
    const remaining = remainingSeconds === undefined ? untimed : Math.ceil(remainingSeconds);
    return { state, remainingSeconds: remaining, completedPomodoros };
  }

  transitions(): { event: string; to: State }[] {
    const { next, on } = BEHAVIOURS[this.state];
    const byEvent = Object.entries(on).map(([event, to]) => ({ event, to }));
    return next ? [{ event: "clock", to: next }, ...byEvent] : byEvent;
  }

  /** Lets time pass. A state's time is never carried into the next, so each is seen. */
  tick(seconds: number, cause = "clock"): void {
    const { next } = BEHAVIOURS[this.state];
    if (!next || this.remainingSeconds === undefined) return;
    this.remainingSeconds -= seconds;
    if (this.remainingSeconds > 0) return;
    if (this.state === "focusing") this.completedPomodoros++;
    this.enter(next, cause);
  }

  handle({ eventName, payload }: PetEvent): void {
    if (eventName === "cat.forceTransition") {
      const misled = payload.state === "focusing" && this.bugs.has("wrong-state");
      this.enter(misled ? "idle" : payload.state, eventName);
    } else if (eventName === "pomodoro.tick") {
      this.tick(payload.dtSeconds, eventName);
    } else {
      const to = BEHAVIOURS[this.state].on[eventName];
      if (!to) throw new Refusal(`${eventName} does not apply while the cat is ${this.state}`);
      this.enter(to, eventName);
      if (eventName === "pomodoro.start") this.remainingSeconds = payload.minutes * 60;
    }
  }

  log(level: "info" | "warn" | "error", message: string): void {
    append(this.logs, { id: ++this.logged, at: new Date().toISOString(), level, message }, LOGS_KEPT);
  }

  private enter(to: State, cause: string): void {
    append(this.history, { at: new Date().toISOString(), from: this.state, to, cause }, HISTORY_KEPT);
    this.log("info", `${this.state} -> ${to} (${cause})`);
    this.state = to;
    this.remainingSeconds = BEHAVIOURS[to].seconds;
    if (to === "sleeping" && this.bugs.has("log-error")) this.log("error", "The sprite sheet has no row for sleeping");
  }
}
