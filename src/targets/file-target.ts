import { formatCount } from "../base/wording.ts";
import type { Path } from "../json/spans.ts";
import type { UserFile } from "../json/user-file.ts";
import type { HostName } from "./hosts/locations.ts";
import type { Target } from "./target.ts";

const MAX_ENTRIES = 10_000;

/** A target, with what the file that defines it says besides. */
export interface FileTarget extends Target {
  /** The MCP host whose file it comes from. */
  host?: HostName;
  disabled?: boolean;
  /** Its entry is valid, but needs what only its host has; `problem` says what. */
  incomplete?: boolean;
  /** The user's own entry for this project. */
  personal?: boolean;
}

/** The names in a file's table of entries. */
export function namesIn(config: UserFile, ...keys: Path): string[] {
  const names = Object.keys(config.valueAt(...keys) ?? {});
  if (names.length <= MAX_ENTRIES) return names;
  throw config.errorAt(keys, `it has more entries than the limit of ${formatCount(MAX_ENTRIES)}`);
}

export function brokenEntry(named: Omit<FileTarget, "command" | "env">, { message }: Error): FileTarget {
  return { ...named, command: [], env: {}, problem: message };
}

/** People write PORT: 8080 and mean the text. */
export function asText(variables?: Record<string, unknown> | null): Record<string, string> {
  const set = Object.entries(variables ?? {}).filter(([, value]) => value !== null);
  return Object.fromEntries(set.map(([name, value]) => [name, String(value)]));
}
