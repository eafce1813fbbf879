import type { Command } from "commander";
import type { ReadOptions } from "../jobs/read-input.ts";
import { addFlags, type FlagName, OUTPUT, type Reworded } from "./flags.ts";

export interface ReadFlags extends ReadOptions {
  json?: boolean;
}

/** For commands that read one recording. */
export function addRecording(command: Command, more: FlagName[] = [], reworded?: Reworded): Command {
  command.argument("[file]", "a recording, or - for stdin (default: the newest)");
  return addFlags(command, ["searchIn", ...OUTPUT, ...more], reworded);
}
