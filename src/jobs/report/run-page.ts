import { Analysis } from "../../analysis/analysis.ts";
import type { Finding } from "../../analysis/findings.ts";
import { lineText } from "../../analysis/timeline/summary.ts";
import { Timeline } from "../../analysis/timeline/timeline.ts";
import { clip, formatCount } from "../../base/wording.ts";
import type { Entry } from "../../recording/entry.ts";
import type { RunSink } from "../../session/options.ts";
import { Advertised } from "./advertised.ts";
import { KeptEntries, MAX_FRAME_LENGTH } from "./kept-entries.ts";
import type { LineFrame, PageFrame, RunPage } from "./page-data.ts";
import { PageRows } from "./page-rows.ts";
import { readRun } from "./read-run.ts";
import { Scrubber } from "./scrubber.ts";

const ENDINGS = { crlf: "It ended in CRLF.", none: "It had no line ending." };

/** All that the page of one recording shows, with its frames by line. */
export async function runPage(
  file: string,
  sink: RunSink,
  signal: AbortSignal,
): Promise<{ page: RunPage; frames: Iterable<LineFrame> }> {
  const analysis = new Analysis();
  const scrubber = new Scrubber();
  const kept = analysis.attach(new KeptEntries());
  const advertised = analysis.attach(new Advertised(analysis));
  const sightings = new WeakMap<Entry, Finding[]>();
  analysis.findings.listener = (finding, at) => {
    const seen = sightings.get(at) ?? [];
    if (!seen.includes(finding)) sightings.set(at, [...seen, finding]);
    if (finding.count === 1) kept.pin(at);
  };
  const run = await readRun(file, { analysis, scrubber, keep: (entry) => kept.add(entry) }, sink, signal);
  for (const { entry } of analysis.open.list()) kept.pin(entry);

  const entries = kept.list();
  const cut = entries.length < run.entries;
  const findings = analysis.findings.list();
  // What the run overcame is listed as a milder copy, and what it withdrew not at all.
  const standing = ({ rule, line, message }: Finding): Finding[] =>
    findings.filter((listed) => listed.line === line && listed.rule === rule && listed.message === message);
  const layout = new PageRows(findings);
  const timeline = new Timeline((row) => layout.add(row));
  let before: Entry | undefined;
  scrubber.entries(entries, (entry) => {
    if (cut && before && entry.line > before.line + 1 && !kept.isInHead(entry)) {
      timeline.runs.end();
      layout.gap(before.line + 1, entry.line - 1, before.t);
    }
    timeline.add(entry, sightings.get(entry)?.flatMap(standing));
    before = entry;
  });
  timeline.runs.end();

  const { handshake } = analysis.surface;
  const page: RunPage = {
    kind: "run",
    ...run.heading,
    notes: cut ? [describeCut(entries.length, run.entries)] : [],
    findings: scrubber.data(findings),
    rows: layout.rows,
    capabilities: handshake && scrubber.json(handshake.capabilitiesSource ?? "{}"),
    advertised: advertised.sections(scrubber),
    conversation: layout.conversation,
    methods: scrubber.data(Object.entries(run.status.methods).map(([method, times]) => ({ method, ...times }))),
  };
  return { page, frames: framesOf(entries) };
}

function describeCut(shown: number, total: number): string {
  const part = `This page holds ${formatCount(shown)} of the recording's ${formatCount(total)} entries`;
  return `${part}: its start, its end, and the line of each finding. The findings and figures are of the whole. \`wiredbg show\` prints the rest.`;
}

function* framesOf(entries: Entry[]): Generator<LineFrame> {
  for (const entry of entries) yield [entry.line, frameOf(entry)];
}

function frameOf(entry: Entry): PageFrame {
  const { json, meta, prefix = "", bytes, eol, redacted, deliberate, line } = entry;
  const text = lineText(entry);
  const whole = text.length <= MAX_FRAME_LENGTH;
  const notes = [
    !whole && `Cut from ${formatCount(text.length)} characters. \`wiredbg show --line ${line}\` prints all of it.`,
    redacted && "A part of it is masked.",
    deliberate && "Sent on purpose, as a guess or a check.",
    bytes && "It is not UTF-8. Its bytes follow in hexadecimal.",
    eol && ENDINGS[eol],
  ].filter((note) => typeof note === "string");
  return {
    text: clip(text, MAX_FRAME_LENGTH),
    json_at: whole && (json || meta) ? prefix.length : undefined,
    base64: bytes?.subarray(0, MAX_FRAME_LENGTH / 8).toString("base64"),
    notes: notes.length > 0 ? notes : undefined,
  };
}
