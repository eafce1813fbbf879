import fs from "node:fs";
import { Analysis } from "../analysis/analysis.ts";
import { Advertised } from "../analysis/diff/advertised.ts";
import type { Differences } from "../analysis/diff/changes.ts";
import { Comparison } from "../analysis/diff/comparison.ts";
import type { Profile } from "../analysis/diff/profile.ts";
import { Snapshot } from "../analysis/diff/snapshot.ts";
import { compareSummaries, type SummaryRow } from "../analysis/diff/summaries.ts";
import { comparable } from "../analysis/diff/values.ts";
import { UsageError } from "../base/errors.ts";
import { asObject, objectsIn } from "../json/value.ts";
import type { RunSink } from "../session/options.ts";
import { analyseWhole, type ReadOptions, redactorFor } from "./read-input.ts";
import { consumeSummary, isPipe, readSummary, recordingOfRow, type Summary } from "./read-summary.ts";

export interface DiffOptions extends ReadOptions {
  a: string;
  b: string;
  ignore?: string[];
}

export interface DiffResult extends Differences {
  a: string;
  b: string;
  /** Absent for summaries. */
  calls_compared?: number;
}

export async function diff(given: DiffOptions, sink: RunSink, signal: AbortSignal): Promise<DiffResult> {
  const { a, b } = given;
  if (a === "-" && b === "-") throw new UsageError("Only one of the two can be stdin.");
  // One redactor for both, so that a secret that only one side names is masked in the other too.
  const options = { ...given, signal, redactor: redactorFor(given) };
  const summaries = [await readSummary(a, options), await readSummary(b, options)];
  if (!summaries.some(Boolean)) return { a, b, ...(await diffRecordings(options, sink)) };
  const rowsIn = async (file: string, found?: Summary): Promise<Record<string, SummaryRow>> => {
    const summary = found ?? (isPipe(file) || !fs.existsSync(file) ? await consumeSummary(file, options) : undefined);
    if (summary) return rowsOf(summary, file, options, sink);
    throw new UsageError(`${file} is not a matrix summary, but the other file is. Give two of a kind.`);
  };
  return { a, b, ...compareSummaries(await rowsIn(a, summaries[0]), await rowsIn(b, summaries[1]), given.ignore) };
}

/** Reads both side by side, the one with more calls waiting for the other, so that few calls wait for their twin. */
async function diffRecordings(options: DiffOptions, sink: RunSink): Promise<Omit<DiffResult, "a" | "b">> {
  const side = (file: string): { file: string; analysis: Analysis; snapshot: Snapshot; done: boolean } => {
    const analysis = new Analysis([]);
    const snapshot = new Snapshot(analysis, (text) => options.redactor?.maskText(text) ?? text);
    return { file, analysis, snapshot, done: false };
  };
  const [a, b] = [side(options.a), side(options.b)];
  const comparison = new Comparison(a.snapshot, b.snapshot, options.ignore);
  const failed = new AbortController();
  const signal = AbortSignal.any([failed.signal, ...(options.signal ? [options.signal] : [])]);
  let wakeOther = (): void => {};
  const read = async (own: typeof a, other: typeof a): Promise<void> => {
    const afterRead = async (): Promise<void> => {
      comparison.relieve();
      wakeOther();
      while (!other.done && own.snapshot.calls.total > other.snapshot.calls.total) {
        await new Promise<void>((resolve) => {
          wakeOther = resolve;
        });
      }
    };
    try {
      await analyseWhole(own.file, { ...options, signal }, sink, {
        add: (entry) => own.analysis.add(entry),
        afterRead,
      });
    } finally {
      own.done = true;
      wakeOther();
    }
  };
  await Promise.all([read(a, b), read(b, a)]).finally(() => failed.abort());
  return comparison.result();
}

async function rowsOf(
  summary: Summary,
  file: string,
  options: ReadOptions,
  sink: RunSink,
): Promise<Record<string, SummaryRow>> {
  const rows: [unknown, SummaryRow][] = [];
  for (const row of objectsIn(asObject(comparable(summary.source)).agents)) {
    const recording = row.protocol === "mcp" ? recordingOfRow(file, row) : undefined;
    rows.push([row.agent_id, { row, recorded: recording ? await profileIn(recording, options, sink) : undefined }]);
  }
  return Object.fromEntries(rows);
}

async function profileIn(file: string, options: ReadOptions, sink: RunSink): Promise<Profile> {
  const analysis = new Analysis([]);
  const advertised = analysis.attach(new Advertised(analysis));
  await analyseWhole(file, options, sink, analysis);
  return advertised.profile();
}
