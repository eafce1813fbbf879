import { Analysis } from "../analysis/analysis.ts";
import { TOO_MANY_OPEN } from "../analysis/exchanges.ts";
import type { StatusReport } from "../analysis/status/report.ts";
import { Status } from "../analysis/status/status.ts";
import { writerState } from "../recording/writer-state.ts";
import type { RunSink } from "../session/options.ts";
import { analyseWhole, chooseRecording, type ReadOptions } from "./read-input.ts";

export interface StatusOptions extends ReadOptions {
  file?: string;
  stallAfter?: number;
}

export interface StatusResult extends StatusReport {
  /** False only when it is stalled. */
  ok: boolean;
  jsonl: string;
}

/** Attaches the status fold to an analysis that is about to read `file`. */
export function watchStatus(analysis: Analysis, file: string): Status {
  return analysis.attach(new Status(analysis, (start) => writerState(start, file)));
}

export async function status(options: StatusOptions, sink: RunSink, signal: AbortSignal): Promise<StatusResult> {
  const file = chooseRecording(options.file, { ...options, preferLive: true }, sink);
  const analysis = new Analysis([]);
  const fold = watchStatus(analysis, file);
  await analyseWhole(file, { ...options, signal }, sink, analysis);
  if (analysis.open.hasForgotten) sink.note?.(`${file}: ${TOO_MANY_OPEN}`);
  const report = fold.report(options.stallAfter);
  return { ok: report.state !== "stalled", jsonl: file, ...report };
}
