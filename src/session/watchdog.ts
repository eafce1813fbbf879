export const REQUEST_LIMIT_MS = 30_000;
export const DOWNLOAD_LIMIT_MS = 5 * 60_000;
const SILENCE_LIMIT_MS = 5 * 60_000;

const SILENCE_CHECK_MS = 1000;

export type LimitKind = "run" | "request" | "silence";

/** A run's time limits. `--timeout` stands in for all the others. */
export class Watchdog {
  private deadline = Number.POSITIVE_INFINITY;
  private timer?: NodeJS.Timeout;
  private lastHeard = performance.now();

  constructor(
    private readonly timeout: number | undefined,
    private readonly expire: (limit: LimitKind, ms: number) => void,
  ) {
    if (timeout !== undefined) this.setDeadline(performance.now() + timeout);
  }

  get remainingMs(): number {
    return this.deadline - performance.now();
  }

  heard(): void {
    this.lastHeard = performance.now();
  }

  extend(ms: number): void {
    if (this.timeout !== undefined) this.setDeadline(this.deadline + ms);
  }

  disarm(): void {
    clearTimeout(this.timer);
  }

  /** Starts a limit for one step, and returns what lifts it. */
  limitStep(ms: number): () => void {
    const timer = this.timeout === undefined ? setTimeout(this.expire, ms, "request", ms) : undefined;
    return () => clearTimeout(timer);
  }

  /** The same for silence, which does not count while the peer is `waitingOnUs`. */
  limitSilence(waitingOnUs: () => boolean): () => void {
    if (this.timeout !== undefined) return () => {};
    this.heard();
    const timer = setInterval(() => {
      if (waitingOnUs()) this.heard();
      else if (performance.now() - this.lastHeard >= SILENCE_LIMIT_MS) this.expire("silence", SILENCE_LIMIT_MS);
    }, SILENCE_CHECK_MS);
    return () => clearInterval(timer);
  }

  private setDeadline(deadline: number): void {
    this.disarm();
    this.deadline = deadline;
    this.timer = setTimeout(this.expire, Math.min(this.remainingMs, 2 ** 31 - 1), "run", this.timeout ?? 0);
  }
}
