import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { findProgram, type Launch } from "../wire/spawn-error.ts";

// After any other flag, the next word may be its value and not the package.
const PLAIN_NPX_FLAG = /^(?:-y|-q|-p|--(?:yes|quiet|package|offline|prefer-\w+|no-[\w-]+)|--(?!package)[\w-]+=.*)$/;
const PACKAGE_SPEC = /^(?:--package=)?((?:@[\w.-]+\/)?\w[\w.-]*)(?:@.*)?$/;

/** A launcher that downloads what it runs, and how many words it takes up. */
function launcherOf([program = "", verb = ""]: string[]): { name: "npx" | "uvx"; words: number } | undefined {
  const { name } = path.parse(program);
  if (name === "npm" && ["exec", "x"].includes(verb)) return { name: "npx", words: 2 };
  return name === "npx" || name === "uvx" ? { name, words: 1 } : undefined;
}

/** The registry package, without its version, that an npx command plainly runs. A folder or a URL is none. */
function npxPackage(command: string[]): string | undefined {
  const launcher = launcherOf(command);
  if (launcher?.name !== "npx") return undefined;
  const spec = command.slice(launcher.words).find((word) => !PLAIN_NPX_FLAG.test(word));
  return PACKAGE_SPEC.exec(spec ?? "")?.[1];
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
  const launcher = launcherOf(command);
  return launcher ? command.toSpliced(launcher.words, 0, "--offline") : command;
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
