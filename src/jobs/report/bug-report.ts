import { Analysis } from "../../analysis/analysis.ts";
import type { Finding } from "../../analysis/findings.ts";
import { lineText } from "../../analysis/timeline/summary.ts";
import type { Direction, Entry } from "../../recording/entry.ts";
import type { RunSink } from "../../session/options.ts";
import { Evidence } from "./evidence.ts";
import { type RunOverview, readRun } from "./read-run.ts";
import { Scrubber } from "./scrubber.ts";

export interface QuotedLine {
  line: number;
  direction: Direction;
  /** Whole. Of an event, its name and fields. */
  text: string;
}

export type BugReport = RunOverview["heading"] & {
  findings: (Finding & { frames: QuotedLine[] })[];
  /** The client's last requests, but for the handshake, lists and pings. */
  calls: { request: QuotedLine; response?: QuotedLine }[];
  calls_count: number;
  /** Its last lines. */
  stderr: string[];
  /** What the author says of it. */
  claim: Claim;
};

export interface Claim {
  title?: string;
  expected?: string;
  actual?: string;
}

/** What someone needs to reproduce a run's trouble: masked, and with `~` for the home folder, `claim` included. */
export async function bugReport(file: string, claim: Claim, sink: RunSink, signal: AbortSignal): Promise<BugReport> {
  const analysis = new Analysis();
  const scrubber = new Scrubber();
  const evidence = analysis.attach(new Evidence());
  analysis.findings.listener = (finding, at) => evidence.sight(finding, at);
  const { heading } = await readRun(file, { analysis, scrubber, keep: (entry) => evidence.add(entry) }, sink, signal);
  scrubber.entries(evidence.entries());
  const { title, expected, actual } = claim;
  return {
    ...heading,
    findings: analysis.findings
      .list()
      .map((finding) => ({ ...scrubber.data(finding), frames: evidence.around(finding.line).map(quoted) })),
    calls: evidence.calls.map(({ request, response }) => ({
      request: quoted(request),
      response: response && quoted(response),
    })),
    calls_count: evidence.callCount,
    stderr: evidence.stderrTail.map(lineText),
    claim: scrubber.data({ title, expected, actual }),
  };
}

function quoted(entry: Entry): QuotedLine {
  const { line, direction, event } = entry;
  return { line, direction, text: (event ? `${event} ` : "") + lineText(entry) };
}
