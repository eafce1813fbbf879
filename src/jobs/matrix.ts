import fs from "node:fs";
import path from "node:path";
import pLimit from "p-limit";
import { messageOf, UsageError } from "../base/errors.ts";
import { printableJson } from "../json/printable.ts";
import { createOutputFolder, moveAside, writing } from "../recording/recording-file.ts";
import type { RunSink } from "../session/options.ts";
import type { StopReason } from "../session/run.ts";
import { checkWorkdir } from "../session/workdir.ts";
import { withoutDownloads } from "../targets/installed.ts";
import { allTargets, findTargets, targetsInFile } from "../targets/registry.ts";
import { targetAt, withHeaders } from "../targets/remote.ts";
import type { Target } from "../targets/target.ts";
import { type ProbeOptions, probe } from "./probe.ts";
import type { TalkResult } from "./talk-result.ts";

export interface MatrixOptions extends ProbeOptions {
  names: string[];
  url?: string[];
  /** For the servers in `url` only. */
  header?: string[];
  config?: string;
  jobs: number;
  install?: boolean;
  shard?: { index: number; count: number };
}

export interface MatrixSink {
  note?(text: string): void;
  progress?(done: number, total: number, running: string[]): void;
  /** The sink for one target's run. */
  sinkFor?(target: Target): RunSink;
}

export interface MatrixSummary {
  ts: string;
  /** Every target was tried and, with `--strict`, is ok. */
  ok: boolean;
  shard?: string;
  /** Where this is saved. */
  summary: string;
  agents: TalkResult[];
}

export async function matrix(options: MatrixOptions, sink: MatrixSink, signal: AbortSignal): Promise<MatrixSummary> {
  const { shard, out } = options;
  const chosen = await chooseTargets(options);
  if (chosen.length === 0) throw new UsageError(`${options.config} has no targets.`);
  const targets = inShard(chosen, shard);
  if (options.workdir !== undefined) checkWorkdir(options.workdir);
  const file = path.join(out, "matrix-summary.json");
  writing(out, () => createOutputFolder(out));

  const running = new Set<string>();
  let done = 0;
  const agents = await pLimit(options.jobs).map(targets, async (target) => {
    if (signal.aborted) return neverStarted(target, "Interrupted before its turn.", "interrupted");
    sink.progress?.(done, targets.length, [...running.add(target.id)]);
    const result = await probeOne(target, options, sink, signal);
    running.delete(target.id);
    sink.progress?.(++done, targets.length, [...running]);
    return result;
  });

  // Few machines have the whole catalogue, but a target that the user chose is meant to be there.
  const optional = options.names.length === 0 && options.config === undefined;
  const offends = ({ ok, status }: TalkResult): boolean => !ok && !(optional && status === "not_installed");
  const ok = !signal.aborted && !(options.strict && agents.some(offends));
  const summary = {
    ts: new Date().toISOString(),
    ok,
    shard: shard && `${shard.index}/${shard.count}`,
    summary: file,
    agents,
  };
  writing(file, () => {
    const previous = moveAside(file);
    if (previous) sink.note?.(`The previous summary is now ${previous}`);
    fs.writeFileSync(file, printableJson(summary), { mode: 0o600 });
  });
  return summary;
}

async function chooseTargets(options: MatrixOptions): Promise<Target[]> {
  const { names, config, url = [], header } = options;
  if (header && url.length === 0)
    throw new UsageError("In a matrix, --header goes only to the servers given by --url.");
  const alone = url.length > 0 && names.length === 0 && config === undefined;
  const targets = alone ? [] : await registeredTargets(options);
  for (const address of url) {
    const target = withHeaders(targetAt(address), header);
    let { id } = target;
    for (let nth = 2; targets.some((other) => other.id === id); nth++) id = `${target.id}-${nth}`;
    targets.push({ ...target, id });
  }
  return targets;
}

async function registeredTargets({ names, config }: MatrixOptions): Promise<Target[]> {
  if (names.length > 0) return findTargets(names, config);
  if (config !== undefined) return targetsInFile(config);
  const { targets, problems } = await allTargets();
  // Going on would report on fewer targets than the user registered, and look complete.
  if (problems.length > 0) throw new UsageError(problems.join("\n"));
  return targets;
}

/** Dealt out by id, so that machines agree whatever the order of their files. */
function inShard(targets: Target[], shard: MatrixOptions["shard"]): Target[] {
  if (!shard) return targets;
  const ids = targets.map(({ id }) => id).sort();
  const dealt = new Set(ids.filter((_, place) => place % shard.count === shard.index - 1));
  return targets.filter(({ id }) => dealt.has(id));
}

async function probeOne(
  target: Target,
  options: MatrixOptions,
  sink: MatrixSink,
  signal: AbortSignal,
): Promise<TalkResult> {
  const offline = !options.install && options.names.length === 0;
  const command = offline ? withoutDownloads(target.command) : target.command;
  const result = await probe(
    { ...target, command },
    { ...options, offline },
    sink.sinkFor?.(target) ?? {},
    signal,
  ).catch((error) => neverStarted(target, messageOf(error), "bad_usage"));
  return { ...result, ...counts(result) };
}

/** acpdbg's readers expect these on every row. */
function counts({
  models_count = 0,
  modes_count = 0,
  auth_methods_count = 0,
}: Partial<TalkResult>): Partial<TalkResult> {
  return { models_count, modes_count, auth_methods_count };
}

function neverStarted({ id, protocol }: Target, error: string, reason: StopReason): TalkResult {
  return {
    ok: false,
    status: "failed",
    error,
    close_reason: reason,
    agent_id: id,
    jsonl: null,
    duration_ms: 0,
    protocol: protocol ?? null,
    protocol_version: null,
    agent_name: null,
    agent_version: null,
    capabilities: null,
    ...counts({}),
    findings: [],
  };
}
