import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import { messageOf, UsageError } from "../base/errors.ts";
import { formatSize } from "../base/wording.ts";

const MAX_FILE_BYTES = 128 * 2 ** 20;
const CHUNK_BYTES = 2 ** 20;

/** The text of a UTF-8 file, without its BOM. */
export function readUserText(path: string): string {
  const bytes = readUserBytes(path);
  if (isUtf8(bytes)) return new TextDecoder().decode(bytes);
  throw new UsageError(
    `Cannot read ${path}: it is not UTF-8. Windows PowerShell's > writes UTF-16; save it again as UTF-8.`,
  );
}

/** It may be a pipe or a device, whose size only reading tells. */
export function readUserBytes(path: string): Buffer {
  let fd: number | undefined;
  try {
    fd = fs.openSync(path, "r");
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const chunks: Buffer[] = [];
    for (let size = 0; size <= MAX_FILE_BYTES;) {
      const count = fs.readSync(fd, chunk);
      if (count === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(chunk.subarray(0, count)));
      size += count;
    }
    throw new Error(`it is larger than the limit of ${formatSize(MAX_FILE_BYTES)}`);
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}`);
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}
