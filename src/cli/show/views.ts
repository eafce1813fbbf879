import type { Finding } from "../../analysis/findings.ts";
import { describeRow, MAX_TEXT_LENGTH } from "../../analysis/timeline/describe.ts";
import { type Filters, rowFilter, timelineFilter } from "../../analysis/timeline/filter.ts";
import type { Row } from "../../analysis/timeline/row.ts";
import { Transcript } from "../../analysis/timeline/transcript.ts";
import { counted } from "../../base/wording.ts";
import type { TimelineReader } from "../../jobs/show/read-timeline.ts";
import type { Direction, Entry } from "../../recording/entry.ts";
import { wireLine } from "../../recording/line-bytes.ts";
import { inert } from "../../render/terminal-text.ts";
import { TimelineText } from "../../render/timeline.ts";
import { TranscriptText } from "../../render/transcript.ts";
import type { ReadFlags } from "../read-flags.ts";

const SUMMARY_LENGTH = 200;
const NO_MATCH = "Nothing matches.";

export interface ShowFlags extends ReadFlags, Filters {
  line?: number;
  transcript?: boolean;
  raw?: Direction;
}

interface View extends TimelineReader {
  /** Writes what is left, and may return a remark for stderr. */
  end(lateFindings: Finding[]): string | false;
}

type Write = (output: string | Buffer) => void;

export function viewFor(flags: ShowFlags, write: Write): View {
  if (flags.raw) return rawView(flags, flags.raw, write);
  if (flags.transcript) return transcriptView(flags, write);
  return flags.json ? entriesView(flags, write) : timelineView(flags, write);
}

/** A pipe or a file gets every byte. A terminal gets no control character, whatever was asked for. */
export function exactly<T extends string | Buffer>(output: T): T | string {
  return process.stdout.isTTY ? inert(output.toString()) : output;
}

function timelineView(flags: ShowFlags, write: Write): View {
  const { isTTY, columns } = process.stdout;
  const text = new TimelineText(isTTY && columns ? columns : undefined);
  const narrowed = flags.method || flags.direction || flags.grep !== undefined || flags.conn;
  let rows = 0;
  return {
    findings: true,
    keep: timelineFilter(flags),
    row(row) {
      rows++;
      write(text.step(describeRow(row, row.kind === "stderr" ? MAX_TEXT_LENGTH : SUMMARY_LENGTH)));
    },
    end(lateFindings) {
      const shown = narrowed ? [] : lateFindings.filter(({ severity }) => !flags.errors || severity !== "info");
      for (const finding of shown) write(text.finding(finding));
      return rows + shown.length === 0 && NO_MATCH;
    },
  };
}

/** A batch has a row for each of its members. */
function oncePerEntry(visit: (entry: Entry) => void): (row: Row) => void {
  let last: Entry | undefined;
  return ({ entry }) => {
    if (entry !== last) visit(entry);
    last = entry;
  };
}

function entriesView(flags: ShowFlags, write: Write): View {
  return {
    findings: flags.errors,
    unfolded: true,
    keep: rowFilter(flags),
    row: oncePerEntry(({ stored = "" }) => write(`${exactly(stored)}\n`)),
    end: () => false,
  };
}

function rawView({ conn }: ShowFlags, direction: Direction, write: Write): View {
  const connections = new Set<number>();
  let masked = 0;
  return {
    unfolded: true,
    keep: rowFilter({ conn, direction: [direction] }),
    row: oncePerEntry((entry) => {
      connections.add(entry.conn);
      if (entry.redacted) masked++;
      write(exactly(entry.body ?? wireLine(entry)));
    }),
    end: () =>
      [
        masked > 0 && `Masks stand for secrets in ${counted(masked, "line")}; the other bytes are exact.`,
        connections.size > 1 &&
          `These are the streams of connections ${[...connections].join(", ")}. --conn picks one.`,
      ]
        .filter(Boolean)
        .join(" "),
  };
}

function transcriptView({ conn }: ShowFlags, write: Write): View {
  const text = new TranscriptText();
  let said = false;
  const transcript = new Transcript((utterance) => {
    said = true;
    write(text.utterance(utterance));
  });
  return {
    keep: rowFilter({ conn, direction: ["sent", "received"] }),
    row: (row) => transcript.add(row),
    end() {
      write(text.end());
      return !said && "The recording holds no ACP conversation.";
    },
  };
}
