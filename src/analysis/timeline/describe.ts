import { updateIn } from "../../acp/updates.ts";
import { clip } from "../../base/wording.ts";
import { asString } from "../../json/value.ts";
import { type Direction, roundMs } from "../../recording/entry.ts";
import { errorOf, idOf, paramsOf, resultOf } from "../../wire/message.ts";
import type { Finding } from "../findings.ts";
import type { Row, RowKind } from "./row.ts";
import { summaryOf } from "./summary.ts";

/** `refused` is the expected answer to a guess, or to what a check sent wrong on purpose. */
export type Outcome = "ok" | "error" | "refused" | "stray";

/** A row as plain data. */
export interface Step {
  kind: RowKind;
  line: number;
  t: number;
  direction: Direction;
  conn: number;
  /** The method (of a response, its request's), the kind of a session update, or the event. */
  name: string;
  /** The tool, prompt or resource that is asked for. */
  subject?: string;
  /** As JSON text. */
  id?: string;
  outcome?: Outcome;
  request_line?: number;
  latency_ms?: number;
  chunks?: number;
  last_line?: number;
  /** The whole text of a run of chunks; of anything else, a summary. */
  text: string;
  findings?: readonly Finding[];
}

/** In characters. Laid out for a terminal, text can grow twentyfold. */
export const MAX_TEXT_LENGTH = 4e6;

const FAILURE_EVENTS = new Set<unknown>(["timeout", "spawn_error", "failure", "oversize", "http_error"]);
const SUBJECT_KEYS = new Map([
  ["tools/call", "name"],
  ["prompts/get", "name"],
  ["resources/read", "uri"],
]);

export function methodOf({ exchange, message }: Row): string | undefined {
  return exchange?.method ?? asString(message?.value.method);
}

export function nameOf(row: Row): string {
  const update = row.message && updateIn(row.message, undefined);
  return asString(update?.sessionUpdate) ?? methodOf(row) ?? row.entry.event ?? row.kind;
}

function outcomeOf({ kind, message, exchange, entry, provoked }: Row): Outcome | undefined {
  if (kind === "meta") return FAILURE_EVENTS.has(entry.event) ? "error" : undefined;
  if (!message) return undefined;
  if (kind !== "response") return updateIn(message, undefined)?.status === "failed" ? "error" : undefined;
  if (!errorOf(message) && resultOf(message).isError !== true) return exchange ? "ok" : "stray";
  return provoked ? "refused" : "error";
}

/** HTTP adds two events to every frame. Unless one is a refusal or has a finding, it is only noise. */
export function isRoutine({ entry: { event, meta }, findings }: Row): boolean {
  return (
    findings.length === 0 &&
    (event === "http_request" || (event === "http_response" && typeof meta?.status === "number" && meta.status < 300))
  );
}

/** Whether `--errors` shows it. */
export function isTrouble(row: Row): boolean {
  return outcomeOf(row) === "error" || row.findings.some(({ severity }) => severity !== "info");
}

/** `limit` bounds the summary. */
export function describeRow(row: Row, limit: number): Step {
  const { kind, entry, message, exchange, run, findings } = row;
  const { line, t, direction, conn } = entry;
  const subjectKey = exchange && SUBJECT_KEYS.get(exchange.method);
  const request = kind === "response" ? exchange?.entry : undefined;
  return {
    kind,
    line,
    t,
    direction,
    conn,
    name: nameOf(row),
    subject: subjectKey && asString(paramsOf(exchange.request)[subjectKey]),
    id: exchange?.id ?? (message && idOf(message)),
    outcome: outcomeOf(row),
    request_line: request?.line,
    latency_ms: request && roundMs(t - request.t),
    chunks: run?.entries.length,
    last_line: run?.entries.at(-1)?.line,
    text: run ? clip(run.text, MAX_TEXT_LENGTH).toWellFormed() : summaryOf(row, limit),
    findings: findings.length > 0 ? findings : undefined,
  };
}
