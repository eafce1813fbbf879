import { chunkIn } from "../../acp/chunks.ts";
import { asArray } from "../../json/value.ts";
import { type Entry, endsConnection } from "../../recording/entry.ts";
import { kindOf, type Message, messagesIn } from "../../wire/message.ts";
import { OpenExchanges } from "../exchanges.ts";
import type { Finding } from "../findings.ts";
import { ChunkRuns } from "./chunk-runs.ts";
import { createRow, NO_FINDINGS, type Row } from "./row.ts";

// A longer batch is one row, not one for each member.
const MAX_BATCH = 10_000;

export interface TimelineOptions {
  /** Rows that fail this are dropped. A dropped line of stderr, or event, does not split a run of chunks. */
  keep?(row: Row): boolean;
  /** Leaves each chunk a notification of its own. */
  unfolded?: boolean;
}

/** Turns entries into rows as they come: responses paired with their requests, and chunks joined. */
export class Timeline {
  readonly runs: ChunkRuns;
  private open = new OpenExchanges();
  /** By connection: whether the last line sent was deliberate. Its refusal may name no request. */
  private readonly provoking = new Map<number, boolean>();
  private readonly keep: (row: Row) => boolean;

  constructor(
    private readonly emit: (row: Row) => void,
    private readonly options: TimelineOptions = {},
  ) {
    this.keep = options.keep ?? (() => true);
    this.runs = new ChunkRuns((row) => this.keep(row) && emit(row));
  }

  add(entry: Entry, findings: readonly Finding[] = NO_FINDINGS): void {
    const { direction, json } = entry;
    if (direction === "sent") this.provoking.set(entry.conn, entry.deliberate === true);
    else if (entry.event === "start") this.open = new OpenExchanges();
    else if (endsConnection(entry)) {
      this.open.drop(entry.conn);
      this.provoking.delete(entry.conn);
    }
    const messages = json && asArray(json.value).length <= MAX_BATCH ? messagesIn(json) : [];
    const last = messages[messages.length - 1];
    for (const message of messages) this.addMessage(message, entry, message === last ? findings : NO_FINDINGS);
    if (last) return;

    const row = createRow(direction === "meta" || direction === "stderr" ? direction : "raw", entry, findings);
    if (!this.keep(row)) return;
    this.runs.end();
    this.emit(row);
  }

  private addMessage(message: Message, entry: Entry, findings: readonly Finding[]): void {
    const row = createRow(kindOf(message.value) ?? "raw", entry, findings, message);
    const chunk = this.options.unfolded ? undefined : chunkIn(message);
    if (chunk) {
      this.runs.add(row, chunk);
      return;
    }
    if (row.kind === "request") [row.exchange] = this.open.begin(message, entry);
    else if (row.kind === "response") {
      row.exchange = this.open.settle(message, entry);
      row.provoked = (row.exchange ? row.exchange.entry.deliberate : this.provoking.get(entry.conn)) === true;
    }
    this.runs.end();
    if (this.keep(row)) this.emit(row);
  }
}
