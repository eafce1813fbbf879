import fs from "node:fs";
import path from "node:path";
import { makeFolder, moveAside, writing } from "./recording-file.ts";

/** Refuses now, rather than after a long run, a path at which no file can be written. */
export function checkWritable(file: string): void {
  writing(file, () => {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    if (file === "" || file === "-" || stats?.isDirectory()) throw new Error("give the path of a file");
    makeFolder(path.dirname(file));
    fs.accessSync(stats && !stats.isFile() ? file : path.dirname(file), fs.constants.W_OK);
  });
}

/** Writes a result, whole or in pieces, and keeps the file that was there under another name. */
export function writeAside(
  file: string,
  content: string | Iterable<string | Buffer>,
  note?: (text: string) => void,
): void {
  writing(file, () => {
    makeFolder(path.dirname(file));
    const movedTo = moveAside(file);
    if (movedTo) note?.(`${file} existed, and is now ${movedTo}`);
    const fd = fs.openSync(file, "w", 0o600);
    try {
      for (const piece of typeof content === "string" ? [content] : content) fs.writeFileSync(fd, piece);
    } finally {
      fs.closeSync(fd);
    }
  });
}
