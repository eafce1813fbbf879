import { UsageError } from "../base/errors.ts";
import { quote } from "../base/wording.ts";
import type { Remote } from "../mcp/http/transport.ts";
import { safeFileName } from "../recording/recording-file.ts";
import { HEADER_NAME, HEADER_VALUE, httpUrl } from "../wire/http/headers.ts";
import type { Target } from "./target.ts";

// These errors quote neither a URL nor a header's value: in a malformed one, a secret cannot be told by its place.

/** The target for `--url`. */
export function targetAt(url: string): Target {
  const parsed = httpUrl(url);
  if (!parsed) throw new UsageError("Give a whole http:// or https:// URL, as http://localhost:3000/mcp.");
  const remote: Remote = { transport: "http", url: parsed.href, headers: {} };
  return {
    id: `custom-${safeFileName(parsed.host)}`,
    protocol: "mcp",
    source: "command line",
    command: [],
    env: {},
    remote,
  };
}

/** Adds each `Name: value` of `--header`, in place of a header of that name. */
export function withHeaders(target: Target, lines: string[] = []): Target {
  if (lines.length === 0 || target.problem) return target;
  if (!target.remote) throw new UsageError(`--header is for a server at a URL, and ${target.id} is a command.`);
  const given = lines.map((line) => {
    const [, name = "", value = ""] = /^([^:]*):(.*)$/s.exec(line) ?? [];
    if (!HEADER_NAME.test(name.trim())) throw new UsageError('Write --header as "Name: value", in quotes.');
    return [name.trim(), value.trim()];
  });
  const remote = { ...target.remote, headers: { ...target.remote.headers, ...Object.fromEntries(given) } };
  checkRemote(target.id, remote);
  return { ...target, remote };
}

/** Refuses what HTTP could not carry. */
export function checkRemote(id: string, { url, headers }: Remote): void {
  if (!httpUrl(url)) throw new UsageError(`The url of ${id} is not an http:// or https:// URL.`);
  for (const [name, value] of Object.entries(headers)) {
    if (!HEADER_NAME.test(name)) throw new UsageError(`A header of ${id} has a name that HTTP does not allow.`);
    if (!HEADER_VALUE.test(value)) {
      throw new UsageError(`The header ${quote(name)} has a line break or another character that HTTP cannot carry.`);
    }
  }
}
