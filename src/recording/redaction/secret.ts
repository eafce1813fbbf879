import type { Span } from "../../json/spans.ts";

export interface Secret extends Span {
  /** What the mask calls it. */
  name: string;
  /**
   * How it was found, in rising order of whose name the mask takes. A `shape` is recognised afresh each time;
   * `text` may be a peer's prose or source code; a `carrier` holds plain settings too; a `place` is meant
   * for secrets; a `known` one was learned.
   */
  found: (typeof WAYS)[number];
}

const WAYS = ["shape", "text", "carrier", "place", "known"] as const;
const MASK_START = "[redacted:";
const IN_MASK = /(?<=(?=\[redacted:[\w.-]{0,64}\])[^\]]{0,74})/y;

export function maskFor(name: string): string {
  return `${MASK_START}${name.slice(0, 64).replace(/[^\w.-]/g, "_")}]`;
}

export function holdsMask(text: string): boolean {
  return text.includes(MASK_START);
}

/** Sorts and joins overlapping secrets, and leaves alone what is already a mask. */
export function merge(secrets: Secret[], text: string): Secret[] {
  const merged: Secret[] = [];
  const fresh = holdsMask(text) ? secrets.filter((secret) => !isMasked(secret, text)) : secrets;
  if (fresh.length < 2) return fresh;
  fresh.sort((a, b) => a.start - b.start || b.end - a.end || WAYS.indexOf(b.found) - WAYS.indexOf(a.found));
  for (const secret of fresh) {
    const last = merged.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else merged.push({ ...secret });
  }
  return merged;
}

/** Whether it starts as a mask, or inside one: a learned word such as `password` is also the name of masks. */
function isMasked({ start }: Secret, text: string): boolean {
  IN_MASK.lastIndex = start;
  return IN_MASK.test(text);
}

/** The text between `from` and `to`, with merged secrets masked. */
export function splice(text: string, masks: Secret[], from = 0, to = text.length): string {
  let result = "";
  let copied = from;
  for (const { start, end, name } of masks) {
    result += text.slice(copied, start) + maskFor(name);
    copied = end;
  }
  return result + text.slice(copied, to);
}
