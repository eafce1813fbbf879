import fs from "node:fs";
import path from "node:path";
import which from "which";
import { codeOf, messageOf } from "../base/errors.ts";
import { nearest } from "../base/nearest.ts";
import type { JsonObject } from "../json/value.ts";

export interface Launch {
  command: string[];
  cwd: string;
  env: Record<string, string | undefined>;
}

const hasFolder = (program: string): boolean => path.basename(program) !== program;

/** The absolute path that a launch would run, if there is one. */
export function findProgram({ command: [program = ""], cwd, env }: Launch): string | undefined {
  const found = which.sync(hasFolder(program) ? path.resolve(cwd, program) : program, {
    path: env.PATH,
    nothrow: true,
  });
  return found ? path.resolve(found) : undefined;
}

/** The facts behind a failed spawn. ENOENT alone also stands for a missing folder or interpreter. */
export function describeSpawnError(error: unknown, launch: Launch): JsonObject {
  const [program = ""] = launch.command;
  // Node's own message repeats the program, where a secret would no longer be known by its place.
  const facts = { code: codeOf(error), message: messageOf(error).replace(` ${program}`, ""), command: program };
  if (facts.code !== "ENOENT") return facts;
  if (!fs.existsSync(launch.cwd)) return { ...facts, missing_cwd: launch.cwd };
  const found = findProgram(launch);
  if (found) return { ...facts, shebang: /^#!([^\n]*)/.exec(fs.readFileSync(found, "latin1"))?.[1] ?? "" };
  if (/\s-/.test(program)) return { ...facts, unsplit: true };
  const folders = hasFolder(program)
    ? [path.dirname(path.resolve(launch.cwd, program))]
    : (launch.env.PATH ?? "").split(path.delimiter);
  return { ...facts, searched: folders, near: nearest(path.basename(program), folders.flatMap(filesIn)) };
}

function filesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}
