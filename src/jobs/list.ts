import os from "node:os";
import { isDeepStrictEqual } from "node:util";
import type { Protocol } from "../analysis/handshake.ts";
import { stringify } from "../json/stringify.ts";
import type { FileTarget } from "../targets/file-target.ts";
import { isInstalled } from "../targets/installed.ts";
import { allTargets } from "../targets/registry.ts";
import { redactorFor } from "../targets/secrets.ts";
import { launchOf, type Target } from "../targets/target.ts";

export interface ListedTarget {
  id: string;
  name: string | null;
  protocol: Protocol | null;
  command: string[];
  url: string | null;
  source: string;
  /** Null for a url. */
  installed: boolean | null;
  /** The MCP host whose file it comes from. */
  host: string | null;
  disabled: boolean;
  /** Why it cannot run. */
  problem: string | null;
}

export interface ListResult {
  ok: boolean;
  targets: ListedTarget[];
  /** Entries whose name belongs to an earlier source. */
  hidden: { id: string; source: string }[];
  /** Files and entries that could not be read. */
  problems: string[];
}

export async function list({ config, redact }: { config?: string; redact: boolean }): Promise<ListResult> {
  const { targets, hidden, problems: unread } = await allTargets({ config, hosts: true });
  const broken = [...targets, ...hidden].flatMap(({ problem, incomplete }) => (problem && !incomplete ? problem : []));
  const problems = [...unread, ...broken];
  const listed = targets.map((target) => ({
    id: target.id,
    name: target.displayName ?? null,
    protocol: target.protocol ?? null,
    command: (redact && target.masked?.command) || target.command,
    url: (redact && target.masked?.url) || (target.remote?.url ?? null),
    source: target.source,
    installed: target.remote ? null : isInstalled(launchOf(target, target.cwd ?? os.tmpdir())),
    host: target.host ?? null,
    disabled: target.disabled ?? false,
    problem: target.problem ?? null,
  }));
  const winners = new Map(targets.map((target) => [target.id, target]));
  // A user who overrides the catalogue means to; one whose own entry has no effect needs to hear of it.
  const unused = hidden.filter(
    (entry) => entry.source !== "catalogue" && entry.source !== config && !isRedundant(entry, winners.get(entry.id)),
  );
  const result = {
    ok: problems.length === 0,
    targets: listed,
    hidden: unused.map(({ id, source }) => ({ id, source })),
    problems,
  };
  if (!redact) return result;
  return JSON.parse(redactorFor(targets).maskJson({ value: result, source: stringify(result) }));
}

/** People give several hosts the same server, and lose nothing by that. */
function isRedundant({ host, disabled, incomplete, command, remote }: FileTarget, winner?: Target): boolean {
  if (!host) return false;
  return disabled || incomplete || isDeepStrictEqual([command, remote?.url], [winner?.command, winner?.remote?.url]);
}
