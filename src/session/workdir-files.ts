import fs from "node:fs";
import path from "node:path";
import { codeOf, messageOf } from "../base/errors.ts";
import { formatSize } from "../base/wording.ts";
import type { JsonObject } from "../json/value.ts";
import { makeFolder } from "../recording/recording-file.ts";
import { type Answer, refusal } from "../wire/answer.ts";
import { ERROR_CODES } from "../wire/message.ts";

const MAX_FILE_BYTES = 32 * 2 ** 20;

class Refused extends Error {}

export function readTextFile(workdir: string, { path: wanted, line, limit }: JsonObject): Answer {
  return serve(() => {
    const file = confine(workdir, wanted);
    if (fs.statSync(file).size > MAX_FILE_BYTES) throw new Refused(`${wanted} is over ${formatSize(MAX_FILE_BYTES)}`);
    const lines = fs.readFileSync(file, "utf8").split(/(?<=\n)/);
    const first = typeof line === "number" ? Math.max(0, line - 1) : 0;
    return { content: lines.slice(first, typeof limit === "number" ? first + limit : undefined).join("") };
  });
}

export function writeTextFile(workdir: string, { path: wanted, content }: JsonObject): Answer {
  return serve(() => {
    if (typeof content !== "string") throw new Refused("content must be a string");
    const file = confine(workdir, wanted);
    makeFolder(path.dirname(file));
    fs.writeFileSync(file, content);
    return {};
  });
}

function serve(work: () => JsonObject): Answer {
  try {
    return { result: work() };
  } catch (error) {
    const failure = codeOf(error) === "ENOENT" ? ERROR_CODES.notFound : ERROR_CODES.internal;
    return refusal(error instanceof Refused ? ERROR_CODES.invalidParams : failure, messageOf(error));
  }
}

/** The real path of a plain file inside the workdir, which need not exist yet. No link leads out. */
function confine(workdir: string, wanted: unknown): string {
  if (typeof wanted !== "string") throw new Refused("path must be a string");
  const full = path.resolve(workdir, wanted);
  let existing = full;
  while (!fs.lstatSync(existing, { throwIfNoEntry: false })) existing = path.dirname(existing);
  // A dangling link throws here, so nothing is ever created through one.
  const real = path.join(fs.realpathSync(existing), path.relative(existing, full));
  const inside = path.relative(fs.realpathSync(workdir), real);
  if (inside.split(path.sep)[0] === ".." || path.isAbsolute(inside))
    throw new Refused(`${wanted} is outside the workdir`);
  // Opening a named pipe would block for ever.
  if (existing === full && !fs.statSync(real).isFile()) throw new Refused(`${wanted} is not a plain file`);
  return real;
}
