import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { UsageError } from "../base/errors.ts";
import { didYouMean } from "../base/nearest.ts";
import { catalogue } from "./catalogue.ts";
import type { Target } from "./target.ts";

const CONFIG_NAME = "wiredbg.json";

function userConfigFile(): string {
  const { XDG_CONFIG_HOME, APPDATA } = process.env;
  const base = XDG_CONFIG_HOME || (process.platform === "win32" && APPDATA) || path.join(os.homedir(), ".config");
  return path.join(base, "wiredbg", CONFIG_NAME);
}

export async function targetsInFile(file: string): Promise<Target[]> {
  // Loaded on demand: the parser and zod would slow down every run that has no file.
  const { readConfigFile } = await import("./config-file.ts");
  return readConfigFile(file);
}

/** Where names are looked up, in order. The project comes last, so that a clone cannot take over `gemini`. */
function sources(configFile: string | undefined): (() => Promise<Target[]> | Target[])[] {
  const ifPresent = (file: string) => () => (fs.existsSync(file) ? targetsInFile(file) : []);
  return [
    () => (configFile === undefined ? [] : targetsInFile(configFile)),
    ifPresent(userConfigFile()),
    catalogue,
    ifPresent(CONFIG_NAME),
  ];
}

/** The targets of `names`, each once. A file is read only if a name is still open, and then only once. */
export async function findTargets(names: string[], configFile: string | undefined): Promise<Target[]> {
  const known = new Map<string, Target>();
  for (const load of sources(configFile)) {
    if (names.every((name) => known.has(name))) break;
    for (const target of await load()) if (!known.has(target.id)) known.set(target.id, target);
  }
  return [...new Set(names)].map((name) => {
    const target = known.get(name);
    if (target) return target;
    throw new UsageError(
      `Unknown target "${name}".${didYouMean(name, known.keys())} \`wiredbg list\` shows the names; a command goes after \`--\`.`,
    );
  });
}

export interface Registered {
  targets: Target[];
  /** Entries that lose their name to an earlier source. */
  hidden: Target[];
  /** Files that cannot be read. One that the user named is an error instead. */
  problems: string[];
}

export async function allTargets(configFile?: string): Promise<Registered> {
  const targets = new Map<string, Target>();
  const hidden: Target[] = [];
  const problems: string[] = [];
  for (const [index, load] of sources(configFile).entries()) {
    try {
      for (const target of await load()) {
        if (targets.has(target.id)) hidden.push(target);
        else targets.set(target.id, target);
      }
    } catch (error) {
      if (index === 0 || !(error instanceof UsageError)) throw error;
      problems.push(error.message);
    }
  }
  return { targets: [...targets.values()], hidden, problems };
}
