import { detached } from "../base/detached.ts";
import { decodeString } from "./spans.ts";

const STRING = String.raw`"[^"\\\x00-\x1f]*(?:\\.[^"\\\x00-\x1f]*)*"`;
const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?`;
/** A key with its colon, or a leaf. */
const TOKEN = new RegExp(String.raw`(${STRING})\s*:|${STRING}|${NUMBER}`, "g");

/** JSON text, cut at its strings and numbers. */
export interface Outline {
  /** What stands before, between and after the leaves: keys, brackets, `true`, `false` and `null`. */
  frame: string[];
  leaves: string[];
  /** The same for texts that differ only in their leaves' values. */
  key: string;
}

/** `source` must be valid JSON. Undefined if a literal could not make its value. */
export function outlineOf(source: string): Outline | undefined {
  const frame: string[] = [];
  const leaves: string[] = [];
  let copied = 0;
  for (const { 0: token, 1: key, index } of source.matchAll(TOKEN)) {
    // In a literal, this key would set the prototype.
    if (key && decodeString(key, { start: 0, end: key.length }) === "__proto__") return undefined;
    if (key) continue;
    frame.push(source.slice(copied, index));
    leaves.push(token);
    copied = index + token.length;
  }
  frame.push(source.slice(copied));
  return { frame, leaves, key: frame.map((part, index) => part + (leaves[index]?.[0] === '"' ? '""' : "0")).join("") };
}

/**
 * A parser for the texts of one outline: a pattern that checks every character and captures the leaves that vary,
 * and a function that returns the value as one literal. JSON is JavaScript, so the frame is that literal as it stands.
 */
export class Shape {
  /** Hits since the parser last looked. */
  hits = 0;
  /** The shape of the text that followed this one the last time. */
  next?: Shape;
  private readonly varies: boolean[];
  /** How its texts end. Most other shapes differ there, which is far quicker to see than with the pattern. */
  private readonly tail: string;
  private pattern?: RegExp;
  private build: (match: string[]) => unknown = () => undefined;

  constructor(private readonly outline: Outline) {
    this.varies = outline.leaves.map(() => false);
    this.tail = (outline.leaves.at(-1)?.[0] === '"' ? '"' : "") + outline.frame.at(-1);
  }

  /** Undefined if the text has another shape. */
  parse(source: string): unknown {
    const { tail } = this;
    if (tail !== "" && source.charCodeAt(source.length - tail.length) !== tail.charCodeAt(0)) return undefined;
    const match = this.pattern?.exec(source);
    return match ? this.build(match) : undefined;
  }

  /** Takes in another text of this outline, so that it and its like parse from now on. */
  learn({ leaves }: Outline): void {
    const { frame, leaves: first } = this.outline;
    let pattern = "";
    let literal = "";
    let captures = 0;
    for (const [index, leaf] of first.entries()) {
      this.varies[index] ||= leaf !== leaves[index];
      const [hole, read] = leaf[0] === '"' ? [STRING, "text"] : [NUMBER, "+"];
      pattern += RegExp.escape(frame[index] ?? "") + (this.varies[index] ? `(${hole})` : RegExp.escape(leaf));
      literal += frame[index] + (this.varies[index] ? `${read}(match[${++captures}])` : leaf);
    }
    this.pattern = new RegExp(`^${pattern}${RegExp.escape(frame.at(-1) ?? "")}$`);
    this.build = new Function("text", `return (match) => (${literal}${frame.at(-1)})`)(textOf);
  }
}

/** Throws on a bad escape, which the pattern lets through. */
function textOf(quoted: string): string {
  return quoted.includes("\\") ? JSON.parse(quoted) : detached(quoted.slice(1, -1));
}
