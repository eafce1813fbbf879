import type { Chunk } from "../../acp/chunks.ts";
import type { Entry } from "../../recording/entry.ts";
import type { Message } from "../../wire/message.ts";
import type { Finding } from "../findings.ts";
import type { Exchange } from "../observer.ts";

/** `text` is a run of chunks; `raw` is a line, or a member of a batch, that is no JSON-RPC message. */
export type RowKind = "request" | "response" | "notification" | "text" | "raw" | "stderr" | "meta";

export interface Run {
  first: Chunk;
  entries: Entry[];
  text: string;
}

/** One step of a timeline. It only points at its evidence, so a row that a filter drops costs little. */
export interface Row {
  kind: RowKind;
  /** Of a run, the first. */
  entry: Entry;
  message: Message | undefined;
  /** What a request opens or a response settles. A stray response has none. */
  exchange: Exchange | undefined;
  run: Run | undefined;
  /** It answers a guess, or what a check sent wrong on purpose. */
  provoked: boolean;
  /** What was seen at this step, for the first time or again. */
  findings: readonly Finding[];
}

export const NO_FINDINGS: readonly Finding[] = Object.freeze([]);

export function createRow(kind: RowKind, entry: Entry, findings: readonly Finding[], message?: Message): Row {
  return { kind, entry, message, exchange: undefined, run: undefined, provoked: false, findings };
}
