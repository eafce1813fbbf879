import { isUtf8 } from "node:buffer";
import { isDeepStrictEqual } from "node:util";
import { canonical } from "../../json/canonical.ts";
import { parseExact } from "../../json/exact.ts";
import type { Path } from "../../json/spans.ts";
import { RawJson, stringify } from "../../json/stringify.ts";
import { type JsonObject, MAX_DEPTH, parseJson } from "../../json/value.ts";
import { aroundMasks } from "../../recording/redaction/masks.ts";
import { holdsMask } from "../../recording/redaction/secret.ts";
import { type Delta, isChange, isMembers, MASKED, memberOf, namesIn, numbered, VOLATILE } from "./delta.ts";
import { isVolatileMember, steadyText } from "./volatile.ts";

/** JSON text as a value that can be compared exactly. `parsed` saves the work where it has no big integer. */
export function comparable(source: string, parsed?: unknown): unknown {
  return parsed === undefined || /\d{16}/.test(source) ? parseExact(source) : parsed;
}

export function typeOf(value: unknown): string {
  if (value instanceof RawJson) return "number";
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

/** Where two values differ. In `data`, as opposed to definitions, a member's name can make it volatile. */
export function compareValues(before: unknown, after: unknown, data = false): Delta[] {
  const comparison = new ValueComparison(data);
  comparison.values(before, after, "");
  return comparison.deltas;
}

/** Most of two values is the same, so nothing is built until they differ. `key` names the member that a value is in. */
class ValueComparison {
  readonly deltas: Delta[] = [];
  private readonly path: Path = [];

  constructor(private readonly data: boolean) {}

  values(before: unknown, after: unknown, key: string): void {
    if (before === after && !(typeof before === "string" && holdsMask(before))) return;
    if (typeOf(before) !== typeOf(after)) this.differ(before, after);
    else if (isMembers(before) && isMembers(after)) this.members(before, after);
    else if (Array.isArray(before) && Array.isArray(after)) this.lists(before, after, key);
    else this.scalars(before, after, key);
  }

  private differ(before: unknown, after: unknown, excuse?: string): void {
    this.deltas.push({ path: this.path.slice(), before, after, excuse, breaking: undefined });
  }

  private child(step: string | number, before: unknown, after: unknown, key: string): void {
    this.path.push(step);
    this.values(before, after, key);
    this.path.pop();
  }

  private members(before: JsonObject, after: JsonObject): void {
    const a = this.data ? withSteadyKeys(before, after) : before;
    const b = this.data ? withSteadyKeys(after, before) : after;
    for (const key of namesIn(a, b)) this.child(key, memberOf(a, key), memberOf(b, key), key);
  }

  /** What both lists begin and end with is set aside, so that one insertion is one change. */
  private lists(before: unknown[], after: unknown[], key: string): void {
    let [start, endA, endB] = [0, before.length, after.length];
    if (endA !== endB) {
      const hasPair = (): boolean => start < Math.min(endA, endB);
      let first: Delta[] | undefined;
      for (; hasPair(); start++) {
        first = this.tryPair(start, before[start], after[start], key);
        if (first) break;
      }
      while (hasPair() && !this.tryPair(endB - 1, before[endA - 1], after[endB - 1], key)) {
        endA--;
        endB--;
      }
      // To compare that pair again would double the work at each level of nested lists.
      if (first && hasPair()) {
        for (const delta of first) this.deltas.push(delta);
        start++;
      }
    }
    for (let at = start; at < Math.max(endA, endB); at++) {
      this.child(at, at < endA ? before[at] : undefined, at < endB ? after[at] : undefined, key);
    }
  }

  /** Compares two items. If there is a change, their deltas are taken back and returned. */
  private tryPair(index: number, before: unknown, after: unknown, key: string): Delta[] | undefined {
    const { length } = this.deltas;
    this.child(index, before, after, key);
    return this.deltas.slice(length).some(isChange) ? this.deltas.splice(length) : undefined;
  }

  private scalars(before: unknown, after: unknown, key: string): void {
    const [a, b] = [before, after].map((value) => (value instanceof RawJson ? value.source : value));
    if (before instanceof RawJson && a === b) return;
    if (this.data && (isVolatileMember(key, a) || isVolatileMember(key, b))) this.differ(before, after, VOLATILE);
    else if (typeof before === "string" && typeof after === "string") this.texts(before, after, key);
    else this.differ(before, after);
  }

  private texts(before: string, after: string, key: string): void {
    // JSON inside JSON may nest past any one text's limit.
    const [a, b] = this.data && this.path.length < MAX_DEPTH ? [before, after].map(jsonInside) : [];
    if (a && b) this.values(a, b, "");
    else
      this.differ(
        before,
        after,
        key === "blob" ? excuseFor(textInside(before), textInside(after)) : excuseFor(before, after),
      );
  }
}

/** A map may have ids or times for keys. Those that `other` lacks then pair in order. */
function withSteadyKeys(object: JsonObject, other: JsonObject): JsonObject {
  if (Object.keys(object).every((key) => Object.hasOwn(other, key))) return object;
  return numbered(
    Object.entries(object).map(([key, value]) => [Object.hasOwn(other, key) ? key : steadyText(key), value]),
  );
}

function excuseFor(before: string, after: string): string | undefined {
  const [a, b] = [steadyText(before), steadyText(after)];
  if (mayHideTheSame(aroundMasks(a), aroundMasks(b))) return MASKED;
  return a === b ? VOLATILE : undefined;
}

/** Tools return JSON inside text. */
function jsonInside(text: string): unknown {
  const json = /^\s*[{[]/.test(text) ? parseJson(text) : undefined;
  return json && comparable(text, json.value);
}

/** Resources return text inside base64. */
export function textInside(blob: string): string {
  const bytes = Buffer.from(blob, "base64");
  return isUtf8(bytes) && bytes.toString("base64") === blob ? bytes.toString() : blob;
}

/** Each side is the text around its masks. */
function mayHideTheSame(a: string[], b: string[]): boolean {
  if (a.length === 1 && b.length === 1) return false;
  if (a.length === b.length) return isDeepStrictEqual(a, b);
  const [firstA = "", firstB = "", lastA = "", lastB = ""] = [a[0], b[0], a.at(-1), b.at(-1)];
  const startsAlike = (b.length > 1 && firstA.startsWith(firstB)) || (a.length > 1 && firstB.startsWith(firstA));
  return startsAlike && (lastA.endsWith(lastB) || lastB.endsWith(lastA));
}

/** Lists whose order means nothing. A member's path ends in itself. */
export function compareSets(before: unknown[], after: unknown[]): Delta[] {
  const keyed = (list: unknown[]): Map<string, unknown> => new Map(list.map((item) => [steadyKey(item), item]));
  const [a, b] = [keyed(before), keyed(after)];
  for (const key of a.keys()) if (b.delete(key)) a.delete(key);
  const [removed, added] = [[...a.values()], [...b.values()]];
  const isMask = (item: unknown): boolean => typeof item === "string" && holdsMask(item);
  // A mask on one side may stand for any member that only the other has.
  const [maskInA, maskInB] = [removed.some(isMask), added.some(isMask)];
  const excuse = (item: unknown, otherHasMask: boolean): string | undefined =>
    otherHasMask || isMask(item) ? MASKED : undefined;
  const step = (item: unknown): string => (typeof item === "string" ? item : stringify(item));
  return [
    ...removed.map((item) => ({ path: [step(item)], before: item, excuse: excuse(item, maskInB) })),
    ...added.map((item) => ({ path: [step(item)], after: item, excuse: excuse(item, maskInA) })),
  ];
}

/** The same text for values that differ only in key order and in what is volatile inside their strings. */
export function steadyKey(value: unknown): string {
  return canonical(value, (text) => JSON.stringify(steadyText(text)));
}
