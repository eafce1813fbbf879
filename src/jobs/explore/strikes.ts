import type { Actor } from "./evidence/calls.ts";
import type { PlannedCall } from "./machine.ts";

const LIVES = 3;

/** Who makes a call, and in which state. A `reading` is one of the harness's looks at the app. */
export interface Occasion {
  by: Actor | "reading";
  state?: string;
}

interface Tally {
  lostIn: Set<string | undefined>;
  /** Losses since the last answer. */
  streak: number;
  answered: boolean;
}

/** Keeps a call that crashes or hangs the server from being made for ever, at the price of a time limit each. */
export class Strikes {
  total = 0;
  private readonly tallies = new Map<string, Tally>();

  bars(call: PlannedCall, { by, state }: Occasion): boolean {
    const { lostIn, streak, answered } = this.tallyOf(call, by);
    // A reading follows every call, so it is often the one to meet a crash that another call caused.
    if (by === "reading") return streak >= LIVES;
    return lostIn.has(state) || (!answered && streak >= LIVES);
  }

  answered(call: PlannedCall, { by }: Occasion): void {
    Object.assign(this.tallyOf(call, by), { streak: 0, answered: true });
  }

  lost(call: PlannedCall, { by, state }: Occasion): void {
    const tally = this.tallyOf(call, by);
    tally.lostIn.add(state);
    tally.streak++;
    this.total++;
  }

  /** The model's losses are its own, so that it cannot shut the harness out of a call. */
  private tallyOf({ tool, args }: PlannedCall, by: Occasion["by"]): Tally {
    const key = `${by} ${tool} ${args}`;
    return this.tallies.getOrInsert(key, { lostIn: new Set(), streak: 0, answered: false });
  }
}
