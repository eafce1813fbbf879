import { isVolatile } from "../../analysis/diff/volatile.ts";
import { UsageError } from "../../base/errors.ts";
import { formatCount } from "../../base/wording.ts";
import { plainText } from "../../json/dot-path.ts";
import { holdsMask } from "../../recording/redaction/secret.ts";
import { eachLeaf, type Node, pathOf, spellingOf, textOf, topOf } from "./nodes.ts";

const WORD = /[\w-]+/g;
export const NAMES_HANDLE = /(?:id|handle|token|ticket|key|ref|cursor)s?$/i;
// What a login returns. Any other mask is a secret of the user's.
const MASKED_TOKEN = /^"\[redacted:(?=[\w.-]*\]"$).*(?:token|session|ticket|jwt)/i;
const PROTOCOL_FIELD = /^(?:content\.\d+\.(?:type|mimeType)|resultType|_meta\..*)$/s;
// A shorter value may well turn up twice by chance.
const TELLING_LENGTH = 6;
const CONTEXT = /[^\d\n]{0,24}$/;
const MAX_ARGUMENT_VALUES = 3_000_000;
// Each takes a search of that text.
const MAX_HANDLES_IN_TEXT = 10_000;

/** A value that one call returned and a later one used. */
export interface Handle {
  /** The index of the call that returned it. */
  call: number;
  path: string;
  /** Where it is a word in a text: a regular expression whose group is the word. */
  pattern?: string;
  /** As JSON text. */
  source: string;
  /** The name of the argument that first took it. */
  key: string;
  /** The next run will probably return another. */
  opaque: boolean;
}

/** A value in a call's arguments: a handle itself, or a string made of handles and other text. */
export interface Use {
  node: Node;
  parts: Handle | (Handle | string)[];
}

/** A word in a text that could be an id. */
interface Word {
  /** As JSON text. */
  source: string;
  text: string;
  offset: number;
  /** How many words of any kind stand before it. */
  index: number;
}

interface Sighting {
  call: number;
  node: Node;
  word?: Word;
  handle?: Handle;
}

const looksMade = (word: string): boolean => word.length >= TELLING_LENGTH && /\d/.test(word) && /[a-z]/i.test(word);

/** For each call, the places in its arguments that hold what an earlier call returned. */
export function findUses(calls: { args: string; result?: string }[]): Use[][] {
  const lastTaken = lastCallToTake(calls);
  const returned = new Map<string, Sighting>();
  // What the client said first is its own, however often the peer repeats it.
  const given = new Set<string>();
  return calls.map(({ args, result }, call) => {
    const uses: Use[] = [];
    eachLeaf(args, false, (node) => {
      if (isProtocolField(node)) return;
      const use = useAt(node, returned);
      if (use) uses.push(use);
      if (node.source[0] === '"' || NAMES_HANDLE.test(node.key)) given.add(spellingOf(node));
      eachWord(node, ({ source }) => given.add(source));
    });
    const echoed = new Set(uses.map(({ node }) => node.source));
    const isWanted = (value: string): boolean =>
      (lastTaken.get(value) ?? 0) > call && !echoed.has(value) && (!holdsMask(value) || MASKED_TOKEN.test(value));
    const sight = (value: string, sighting: Sighting): boolean => {
      if (!isWanted(value) || isProtocolField(sighting.node)) return false;
      const earlier = returned.get(value);
      const counts = earlier ? replaces(sighting, earlier, value) : !given.has(value);
      if (counts) returned.set(value, sighting);
      return counts;
    };
    eachLeaf(result ?? "{}", true, (node) => {
      sight(spellingOf(node), { call, node });
      let room = MAX_HANDLES_IN_TEXT;
      eachWord(node, (word) => room > 0 && sight(word.source, { call, node, word }) && room--);
    });
    return uses;
  });
}

export function handlesIn(uses: Use[]): Handle[] {
  return [...new Set(uses.flatMap(({ parts }) => parts).filter((part) => typeof part !== "string"))];
}

/** By the index of the call that returned them. */
export function byCall(handles: Handle[]): Map<number, Handle[]> {
  const groups = new Map(handles.map(({ call }): [number, Handle[]] => [call, []]));
  for (const handle of handles) groups.get(handle.call)?.push(handle);
  return groups;
}

/** Whether the same text in an answer can only be this handle. */
export function isDistinct({ source }: Handle): boolean {
  return !holdsMask(source) && plainText(source).length >= TELLING_LENGTH;
}

