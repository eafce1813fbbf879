import { DEFAULT_INTERVAL_MS } from "../step.ts";
import { eachLeaf, textOf } from "./nodes.ts";

const AT_WORK = /\b(?:running|in[ _-]?progress|processing|working|starting|building|busy)\b/i;
const WAITING = /\b(?:pending|queued|waiting|not (?:yet )?(?:ready|done|finished))\b/i;
const MEASURES_PROGRESS = /progress|percent|remaining|^eta/i;
const FINISHED = /\b(?:done|completed?|finished|succeeded|ready|failed)\b/i;
const FINISHED_FLAG = /^(?:is_?)?(?:done|completed?|finished|ready)$/i;
const ASKS_ONLY = /get|status|poll|check|wait|result|read|fetch/i;
const ACTS = /^(?:set|update|put|add|create|start|run|submit|delete|remove|cancel|mark)(?![a-z])/;
const STATE_LENGTH = 200;
const MIN_INTERVAL_MS = 50;
const MAX_INTERVAL_MS = 1000;
// A fresh run gets several times as long as the recorded one took, since machines differ.
const PATIENCE = 3;
const MIN_WAIT_MS = 2000;
const MAX_WAIT_MS = 600_000;

export interface PolledCall {
  /** A tool's, or a method's. */
  name: string;
  /** Equal for calls that ask the same. */
  key: string;
  result?: string;
  t?: number;
  /** When the work that it asks about began, if it takes a handle. */
  since?: number;
}

/** A later call stands for an `early` one. An `unfinished` one has no such call, and its answer depends on timing. */
export type Poll = "early" | "unfinished" | { retries: number; intervalMs: number };

/** Whether a short text in an answer has one of `words`, or a flag for being finished is `flag`. */
function says(result: string | undefined, words: RegExp[], flag: string): boolean {
  let found = false;
  eachLeaf(result ?? "null", true, (node) => {
    if (found || node.source.length >= STATE_LENGTH) return;
    const text = textOf(node);
    found = text ? words.some((word) => word.test(text)) : node.source === flag && FINISHED_FLAG.test(node.key);
  });
  return found;
}

/** Whether an answer says that its work goes on. */
export function looksUnfinished(result: string | undefined): boolean {
  return says(result, [AT_WORK, WAITING], "false");
}

export function looksFinished(result: string | undefined): boolean {
  return says(result, [FINISHED], "true");
}

/** The words of the client's own that `showsProgress` would take for a sign of work. */
export function workWordsIn(allArgs: string[]): Set<string> {
  const said = new Set<string>();
  for (const args of allArgs) eachLeaf(args, false, ({ source }) => AT_WORK.test(source) && said.add(source));
  return said;
}

/** In an answer that says that its work goes on: whether this value depends on the moment of asking. */
export function showsProgress(source: string, key: string, saidByClient: Set<string>): boolean {
  if (MEASURES_PROGRESS.test(key)) return true;
  return source.length < STATE_LENGTH && AT_WORK.test(source) && !saidByClient.has(source);
}

/** Finds the calls that wait for work to end, by their index. */
export function findPolls(calls: PolledCall[]): Map<number, Poll> {
  const polls = new Map<number, Poll>();
  const repeats = new Map<string, number>();
  for (const { key } of calls) repeats.set(key, (repeats.get(key) ?? 0) + 1);
  const inOwnWords = waitsInOwnWords(calls);
  // The waits that are under way. Several may take turns; any other call ends them, as it may be what they wait for.
  const waits = new Map<string, number[]>();
  for (const [index, call] of calls.entries()) {
    const { name, key, result, since } = call;
    const asksOnly = !ACTS.test(name) && since !== undefined && ASKS_ONLY.test(name);
    const mayPoll = asksOnly || (!ACTS.test(name) && (repeats.get(key) ?? 0) > 1);
    const earlier = waits.get(key) ?? [];
    if (mayPoll && (inOwnWords.has(index) || looksUnfinished(result))) {
      earlier.push(index);
      waits.set(key, earlier);
      polls.set(index, "unfinished");
    } else if (earlier.length > 0 || (asksOnly && looksFinished(result))) {
      for (const early of earlier) polls.set(early, "early");
      polls.set(index, patienceFor(call, calls[earlier[0] ?? index] as PolledCall, earlier.length));
      waits.delete(key);
    } else waits.clear();
  }
  return polls;
}

/** A peer may have other words for "not yet". One call, made until its answer changed or said "done", is a wait too. */
function waitsInOwnWords(calls: PolledCall[]): Set<number> {
  const early = new Set<number>();
  let start = 0;
  for (const [end, last] of calls.entries()) {
    if (calls[end + 1]?.key === last.key) continue;
    const answers = calls.slice(start, end).map(({ result }) => result);
    const changedAtLast =
      answers.length > 1 && answers.every((answer) => answer === answers[0]) && answers[0] !== last.result;
    const finishedAtLast = answers.length > 0 && looksFinished(last.result) && !answers.some(looksFinished);
    if (changedAtLast || finishedAtLast) for (let index = start; index < end; index++) early.add(index);
    start = end + 1;
  }
  return early;
}

function patienceFor({ t = 0, since }: PolledCall, first: PolledCall, repeats: number): Poll {
  const gap = repeats > 0 ? (t - (first.t ?? 0)) / repeats : DEFAULT_INTERVAL_MS;
  const intervalMs = Math.min(MAX_INTERVAL_MS, Math.ceil(Math.max(gap, 1) / MIN_INTERVAL_MS) * MIN_INTERVAL_MS);
  const waitMs = Math.max(MIN_WAIT_MS, Math.min(MAX_WAIT_MS, PATIENCE * (t - (since ?? first.t ?? t))));
  return { retries: Math.max(PATIENCE * repeats, Math.ceil(waitMs / intervalMs)), intervalMs };
}
