import path from "node:path";
import type { Analysis } from "../../analysis/analysis.ts";
import type { StatusReport } from "../../analysis/status/report.ts";
import { STANDING_METHOD } from "../../analysis/status/status.ts";
import { commandOf } from "../../analysis/timeline/summary.ts";
import { IDENTITY } from "../../base/identity.ts";
import { counted, formatCount, formatDuration } from "../../base/wording.ts";
import { asObject, asString, stringsIn } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import { wallClockOf } from "../../recording/reader.ts";
import type { RunSink } from "../../session/options.ts";
import { analyseWhole } from "../read-input.ts";
import { watchStatus } from "../status.ts";
import type { PageHeading, Tone } from "./page-data.ts";
import type { Scrubber } from "./scrubber.ts";

const FAILED_CLOSES = new Set<unknown>(["failed", "timeout", "interrupted", "bad_usage"]);
const TONES: Record<string, Tone> = { ok: "good", auth_required: "warn", not_installed: "plain", interrupted: "warn" };

export interface RunOverview {
  heading: PageHeading & { command: string };
  status: StatusReport;
  entries: number;
}

export function toneOf(status: string): Tone {
  return Object.hasOwn(TONES, status) ? (TONES[status] as Tone) : "bad";
}

/** Reads a recording for a report of either form. `keep` sees each entry before `analysis` does. */
export async function readRun(
  file: string,
  { analysis, scrubber, keep }: { analysis: Analysis; scrubber: Scrubber; keep(entry: Entry): void },
  sink: RunSink,
  signal: AbortSignal,
): Promise<RunOverview> {
  const fold = watchStatus(analysis, file);
  let first: Entry | undefined;
  let entries = 0;
  // It sees every entry, since the rest of a secret may be in a chunk that the report leaves out.
  const chunks = scrubber.chunksFor((entry) => {
    keep(entry);
    analysis.add(entry);
  });
  const add = (entry: Entry): void => {
    first ??= entry;
    entries++;
    const { event, meta = {} } = entry;
    if (event === "start") scrubber.homes.learnFrom(stringsIn([meta.command, meta.workdir, meta.child_cwd].flat()));
    chunks.add(entry);
  };
  await analyseWhole(file, { redact: true, redactor: scrubber.redactor, signal }, sink, { add });
  chunks.end();
  analysis.finish();
  const status = fold.report();
  const name = file === "-" ? "stdin" : path.basename(file);
  const heading = {
    title: status.agent_name ?? status.agent_id ?? name,
    subtitle: status.agent_version ?? "",
    outcome: outcomeOf(analysis, status),
    facts: factsOf(first as Entry, status, `${name}, ${formatCount(entries)} ${entries === 1 ? "entry" : "entries"}`),
    command: commandOf(first?.event === "start" ? asObject(first.meta) : {}),
    notes: [],
  };
  return { heading: scrubber.data(heading), status, entries };
}

function outcomeOf({ findings }: Analysis, status: StatusReport): PageHeading["outcome"] {
  const { state, writer, close_reason, last_error } = status;
  const failure = findings.failure()?.status ?? (FAILED_CLOSES.has(close_reason) ? close_reason : undefined);
  if (failure) return { text: failure, tone: failure === "not_installed" ? "bad" : toneOf(failure) };
  if (state === "aborted" || (state === "stalled" && writer === "alive")) return { text: state, tone: "bad" };
  if (state !== "closed") return { text: writer === "alive" ? state : "unfinished", tone: "warn" };
  const errors = findings.list().filter(({ severity }) => severity === "error").length;
  if (errors > 0) return { text: `completed, ${counted(errors, "error")}`, tone: "bad" };
  const unanswered = status.pending.filter(({ method }) => method !== STANDING_METHOD).length;
  if (unanswered > 0) return { text: `ended, ${counted(unanswered, "request")} unanswered`, tone: "warn" };
  return { text: "completed", tone: last_error ? "warn" : "good" };
}

function factsOf(first: Entry, status: StatusReport, recording: string): PageHeading["facts"] {
  const { protocol, protocol_version, turn, tokens, cost, last_error } = status;
  const { version, command } = asObject(first.meta?.wiredbg);
  const started = wallClockOf(first);
  const facts = {
    Protocol: protocol && `${protocol.toUpperCase()} ${protocol_version}`,
    Started: started && `${new Date(started).toISOString().slice(0, 19).replace("T", " ")} UTC`,
    Duration: formatDuration(status.duration_ms),
    Turns: turn && `${turn.number}, last ${turn.stop_reason ?? (turn.running ? "unfinished" : "with no stop reason")}`,
    Tokens: tokens?.total && formatCount(tokens.total),
    Cost: cost && `${Number(cost.amount.toPrecision(4))} ${cost.currency}`,
    "Last error": last_error && `line ${last_error.line}`,
    Recording: recording,
    "Recorded by": asString(version) && stringsIn([IDENTITY.name, version, command]).join(" "),
  };
  return Object.entries(facts).flatMap(([label, value]) => (value ? [[label, value]] : []));
}
