import { stripVTControlCharacters } from "node:util";
import { detached } from "../base/detached.ts";
import { Recent } from "../base/recent.ts";
import { clip } from "../base/wording.ts";
import { asString } from "../json/value.ts";
import type { Entry } from "../recording/entry.ts";
import type { Observer } from "./observer.ts";

const KEPT_CONNECTIONS = 100;
const KEPT_LINES = 40;
const SHOWN_LINES = 8;
const LONG_LINE_BYTES = 4096;
// Stderr that comes this soon after a fault may have been written before it.
const LATE_MS = 250;
// Stack frames and brackets would push the one line that says why out of a short tail.
const FILLER = /^\s*(?:at .*|[\^~{}[\](),\s]*|Node\.js v[\d.]+)$/;

type Quoted = { line: number; text: string };

function telling(entries: Pick<Entry, "line" | "text">[]): Quoted[] {
  return entries
    .map(({ line, text = "" }) => ({ line, text: stripVTControlCharacters(clip(text, 300)).toWellFormed() }))
    .filter(({ text }) => !FILLER.test(text));
}

function describe(lines: Quoted[]): string {
  return lines[0] ? `\nIts stderr, from line ${lines[0].line}:${lines.map(({ text }) => `\n  ${text}`).join("")}` : "";
}

/** What each child said outside its frames lately: often the only place where a failure is explained. */
export class Clues implements Observer {
  private readonly stderrLines = new Recent<number, Pick<Entry, "line" | "text">[]>(KEPT_CONNECTIONS);
  private readonly unfinished = new Recent<number, Entry>(KEPT_CONNECTIONS);
  private expectant: { finding: { message: string }; lead: string; lines: Quoted[]; at: Entry; room: number }[] = [];

  stderr(entry: Entry): void {
    const lines = this.stderrLines.get(entry.conn) ?? [];
    this.stderrLines.set(entry.conn, lines);
    const kept =
      entry.size > LONG_LINE_BYTES ? { line: entry.line, text: detached(clip(entry.text ?? "", 300)) } : entry;
    if (lines.push(kept) > 2 * KEPT_LINES) lines.splice(0, KEPT_LINES);
    if (this.expectant.length === 0) return;
    this.expectant = this.expectant.filter(({ at, lines, room }) => entry.t - at.t <= LATE_MS && lines.length < room);
    for (const { finding, lead, lines, at } of this.expectant) {
      if (at.conn === entry.conn) lines.push(...telling([entry]));
      finding.message = lead + describe(lines);
    }
  }

  meta(entry: Entry): void {
    if (entry.event === "partial") this.unfinished.set(entry.conn, entry);
  }

  /** The last telling lines of stderr after recording line `since`, as a sentence's ending; or "". */
  stderrTail(conn: number, since = 0): string {
    return describe(this.lastLines(conn, since));
  }

  /** Adds the same to a finding, and then what follows at once: stderr is a pipe of its own, and may be read later. */
  addStderr(finding: { message: string }, since: number, at: Entry): void {
    const lines = this.lastLines(at.conn, since);
    this.expectant.push({ finding, lead: finding.message, lines, at, room: Math.max(SHOWN_LINES, lines.length + 2) });
    finding.message += describe(lines);
  }

  private lastLines(conn: number, since: number): Quoted[] {
    return telling((this.stderrLines.get(conn) ?? []).filter(({ line }) => line > since)).slice(-SHOWN_LINES);
  }

  /** A line left without its newline after recording line `since`. */
  unfinishedLine(conn: number, since: number): { line: number; text: string } | undefined {
    const entry = this.unfinished.get(conn);
    return entry && entry.line > since ? { line: entry.line, text: asString(entry.meta?.text) ?? "" } : undefined;
  }
}
