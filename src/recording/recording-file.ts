import fs from "node:fs";
import path from "node:path";
import { codeOf, messageOf, UsageError } from "../base/errors.ts";

const OWNER_ONLY = 0o600;

export interface RecordingFile {
  path: string;
  fd: number;
  /** Where the file that stood at `path` went. */
  movedTo?: string;
}

export function describeWriteError(file: string, error: unknown): string {
  const full = codeOf(error) === "ENOSPC" || codeOf(error) === "EDQUOT";
  return `Cannot write ${file}: ${full ? "the disk is full. Free some space, or pick another place with --out." : messageOf(error)}`;
}

/** Runs `write`, and turns its failure into a usage error that names `file`. */
export function writing<T>(file: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw new UsageError(describeWriteError(file, error));
  }
}

export function safeFileName(name: string): string {
  return name.replace(/[^\w.-]/g, "_").slice(0, 100);
}

/** Opens `file` if given, and otherwise a new `<stem>-<time>.jsonl` in `folder`. */
export function createRecordingFile(folder: string, stem: string, file?: string): RecordingFile {
  if (file === "-") throw new UsageError("--file needs a path. --verbose shows the recording as it is written.");
  return writing(file ?? folder, () => {
    if (file !== undefined) {
      makeFolder(path.dirname(file));
      const movedTo = moveAside(file);
      const fd = fs.openSync(file, "a", OWNER_ONLY);
      if (fs.fstatSync(fd).isFile()) fs.fchmodSync(fd, OWNER_ONLY);
      return { path: file, fd, movedTo };
    }
    createOutputFolder(folder);
    return claimName(path.join(folder, `${safeFileName(stem)}-${stamp(new Date())}`), ".jsonl");
  });
}

export function createOutputFolder(folder: string): void {
  if (makeFolder(folder)) fs.writeFileSync(path.join(folder, ".gitignore"), "*\n");
}

/** As `mkdir -p`; true if the folder is new. Node's own `recursive` never returns for a path such as /proc/x. */
export function makeFolder(folder: string): boolean {
  const parent = path.dirname(folder);
  if (parent !== folder && !fs.existsSync(parent)) makeFolder(parent);
  try {
    fs.mkdirSync(folder);
    return true;
  } catch (error) {
    if (fs.existsSync(folder) && fs.statSync(folder).isDirectory()) return false;
    throw error;
  }
}

/** Renames a file after the time of its last change. Devices, pipes and empty files have nothing to lose. */
export function moveAside(file: string): string | undefined {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size === 0) return undefined;
  const real = fs.realpathSync(file);
  const { dir, name, ext } = path.parse(real);
  const aside = claimName(path.join(dir, `${name}-${stamp(stats.mtime)}`), ext);
  fs.closeSync(aside.fd);
  fs.renameSync(real, aside.path);
  return aside.path;
}

/** Exclusive creation, so that runs in the same second never share a file. */
function claimName(stem: string, extension: string): RecordingFile {
  for (let attempt = 1; ; attempt++) {
    const file = `${stem}${attempt > 1 ? `-${attempt}` : ""}${extension}`;
    try {
      return { path: file, fd: fs.openSync(file, "wx", OWNER_ONLY) };
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
  }
}

function stamp(date: Date): string {
  return date.toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
}
