import type { Command } from "commander";

/** What a command's action gets from the process, beside its flags. */
export interface Invocation {
  /** What followed `--`. */
  argv?: string[];
  /** A failure is to be printed as JSON. */
  json?: boolean;
  /** Aborts on Ctrl-C. */
  signal: AbortSignal;
}

export interface CommandSpec {
  name: string;
  /** Fits on one line of `wiredbg --help`. */
  summary: string;
  /** Its page in docs/. */
  page: string;
  examples: string[];
  /** Adds its arguments, flags and action. Called only for the command that is run. */
  define(command: Command, invocation: Invocation): void;
}
