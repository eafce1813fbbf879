import type { Chunk } from "../../acp/chunks.ts";
import type { Row, Run } from "./row.ts";

// A longer run goes on in another row, so that memory stays flat.
const MAX_CHUNKS = 1000;
const MAX_LENGTH = 16 * 1024;

type RunRow = Row & { run: Run };

/** Joins consecutive chunks of one message into a row. */
export class ChunkRuns {
  private current?: RunRow;
  private due = false;

  constructor(private readonly emit: (row: Row) => void) {}

  add(row: Row, chunk: Chunk): void {
    if (this.current && (!continues(this.current, row, chunk) || this.isOver(this.current.run, chunk))) this.end();
    this.current ??= Object.assign(row, { kind: "text" as const, run: { first: chunk, entries: [], text: "" } });
    const { current } = this;
    const { entry, findings } = row;
    current.run.entries.push(entry);
    current.run.text += chunk.text;
    if (findings.length > 0) current.findings = [...new Set([...current.findings, ...findings])];
  }

  /** Somebody is waiting for the row. It ends before its next word, or at the next call. */
  hurry(): void {
    if (this.due) this.end();
    else this.due = this.current !== undefined;
  }

  end(): void {
    const { current } = this;
    this.current = undefined;
    this.due = false;
    if (current) this.emit(current);
  }

  /** A row ends between words if it can, and never between a character's two halves. */
  private isOver({ entries, text }: Run, next: Chunk): boolean {
    const fullness = Math.max(entries.length / MAX_CHUNKS, text.length / MAX_LENGTH);
    if (fullness < 1 && !this.due) return false;
    const seam = text.slice(-1) + next.text.slice(0, 1);
    return /\s/.test(seam) || (fullness >= 2 && !/^[\u{10000}-\u{10ffff}]/u.test(seam)) || fullness >= 3;
  }
}

export function sameMessage(a: Chunk, b: Chunk): boolean {
  return a.kind === b.kind && a.ownerId === b.ownerId && a.sessionId === b.sessionId;
}

function continues({ run, entry }: RunRow, next: Row, chunk: Chunk): boolean {
  return sameMessage(run.first, chunk) && entry.conn === next.entry.conn && entry.direction === next.entry.direction;
}
