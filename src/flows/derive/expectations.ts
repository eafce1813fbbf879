import { textInside } from "../../analysis/diff/values.ts";
import { isVolatile, isVolatileMember, steadyText } from "../../analysis/diff/volatile.ts";
import { RawJson } from "../../json/stringify.ts";
import { replaceMasks } from "../../recording/redaction/masks.ts";
import { escapeVariables } from "../variables.ts";
import { containerIn, eachMember, type Node, pathOf, rootOf, spellingOf, textOf } from "./nodes.ts";

// What a revision adds to every result, and what `expect_error` says already.
const NOT_THE_TOOLS = ["_meta", "resultType", "ttlMs", "cacheScope", "isError"];
// The second is the variable by which wiredbg knows a child's descendants.
const NEVER_EXPECTED = /^(?:_meta$|WIREDBG_TREE_)/;
const NUL_OR_ID = /\0|(?<![\w-])[A-Za-z_-]*\d[\w-]*/g;
const PLACEHOLDER = /<(?:id|time|temp|port)>/;
// A short value reads best whole. A long one is taken apart, so that a failure names the place.
const WHOLE_CHARACTERS = 200;
const MAX_ITEMS = 100;
export const MAX_CHECKS = 1_000_000;

/** One thing that the next run's answer must satisfy, at `node` or at its length. */
export type Check = { node: Node } & (
  | { kind: "expect" | "length"; value: unknown }
  | { kind: "contains"; value: string | string[] }
  | { kind: "exists"; value?: undefined }
);

/** What stands for a value that varies between runs: a variable's name, or null where none holds it yet. */
export type Varying = (source: string, key: string) => string | null | undefined;

/** What the next run must answer, if it behaves as this one did. */
export function checksFor(result: string, varying: Varying): Check[] {
  const checks: Check[] = [];
  const root = rootOf(result);
  eachMember(root, containerIn(root, false) ?? "{}", (node) => {
    if (!NOT_THE_TOOLS.includes(node.key)) addChecks(node, varying, checks);
  });
  return checks;
}

export function pathToCheck({ node, kind }: Check): string {
  return kind === "length" ? `${pathOf(node)}.length` : pathOf(node);
}

/** Says whether nothing in `node` varies, so that it could be expected as it stands. */
function addChecks(node: Node, varying: Varying, checks: Check[]): boolean {
  const container = containerIn(node, true);
  const whole = (): Check => ({ node, kind: "expect", value: new RawJson(node.source) });
  if (container === undefined) {
    const loose = checkOfLeaf(node, varying);
    checks.push(loose ?? whole());
    return !loose;
  }
  const start = checks.length;
  const length: Check = { node, kind: "length", value: 0 };
  if (container[0] === "[") checks.push(length);
  let literal = !node.source.includes("${");
  let count = 0;
  eachMember(node, container, (child) => {
    const isChecked = ++count <= MAX_ITEMS;
    if (NEVER_EXPECTED.test(child.key)) literal = false;
    else if (isChecked || literal) literal = addChecks(child, varying, isChecked ? checks : []) && literal;
  });
  length.value = count;
  const fitsWhole = node.source.length <= WHOLE_CHARACTERS || count > MAX_ITEMS || count === 0;
  if (literal && fitsWhole) checks.splice(start, checks.length, whole());
  // Past that, the flow is refused anyway.
  checks.length = Math.min(checks.length, MAX_CHECKS + 1);
  return literal;
}

/** Undefined for a value that can be expected as it stands. */
function checkOfLeaf(node: Node, varying: Varying): Check | undefined {
  const exists: Check = { node, kind: "exists" };
  const text = textOf(node);
  const name = varying(spellingOf(node), node.key);
  if (name) return { node, kind: "expect", value: `\${${name}}` };
  if (name === null || isVolatileMember(node.key, text ?? JSON.parse(node.source))) return exists;
  if (text === undefined) return undefined;
  if (node.key === "blob" && isVolatile("", textInside(text))) return exists;
  const stretches = steadyStretches(text, varying);
  if (stretches.length === 1) return stretches[0] === text ? undefined : { node, kind: "expect", value: stretches[0] };
  const telling = [...new Set(stretches.filter((stretch) => /[\p{L}\p{N}]/u.test(stretch)))];
  if (telling[0] === undefined) return exists;
  return { node, kind: "contains", value: telling.length > 1 ? telling : telling[0] };
}

/** The text between the parts that vary, as a flow must write it. */
function steadyStretches(text: string, varying: Varying): string[] {
  // A NUL stands for each variable while the text around it is searched for what varies.
  const names: string[] = [];
  const marked = replaceMasks(text, () => "<id>").replace(NUL_OR_ID, (word, offset, whole) => {
    const name = word === "\0" ? null : varying(`"${word}"`, "");
    if (name === undefined) return word;
    if (name === null || whole[offset - 1] === "$") return "<id>";
    names.push(name);
    return "\0";
  });
  let next = 0;
  return steadyText(marked)
    .split(PLACEHOLDER)
    .map((stretch) => escapeVariables(stretch).replaceAll("\0", () => `\${${names[next++]}}`));
}
