import type { Logger } from "pino";

export const LOG_LEVELS = ["silent", "error", "warn", "info", "debug", "trace"] as const;

/** wiredbg's own diagnostics. Unset unless `--log-level` asks, so that pino stays out of start-up. */
export let log: Logger | undefined;

export async function enableLog(level: string): Promise<void> {
  const { default: pino } = await import("pino");
  log = pino({ level, base: undefined }, pino.destination({ dest: 2, sync: true }));
}
