import type { JsonObject } from "../../json/value.ts";

class Cancelled extends Error {}

/** Gets a promise that rejects when the work is cancelled. */
export type Perform = (cancelled: Promise<never>, work: Work) => Promise<JsonObject>;

/** A call, a request or a turn, which goes on whether or not anyone waits for it. */
export class Work {
  running = true;
  /** It has been told to stop, which a peer may be slow to do. */
  cancelled = false;
  outcome?: JsonObject;
  /** Why there is no outcome. */
  failure?: unknown;
  /** What a running turn has to show so far. Only turns have it. */
  soFar?: () => JsonObject;
  readonly settled: Promise<void>;
  private interrupt?: (reason: Cancelled) => void;

  constructor(
    readonly id: number,
    readonly title: string,
    perform: Perform,
  ) {
    const { promise: cancelled, reject } = Promise.withResolvers<never>();
    this.interrupt = reject;
    cancelled.catch(() => {});
    this.settled = perform(cancelled, this)
      .catch((error) => {
        if (error instanceof Cancelled) return { cancelled: true };
        this.failure = error;
        return undefined;
      })
      .then((outcome) => {
        this.outcome = outcome;
        this.running = false;
        // Whatever raced that promise, such as a whole response, would live as long as it does.
        this.interrupt = undefined;
      });
  }

  cancel(): void {
    this.cancelled = true;
    this.interrupt?.(new Cancelled());
  }
}
