import { formatDotPath } from "../../json/dot-path.ts";
import { eachChild, rewrite, type Span } from "../../json/spans.ts";
import { parseJson } from "../../json/value.ts";

// Deeper values are taken whole.
const MAX_DEPTH = 32;

/** A value in JSON text, with its exact source. */
export interface Node extends Span {
  parent?: Node;
  /** Its key or index in the parent. */
  step: string | number;
  depth: number;
  /** The name of the member that holds it, also through lists. */
  key: string;
  source: string;
}

export function rootOf(source: string): Node {
  return { parent: undefined, step: "", depth: 0, key: "", source, start: 0, end: source.length };
}

/** As a flow writes it. */
export function pathOf({ parent, step }: Node): string {
  const own = typeof step === "number" ? String(step) : formatDotPath([step]);
  return parent?.parent ? `${pathOf(parent)}.${own}` : own;
}

/** The name of the root's member in which a value stands. */
export function topOf(node: Node): string | number {
  return node.parent?.parent ? topOf(node.parent) : node.step;
}

/**
 * The text of an object or a list; undefined for any other value. With `unpack`, also of the JSON that a string
 * holds, as dot paths see it. Offsets mean nothing from there on.
 */
export function containerIn({ source, depth }: Node, unpack: boolean): string | undefined {
  if (depth >= MAX_DEPTH) return undefined;
  if (source[0] === "{" || source[0] === "[") return source;
  if (!unpack || !/^"(?: |\\[nrt]){0,1000}[{[]/.test(source)) return undefined;
  return parseJson(JSON.parse(source))?.source.trim();
}

/** Visits the members or items of `container`, which is that of `parent`. */
export function eachMember(parent: Node, container: string, visit: (child: Node) => void): void {
  eachChild(container, (step, from, to) => {
    const padded = container.slice(from, to).trimStart();
    const source = padded.trimEnd();
    const start = parent.start + to - padded.length;
    const key = typeof step === "string" ? step : parent.key;
    visit({ parent, step, depth: parent.depth + 1, key, source, start, end: start + source.length });
  });
}

/** Visits the values that hold no others, in order. */
export function eachLeaf(source: string, unpack: boolean, visit: (leaf: Node) => void): void {
  const walk = (node: Node): void => {
    const container = containerIn(node, unpack);
    if (container === undefined) visit(node);
    else eachMember(node, container, walk);
  };
  walk(rootOf(source));
}

/** `source` with the JSON text that `replacement` gives for any of its leaves. */
export function rewriteLeaves(source: string, replacement: (leaf: Node) => string | undefined): string {
  return rewrite(
    source,
    (text, visit) => eachLeaf(text, false, visit),
    (leaf) => replacement(leaf as Node),
  );
}

export function textOf({ source }: Node): string | undefined {
  if (source[0] !== '"') return undefined;
  return source.includes("\\") ? JSON.parse(source) : source.slice(1, -1);
}

/** The same for each spelling of a string. */
export function spellingOf({ source }: Node): string {
  return source[0] === '"' && source.includes("\\") ? JSON.stringify(JSON.parse(source)) : source;
}
