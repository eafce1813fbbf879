import type { Finding } from "../../analysis/findings.ts";
import { describeRow, type Step } from "../../analysis/timeline/describe.ts";
import { type Filters, timelineFilter } from "../../analysis/timeline/filter.ts";
import { lineText } from "../../analysis/timeline/summary.ts";
import { stringify } from "../../json/stringify.ts";
import type { RunSink } from "../../session/options.ts";
import { chooseRecording, type ReadOptions } from "../read-input.ts";
import { readTimeline } from "./read-timeline.ts";
import { rowAt } from "./whole-line.ts";

const DEFAULT_LIMIT = 50;
const SUMMARY_LENGTH = 300;

export interface TraceOptions extends Omit<ReadOptions, "follow">, Filters {
  file?: string;
  /** Only this line, with the whole of it as its `text`. */
  line?: number;
  /** The `next_after` of the page before. */
  after?: number;
  limit?: number;
  /** How many characters the steps may take as JSON. Those of one line are given even if they take more. */
  room?: number;
}

export interface Trace {
  jsonl: string;
  steps: Step[];
  /** Null on the last page. */
  next_after: number | null;
  /** On the last page: those that only the end of the recording confirms. The others are on their steps. */
  findings: Finding[];
}

/** One page of a timeline: `limit` steps, or as many as there is `room` for. */
export async function trace(options: TraceOptions, sink: RunSink, signal: AbortSignal): Promise<Trace> {
  const { line, after = 0, limit = DEFAULT_LIMIT, room = Number.POSITIVE_INFINITY } = options;
  const file = chooseRecording(options.file, options, sink);
  const page: Trace = { jsonl: file, steps: [], next_after: null, findings: [] };
  if (line !== undefined) {
    const row = await rowAt(file, line, { ...options, signal }, sink);
    return { ...page, steps: [{ ...describeRow(row, 0), text: lineText(row.entry) }] };
  }
  const full = new AbortController();
  const passes = timelineFilter(options);
  const { steps } = page;
  let last = after;
  let length = 0;
  /** A page ends between lines, never inside a batch or a run of chunks. */
  let gap = { steps: 0, after };
  page.findings = await readTimeline(file, { ...options, signal: AbortSignal.any([signal, full.signal]) }, sink, {
    findings: true,
    keep: (row) => row.entry.line > after && passes(row),
    splitAfter: after,
    row(row) {
      if (full.signal.aborted) return;
      if (row.entry.line > last) gap = { steps: steps.length, after: last };
      const step = describeRow(row, SUMMARY_LENGTH);
      steps.push(step);
      length += stringify(step).length;
      last = Math.max(last, step.last_line ?? step.line);
      if (gap.steps === 0 || (gap.steps < limit && length <= room)) return;
      steps.length = gap.steps;
      page.next_after = gap.after;
      full.abort();
    },
  });
  signal.throwIfAborted();
  return page;
}
