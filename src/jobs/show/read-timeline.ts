import type { Finding } from "../../analysis/findings.ts";
import type { Row } from "../../analysis/timeline/row.ts";
import { Sightings } from "../../analysis/timeline/sightings.ts";
import { SplitSecrets } from "../../analysis/timeline/split-secrets.ts";
import { Timeline, type TimelineOptions } from "../../analysis/timeline/timeline.ts";
import { codeOf, UsageError } from "../../base/errors.ts";
import { withTimeLimit } from "../../base/time-limit.ts";
import { formatDuration } from "../../base/wording.ts";
import type { Entry } from "../../recording/entry.ts";
import type { RunSink } from "../../session/options.ts";
import { analyseRecording, type ReadOptions, redactorFor } from "../read-input.ts";
import { isPipe } from "../read-summary.ts";

// Of a recording that is still arriving, what is held back moves on this often.
const TICK_MS = 150;
// So long may the start of a secret wait for its rest.
const PATIENCE_TICKS = 20;
// For the lines of one read.
const GREP_MS = { least: 3000, perByte: 0.0002 };

type Judged = { entry: Entry; seen: Finding[] | undefined };

export interface TimelineReader extends TimelineOptions {
  row(row: Row): void;
  /** Rules cost time, so they run only for a reader that shows findings. */
  findings?: boolean;
  /** No run of chunks spans the end of this line. */
  splitAfter?: number;
  /** After each read. A promise holds the next one back. */
  flush?(): Promise<void> | undefined;
}

/** Streams a recording's rows. Returns the findings that only its end could confirm. */
export async function readTimeline(
  file: string,
  options: ReadOptions & { grep?: string },
  sink: RunSink,
  reader: TimelineReader,
): Promise<Finding[]> {
  const timeline = new Timeline(reader.row, reader);
  const sightings = reader.findings ? new Sightings() : undefined;
  const ready: Judged[] = [];
  const judge = (entry: Entry): number => ready.push({ entry, seen: sightings?.at(entry) });
  /** Makes rows of what is ready. */
  const show = (last?: () => void): Promise<void> | undefined => {
    const entries = ready.splice(0);
    const work = (): void => {
      for (const { entry, seen } of entries) {
        timeline.add(entry, seen);
        if (entry.line === reader.splitAfter) timeline.runs.end();
      }
      last?.();
    };
    if (options.grep === undefined) work();
    else searchInTime(work, entries);
    return reader.flush?.();
  };

  const redactor = redactorFor(options);
  const secrets = redactor && new SplitSecrets(redactor, judge, { exact: reader.unfolded });
  const failed = new AbortController();
  let waited = 0;
  const tick = (): void => {
    waited = secrets?.inSecret ? waited + 1 : 0;
    if (waited === 0 || waited > PATIENCE_TICKS) secrets?.advance();
    try {
      show(() => options.follow && timeline.runs.hurry());
    } catch (error) {
      failed.abort(error);
    }
  };
  const ticker = options.follow || isPipe(file) ? setInterval(tick, TICK_MS) : undefined;
  const signal = AbortSignal.any([failed.signal, options.signal ?? failed.signal]);
  const fold = { add: secrets ? (entry: Entry) => secrets.add(entry) : judge, afterRead: show };
  await analyseRecording(file, { ...options, redactor, signal }, sink, fold).finally(() => clearInterval(ticker));
  failed.signal.throwIfAborted();
  secrets?.end();
  await show(() => timeline.runs.end());
  return sightings && !signal.aborted ? sightings.atEnd() : [];
}

/** A pattern that backtracks would otherwise hold the process for ever, deaf even to Ctrl-C. */
function searchInTime(work: () => void, entries: Judged[]): void {
  const ms = entries.reduce((sum, { entry }) => sum + entry.size * GREP_MS.perByte, GREP_MS.least);
  try {
    withTimeLimit(work, Math.round(ms));
  } catch (error) {
    if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new UsageError(`--grep is stuck: it took over ${formatDuration(ms)} on a few lines. Simplify its repeats.`);
  }
}
