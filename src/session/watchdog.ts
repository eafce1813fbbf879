export const REQUEST_LIMIT_MS = 30_000;
export const DOWNLOAD_LIMIT_MS = 5 * 60_000;
export const SILENCE_LIMIT_MS = 5 * 60_000;

const SILENCE_CHECK_MS = 1000;

export type LimitKind = "run" | "request" | "silence";

interface Wait {
  waitingOnUs(): boolean;
  limitMs(): number;
}

/**
 * Calls `work` after `ms`, once what is waiting in the pipes has been read: after Ctrl-Z or a sleep of the machine,
 * timers are due before the answer that came meanwhile is seen. Returns what cancels it.
 */
function afterReading(ms: number, work: () => void): () => void {
  let immediate: NodeJS.Immediate | undefined;
  const timer = setTimeout(() => {
    immediate = setImmediate(work);
  }, ms);
  return () => {
    clearTimeout(timer);
    clearImmediate(immediate);
  };
}

/** A run's time limits. `--timeout` stands in for all the others. */
export class Watchdog {
  private deadline = Number.POSITIVE_INFINITY;
  private cancelDeadline?: () => void;
  private lastHeard = performance.now();
  private readonly waits = new Set<Wait>();
  /** One for all waits, since a flow has thousands a second. */
  private cancelSilenceCheck?: () => void;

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
    this.cancelDeadline?.();
    this.cancelSilenceCheck?.();
    this.cancelSilenceCheck = undefined;
  }

  /** Starts a limit for one step, and returns what lifts it. */
  limitStep(ms: number): () => void {
    return this.timeout === undefined ? afterReading(ms, () => this.expire("request", ms)) : () => {};
  }

  /** The same for silence, which does not count while the peer is `waitingOnUs`. */
  limitSilence(waitingOnUs: () => boolean, limitMs = () => SILENCE_LIMIT_MS): () => void {
    if (this.timeout !== undefined) return () => {};
    this.heard();
    const wait = { waitingOnUs, limitMs };
    this.waits.add(wait);
    if (!this.cancelSilenceCheck) this.checkSilenceSoon();
    return () => this.waits.delete(wait);
  }

  private checkSilenceSoon(): void {
    this.cancelSilenceCheck = afterReading(SILENCE_CHECK_MS, () => this.checkSilence());
  }

  private checkSilence(): void {
    if (this.waits.size === 0) this.disarm();
    else this.checkSilenceSoon();
    for (const { waitingOnUs, limitMs } of this.waits) {
      if (waitingOnUs()) this.heard();
      else if (performance.now() - this.lastHeard >= limitMs()) this.expire("silence", limitMs());
    }
  }

  private setDeadline(deadline: number): void {
    this.disarm();
    this.deadline = deadline;
    const ms = Math.min(this.remainingMs, 2 ** 31 - 1);
    this.cancelDeadline = afterReading(ms, () => this.expire("run", this.timeout ?? 0));
  }
}
