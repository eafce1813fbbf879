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
  /** Files that could not be read. */
  problems: string[];
}

export async function list({ config, redact }: { config?: string; redact: boolean }): Promise<ListResult> {
  const { targets, problems } = await allTargets(config);
  const listed = targets.map((target) => ({
    id: target.id,
    name: target.displayName ?? null,
    protocol: target.protocol ?? null,
    command: target.command,
    url: target.remote?.url ?? null,
    source: target.source,
    installed: target.remote ? null : isInstalled(launchOf(target, target.cwd ?? os.tmpdir())),
  }));
  const result = { ok: problems.length === 0, targets: listed, problems };
  if (!redact) return result;
  const redactor = new Redactor(process.env, ...targets.flatMap(({ env, remote }) => [env, remote?.headers ?? {}]));
  return JSON.parse(redactor.maskJson({ value: result, source: stringify(result) }));
}
