import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { messageOf, UsageError } from "../base/errors.ts";

const TEMPORARY_PREFIX = "wiredbg-";
const TEMPORARY_NAME = /^(?:wiredbg|kandev-acpdbg)-/;

export interface Workdir {
  path: string;
  temporary: boolean;
}

export function checkWorkdir(folder: string): Workdir {
  if (!fs.existsSync(folder) || !fs.statSync(folder).isDirectory()) {
    throw new UsageError(`The workdir ${folder} is not a folder.`);
  }
  return { path: path.resolve(folder), temporary: false };
}

export function createWorkdir(): Workdir {
  try {
    return { path: fs.mkdtempSync(path.join(fs.realpathSync(os.tmpdir()), TEMPORARY_PREFIX)), temporary: true };
  } catch (error) {
    throw new UsageError(`Cannot make a temporary workdir, so give one with --workdir: ${messageOf(error)}`);
  }
}

/** An earlier run's workdir, made again if it was a temporary one. */
export function restoreWorkdir({ path: folder, temporary }: Workdir): Workdir {
  // The path comes from a file, which must not be able to make folders just anywhere.
  const ours = temporary && TEMPORARY_NAME.test(path.basename(folder)) && fs.existsSync(path.dirname(folder));
  if (ours && !fs.existsSync(folder)) fs.mkdirSync(folder, { mode: 0o700 });
  if (!fs.existsSync(folder))
    throw new UsageError(`The session's folder, ${folder}, is gone. Give another with --workdir.`);
  return { ...checkWorkdir(folder), temporary: ours };
}

/** Removes a temporary workdir if it is empty, and says whether the peer left files in it. */
export function leaveWorkdir({ path: folder, temporary }: Workdir): { kept: boolean } {
  if (!temporary) return { kept: false };
  try {
    fs.rmdirSync(folder);
  } catch {
    // Not empty, or gone already.
  }
  return { kept: fs.existsSync(folder) };
}
