import fs from "node:fs";
import path from "node:path";
import { UsageError } from "../base/errors.ts";
import { didYouMean } from "../base/nearest.ts";
import { readUserBytes } from "../json/user-text.ts";
import type { FileTarget } from "./file-target.ts";
import { type Lookup, refuseLoop } from "./record-loop.ts";
import { readTargets, type Search, sourcesOf } from "./sources.ts";
import type { Target } from "./target.ts";

export class UnknownTarget extends UsageError {}

/** The targets that a file would have its host run. */
export async function targetsInFile(file: string): Promise<Target[]> {
  return withoutLoops((await readTargets(file)).filter(({ disabled }) => !disabled));
}

/** The targets of `names`, each once. A file is read only if a name is still open, and then only once. */
export async function findTargets(names: string[], config: string | undefined): Promise<Target[]> {
  return names.length === 0 ? [] : withoutLoops(await lookUp(names, { config, hosts: true }));
}

async function lookUp(names: string[], search: Search): Promise<Target[]> {
  const known = new Map<string, Target>();
  let unread = "";
  for await (const { targets, broken } of sourcesOf(search)) {
    for (const target of targets) if (!known.has(target.id)) known.set(target.id, target);
    const open = names.filter((name) => !known.has(name));
    if (open.length === 0) break;
    if (!broken) continue;
    // Going on could run another file's entry in place of the one that the user means.
    const meant = open.find((name) => seemsToDefine(broken.file, name));
    if (meant)
      throw new UsageError(`${broken.problem}\nThat file seems to define "${meant}", so no later one is used.`);
    unread += `\nNot searched: ${broken.problem}`;
  }
  return [...new Set(names)].map((name) => {
    const target = known.get(name);
    if (target) return target;
    throw new UnknownTarget(
      `Unknown target "${name}".${didYouMean(name, known.keys())} \`wiredbg list\` shows the names; a command goes after \`--\`.${unread}`,
    );
  });
}

/** Whether a file that cannot be parsed has `name` where a JSON or TOML key would stand. */
function seemsToDefine(file: string, name: string): boolean {
  let text: string;
  try {
    // Without its zero bytes, a name in UTF-16 is found too.
    text = fs.statSync(file).isFile() ? readUserBytes(file).toString().replaceAll("\0", "") : "";
  } catch {
    return false;
  }
  const word = RegExp.escape(name);
  return new RegExp(`(?<![\\w-])${word}["']?\\s*[:={]|servers\\.["']?${word}(?![\\w-])`).test(text);
}

function withoutLoops<T extends Target>(targets: T[]): Promise<T[]> {
  // Many entries look names up in the same files.
  const searches = new Map<string, Promise<Map<string, Target> | undefined>>();
  const find = async ({ name, config, folder }: Lookup): Promise<Target | undefined> => {
    const key = JSON.stringify([config, path.resolve(folder)]);
    // A name that leads nowhere is no loop, and `record` will say what is wrong with it.
    const search =
      searches.get(key) ??
      collect({ config, folder, hosts: true }).then(
        ({ byId }) => byId,
        () => undefined,
      );
    searches.set(key, search);
    return (await search)?.get(name);
  };
  return Promise.all(targets.map((target) => refuseLoop(target, find)));
}

export interface Registered {
  targets: FileTarget[];
  /** Entries that lose their name to an earlier source. */
  hidden: FileTarget[];
  /** Files that cannot be read. One that the user named is an error instead. */
  problems: string[];
}

/** Hosts' files are left out unless asked for, since their entries run only by name. */
export async function allTargets(search: Search = { hosts: false }): Promise<Registered> {
  const { byId, ...rest } = await collect(search);
  return { targets: await withoutLoops([...byId.values()]), ...rest };
}

async function collect(search: Search): Promise<Omit<Registered, "targets"> & { byId: Map<string, FileTarget> }> {
  const byId = new Map<string, FileTarget>();
  const hidden: FileTarget[] = [];
  const problems: string[] = [];
  for await (const { targets, broken } of sourcesOf(search)) {
    if (broken) problems.push(broken.problem);
    for (const target of targets) {
      if (byId.has(target.id)) hidden.push(target);
      else byId.set(target.id, target);
    }
  }
  return { byId, hidden, problems };
}
