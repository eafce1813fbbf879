import { crc32 } from "node:zlib";
import { UsageError } from "../../base/errors.ts";
import type { Target } from "../../targets/target.ts";
import { descendsFrom } from "../../wire/process-tree.ts";

/**
 * Returns the tag that tells a `record` further down which command is being recorded above it. One that finds
 * its own has been started by the command that it is about to start, and would go on doing so.
 */
export function refuseLoop(target: Target, cwd: string): string {
  // The arguments themselves may be secret.
  const tag = crc32(JSON.stringify([target.command, cwd]))
    .toString(36)
    .toUpperCase();
  if (descendsFrom(tag)) {
    throw new UsageError(
      `${target.id} (${target.source}) leads back to itself through \`wiredbg record\`. Put the peer's own command after \`record --\`.`,
    );
  }
  return tag;
}
