import type { Finding } from "../../analysis/findings.ts";
import type { Exchange } from "../../analysis/observer.ts";
import { describeRow, isRoutine } from "../../analysis/timeline/describe.ts";
import type { Row } from "../../analysis/timeline/row.ts";
import { Transcript } from "../../analysis/timeline/transcript.ts";
import type { ToolUse, Utterance } from "../../analysis/timeline/utterance.ts";
import { clip, formatCount } from "../../base/wording.ts";
import { type Entry, endsConnection } from "../../recording/entry.ts";
import type { PageRow } from "./page-data.ts";

const SUMMARY_LENGTH = 200;
// In characters. The frames hold the rest.
const MAX_RUN_LENGTH = 100_000;
const MAX_MESSAGE_LENGTH = 1e6;

/** A timeline as the page lays it out: a response on the row of its request, and each message or tool call once. */
export class PageRows {
  readonly rows: PageRow[] = [];
  readonly conversation: Utterance[] = [];
  /** The open ones, by connection. */
  private readonly requests = new Map<number, Map<Exchange, PageRow>>();
  private readonly calls = new Set<ToolUse>();
  private readonly transcript = new Transcript((utterance) => this.tell(utterance));

  constructor(private readonly findings: Finding[]) {}

  add(row: Row): void {
    this.transcript.add(row);
    const { exchange, run, entry } = row;
    if (endsConnection(entry)) this.giveUp(entry);
    const { kind, line, direction, conn, name, subject, id, text, outcome, latency_ms, chunks, last_line, findings } =
      describeRow(row, SUMMARY_LENGTH);
    const places = findings?.map((finding) => this.findings.indexOf(finding));
    const request = exchange && this.requests.get(conn)?.get(exchange);
    if (request) {
      this.requests.get(conn)?.delete(exchange);
      if (places) request.findings = [...new Set([...(request.findings ?? []), ...places])];
      Object.assign(request, { response_line: line, answer: text, outcome, ms: latency_ms });
      return;
    }
    const shown: PageRow = {
      kind,
      line,
      t: round(entry.t),
      direction,
      conn: conn > 1 ? conn : undefined,
      name,
      subject,
      id,
      text: clip(text, MAX_RUN_LENGTH),
      outcome,
      ms: run && round((run.entries.at(-1) ?? entry).t - entry.t),
      chunks,
      last_line,
      routine: isRoutine(row) || undefined,
      findings: places,
    };
    if (exchange && kind === "request") this.requests.getOrInsertComputed(conn, () => new Map()).set(exchange, shown);
    this.rows.push(shown);
  }

  gap(line: number, last_line: number, t: number): void {
    const text = `Lines ${formatCount(line)} to ${formatCount(last_line)} are left out.`;
    this.rows.push({ kind: "gap", line, last_line, t, direction: "meta", name: "", text });
    if (this.conversation.length > 0) this.conversation.push({ kind: "notice", line, text });
  }

  /** What a connection leaves unanswered has waited until its end, and no longer. */
  private giveUp({ conn, t }: Entry): void {
    for (const request of this.requests.get(conn)?.values() ?? []) request.ms = round(t - request.t);
    this.requests.delete(conn);
  }

  private tell(utterance: Utterance): void {
    const last = this.conversation.at(-1);
    if (utterance.kind === "tool") {
      if (!this.calls.has(utterance.call)) this.conversation.push(utterance);
      this.calls.add(utterance.call);
    } else if ("continued" in utterance && utterance.continued && last?.kind === utterance.kind) {
      if (last.text.length <= MAX_MESSAGE_LENGTH) last.text = clip(last.text + utterance.text, MAX_MESSAGE_LENGTH);
    } else this.conversation.push({ ...utterance, text: clip(utterance.text, MAX_MESSAGE_LENGTH) });
  }
}

function round(ms: number): number {
  return Math.round(ms * 100) / 100;
}
