import type { Finding } from "../../analysis/findings.ts";
import { describeRow, type Step } from "../../analysis/timeline/describe.ts";
import { type Filters, timelineFilter } from "../../analysis/timeline/filter.ts";
import { lineText } from "../../analysis/timeline/summary.ts";
import type { RunSink } from "../../session/options.ts";
import { chooseRecording, type ReadOptions } from "../read-input.ts";
import { readTimeline } from "./read-timeline.ts";
import { rowAt } from "./whole-line.ts";

const DEFAULT_LIMIT = 50;
const SUMMARY_LENGTH = 300;
const PAGE_LENGTH = 20_000;

export interface TraceOptions extends Omit<ReadOptions, "follow">, Filters {
  file?: string;
  /** Only this line, with the whole of it as its `text`. */
  line?: number;
  /** The `next_after` of the page before. */
  after?: number;
  limit?: number;
}

export interface Trace {
  jsonl: string;
  steps: Step[];
  /** Null on the last page. */
  next_after: number | null;
  /** On the last page: those that only the end of the recording confirms. The others are on their steps. */
  findings: Finding[];
}

/** One page of a timeline: `limit` steps, or fewer where their text is long. */
export async function trace(options: TraceOptions, sink: RunSink, signal: AbortSignal): Promise<Trace> {
  const { line, after = 0, limit = DEFAULT_LIMIT } = options;
  const file = chooseRecording(options.file, options, sink);
  const page: Trace = { jsonl: file, steps: [], next_after: null, findings: [] };
  if (line !== undefined) {
    const row = await rowAt(file, line, { ...options, signal }, sink);
    return { ...page, steps: [{ ...describeRow(row, 0), text: lineText(row.entry) }] };
  }
  const full = new AbortController();
  const passes = timelineFilter(options);
  let last = after;
  let length = 0;
  page.findings = await readTimeline(file, { ...options, signal: AbortSignal.any([signal, full.signal]) }, sink, {
    findings: true,
    keep: (row) => row.entry.line > after && passes(row),
    splitAfter: after,
    row(row) {
      if (full.signal.aborted) return;
      // A page ends between lines, never inside a batch.
      if (row.entry.line > last && (page.steps.length >= limit || length >= PAGE_LENGTH)) {
        page.next_after = last;
        full.abort();
        return;
      }
      const step = describeRow(row, SUMMARY_LENGTH);
      page.steps.push(step);
      length += step.text.length;
      last = Math.max(last, step.last_line ?? step.line);
    },
  });
  signal.throwIfAborted();
  return page;
}