/** Visits the words of a text that have a digit. */
export function eachWord(node: Node, visit: (word: Word) => unknown): void {
  const text = /\d/.test(node.source) && textOf(node);
  if (!text) return;
  let index = 0;
  for (const { 0: word, index: offset } of text.matchAll(WORD)) {
    if (/\d/.test(word)) visit({ source: `"${word}"`, text, offset, index });
    index++;
  }
}

/** For each value and word in any arguments, the last call that has it. */
function lastCallToTake(calls: { args: string }[]): Map<string, number> {
  const last = new Map<string, number>();
  let count = 0;
  for (const [call, { args }] of calls.entries()) {
    const take = (value: string): void => {
      last.set(value, call);
      if (++count <= MAX_ARGUMENT_VALUES) return;
      throw new UsageError(
        `The calls' arguments are too large: the limit is ${formatCount(MAX_ARGUMENT_VALUES)} values.`,
      );
    };
    eachLeaf(args, false, (node) => {
      take(spellingOf(node));
      eachWord(node, ({ source }) => take(source));
    });
  }
  return last;
}

function isProtocolField(node: Node): boolean {
  const top = topOf(node);
  return (top === "content" || top === "resultType" || top === "_meta") && PROTOCOL_FIELD.test(pathOf(node));
}

/** Whether a later sighting of `value` is a better source for it. */
function replaces(later: Sighting, earlier: Sighting, value: string): boolean {
  if (later.call === earlier.call) return rank(later) < rank(earlier);
  // Different counters give the same numbers, and different tokens the same mask. The latest is likeliest meant.
  return value[0] === '"' ? holdsMask(value) : NAMES_HANDLE.test(later.node.key);
}

/** Within one answer, the plainest place is the lowest. */
function rank({ node, word }: Sighting): number {
  return word ? 4 : Number(topOf(node) === "content") + 2 * Number(!NAMES_HANDLE.test(node.key));
}

function useAt(node: Node, returned: Map<string, Sighting>): Use | undefined {
  const source = spellingOf(node);
  const whole = returned.get(source);
  if (whole && isNoCoincidence(node, whole)) return { node, parts: handleOf(whole, source, node.key) };
  const parts: (Handle | string)[] = [];
  let copied = 0;
  eachWord(node, ({ source: word, text, offset }) => {
    // A flow cannot write a variable after a dollar sign.
    const sighting = looksMade(word.slice(1, -1)) && text[offset - 1] !== "$" && returned.get(word);
    if (!sighting) return;
    parts.push(text.slice(copied, offset), handleOf(sighting, word, sighting.node.key));
    copied = offset + word.length - 2;
  });
  return parts.length > 0 ? { node, parts: [...parts, textOf(node)?.slice(copied) ?? ""] } : undefined;
}

function isNoCoincidence(argument: Node, { node, word }: Sighting): boolean {
  const text = textOf(argument) ?? argument.source;
  if (!/^["\d]/.test(argument.source) || text === "") return false;
  if (word) return looksMade(text) || NAMES_HANDLE.test(argument.key);
  const bothIds = NAMES_HANDLE.test(argument.key) && NAMES_HANDLE.test(node.key);
  return text.length >= TELLING_LENGTH || bothIds || argument.key === node.key;
}

function handleOf(sighting: Sighting, source: string, key: string): Handle {
  if (sighting.handle) return sighting.handle;
  const { call, node, word } = sighting;
  const value = JSON.parse(source);
  const text = String(value);
  const made = /^[\w-]+$/.test(text) && (looksMade(text) || (NAMES_HANDLE.test(key) && /\d/.test(text)));
  sighting.handle = {
    call,
    path: pathOf(node),
    pattern: word && patternFor(word),
    source,
    key,
    opaque: made || holdsMask(source) || isVolatile(node.key, value) || /^(?:cursor|requestState|sessionId)$/.test(key),
  };
  return sighting.handle;
}

/** Finds a word by what stands before it, or where that is not telling, by counting words. */
function patternFor({ source, text, offset, index }: Word): string {
  const before = text.slice(Math.max(0, offset - 24), offset);
  // The first word may be cut, or be the end of another id.
  const context = (CONTEXT.exec(before)?.[0] ?? "").replace(/^\S+(?=\s+\S)/, "").trimStart();
  // People read this pattern in the flow, and RegExp.escape would write its spaces and first letter in hex.
  const byContext = `${context.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}([\\w-]+)`;
  if (new RegExp(byContext).exec(text)?.[1] === source.slice(1, -1)) return byContext;
  return `^[^\\w-]*(?:[\\w-]+[^\\w-]+){${index}}([\\w-]+)`;
}
