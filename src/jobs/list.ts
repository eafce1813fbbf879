import os from "node:os";
import type { Protocol } from "../analysis/handshake.ts";
import { stringify } from "../json/stringify.ts";
import { Redactor } from "../recording/redaction/redactor.ts";
import { isInstalled } from "../targets/installed.ts";
import { allTargets } from "../targets/registry.ts";
import { launchOf } from "../targets/target.ts";

export interface ListedTarget {
  id: string;
  name: string | null;
  protocol: Protocol | null;
  command: string[];
  url: string | null;
  source: string;
  /** Null for a url. */
  installed: boolean | null;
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
  const { targets, hidden, problems } = await allTargets(config);
  problems.push(...[...targets, ...hidden].flatMap(({ problem }) => problem ?? []));
  const listed = targets.map((target) => ({
    id: target.id,
    name: target.displayName ?? null,
    protocol: target.protocol ?? null,
    command: target.command,
    url: target.remote?.url ?? null,
    source: target.source,
    installed: target.remote ? null : isInstalled(launchOf(target, target.cwd ?? os.tmpdir())),
  }));
  // A user who overrides the catalogue means to; one whose own entry has no effect needs to hear of it.
  const unused = hidden.filter(({ source }) => source !== "catalogue" && source !== config);
  const result = {
    ok: problems.length === 0,
    targets: listed,
    hidden: unused.map(({ id, source }) => ({ id, source })),
    problems,
  };
  if (!redact) return result;
  const redactor = new Redactor(process.env, ...targets.flatMap(({ env, remote }) => [env, remote?.headers ?? {}]));
  return JSON.parse(redactor.maskJson({ value: result, source: stringify(result) }));
}
