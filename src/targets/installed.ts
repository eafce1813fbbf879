import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { findProgram, type Launch } from "../wire/spawn-error.ts";

const launcherOf = ([program = ""]: string[]): string => path.parse(program).name;

/** The package, without its version, that an npx command runs. */
function npxPackage(command: string[]): string | undefined {
  if (launcherOf(command) !== "npx") return undefined;
  const words = command.slice(1).map((word) => word.replace(/^--package=/, ""));
  return words.find((word) => !word.startsWith("-"))?.replace(/(?<=.)@.*/, "");
}

/** The package that npx would have to download first, if any. */
export function missingNpxPackage(launch: Launch): string | undefined {
  const name = npxPackage(launch.command);
  if (name === undefined) return undefined;
  const present = moduleFolders(launch).some((folder) =>
    [name, path.join(".bin", name)].some((file) => fs.existsSync(path.join(folder, file))),
  );
  return present ? undefined : name;
}

export function isInstalled(launch: Launch): boolean {
  return launch.command.length > 0 && findProgram(launch) !== undefined && missingNpxPackage(launch) === undefined;
}

/** The same command, barred from fetching a package or a newer version of one. */
export function withoutDownloads(command: string[]): string[] {
  return ["npx", "uvx"].includes(launcherOf(command)) ? command.toSpliced(1, 0, "--offline") : command;
}

/** Where npx looks: the project and its parents, the global folder, and its own cache. */
function moduleFolders(launch: Launch): string[] {
  const { env } = launch;
  const windows = process.platform === "win32";
  const roots: string[] = [];
  for (let folder = launch.cwd; !roots.includes(folder); folder = path.dirname(folder)) roots.push(folder);
  // Wherever npm's global folder is, its programs are on the PATH.
  for (const folder of (env.PATH ?? "").split(path.delimiter))
    roots.push(windows ? folder : path.join(folder, "../lib"));
  const defaultCache = windows
    ? path.join(env.LOCALAPPDATA ?? "", "npm-cache")
    : path.join(env.HOME ?? os.homedir(), ".npm");
  const cache = path.join(env.npm_config_cache ?? env.NPM_CONFIG_CACHE ?? defaultCache, "_npx");
  if (fs.existsSync(cache)) roots.push(...fs.readdirSync(cache).map((install) => path.join(cache, install)));
  return roots.map((root) => path.join(root, "node_modules"));
}
