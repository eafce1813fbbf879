import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Watchdog } from "../../src/session/watchdog.ts";

const MINUTE = 60_000;
let expire = vi.fn();

beforeEach(() => {
  vi.useFakeTimers();
  expire = vi.fn();
});
afterEach(() => vi.useRealTimers());

test("a turn ends after five minutes of silence, not counting time in which the peer waits on us", () => {
  const watchdog = new Watchdog(undefined, expire);
  let waitsOnUs = false;
  watchdog.limitSilence(() => waitsOnUs);
  vi.advanceTimersByTime(4 * MINUTE);
  watchdog.heard();
  vi.advanceTimersByTime(4 * MINUTE);
  waitsOnUs = true;
  vi.advanceTimersByTime(60 * MINUTE);
  waitsOnUs = false;
  vi.advanceTimersByTime(4 * MINUTE);
  expect(expire).not.toHaveBeenCalled();
  vi.advanceTimersByTime(MINUTE);
  expect(expire).toHaveBeenCalledWith("silence", 5 * MINUTE);
});

test("a step's limit holds until it is lifted", () => {
  const watchdog = new Watchdog(undefined, expire);
  watchdog.limitStep(1000)();
  watchdog.limitStep(2000);
  vi.advanceTimersByTime(MINUTE);
  expect(expire.mock.calls).toEqual([["request", 2000]]);
});

test("--timeout stands in for the other limits", () => {
  const watchdog = new Watchdog(10 * MINUTE, expire);
  watchdog.limitStep(1000);
  watchdog.limitSilence(() => false);
  vi.advanceTimersByTime(20 * MINUTE);
  expect(expire.mock.calls).toEqual([["run", 10 * MINUTE]]);
});
