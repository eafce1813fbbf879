import path from "node:path";
import { split } from "shlex";
import { messageOf, UsageError } from "../base/errors.ts";
import { clip } from "../base/wording.ts";
import { safeFileName } from "../recording/recording-file.ts";
import { findTargets, targetsInFile } from "./registry.ts";
import { targetAt, withHeaders } from "./remote.ts";
import type { Target } from "./target.ts";

/** The ways in which a user can say what to talk to. */
export interface TargetChoice {
  /** A registered target, and nothing else: `serve` relies on that. */
  name?: string;
  nameOrUrl?: string;
  exec?: string;
  /** What followed `--`. */
  argv?: string[];
  url?: string;
  /** Each as `Name: value`. */
  header?: string[];
  config?: string;
}

export async function resolveTarget(choice: TargetChoice): Promise<Target> {
  return withHeaders(await chooseTarget(choice), choice.header);
}

async function chooseTarget({ name, nameOrUrl, exec, argv, url, config }: TargetChoice): Promise<Target> {
  const given = [name, nameOrUrl, exec, argv, url].filter((way) => way !== undefined).length;
  if (given === 0 && config !== undefined) return onlyTargetIn(config);
  if (given !== 1) {
    const ways = 'a name from `wiredbg list`, --exec "cmd args", --url URL, or -- cmd args';
    throw new UsageError(given === 0 ? `Say what to talk to: ${ways}.` : `Give only one of: ${ways}.`);
  }
  if (url !== undefined) return targetAt(url);
  if (nameOrUrl !== undefined && /^https?:\/\//i.test(nameOrUrl)) return targetAt(nameOrUrl);
  const registered = name ?? nameOrUrl;
  if (registered !== undefined) return (await findTargets([registered], config))[0] as Target;
  const command = argv ?? splitWords(exec ?? "");
  if (!command[0]) throw new UsageError("The command is empty.");
  const variable = /^(\w+)=/.exec(command[0])?.[1];
  if (variable) throw new UsageError(`No shell runs the command, so it cannot set ${variable}. Use --env for that.`);
  // If a whole command line was given as one word, its arguments must not end up in a file's name.
  const id = `custom-${safeFileName(path.basename(command[0].replace(/\s+(?:-|\S+=|\w+:\/\/).*/s, "")))}`;
  return { id, source: "command line", command, env: {}, cwd: process.cwd() };
}

async function onlyTargetIn(config: string): Promise<Target> {
  const targets = await targetsInFile(config);
  if (targets.length === 1) return targets[0] as Target;
  const names = clip(targets.map(({ id }) => id).join(", "), 400);
  throw new UsageError(names ? `Name one of the targets in ${config}: ${names}.` : `${config} has no enabled target.`);
}

function splitWords(line: string): string[] {
  try {
    return split(line);
  } catch (error) {
    throw new UsageError(`--exec cannot be split into words: ${messageOf(error)}`);
  }
}
