import { UsageError } from "../base/errors.ts";
import { didYouMean } from "../base/nearest.ts";
import { formatCount } from "../base/wording.ts";
import { childSpans, type Path } from "../json/spans.ts";
import { UserFile } from "../json/user-file.ts";
import { asObject } from "../json/value.ts";
import { stepSchema, type WrittenStep } from "./flow-schema.ts";
import { DEFAULT_INTERVAL_MS, type Expectation, type Step } from "./step.ts";
import { ENV_PREFIX, fillVariables } from "./variables.ts";

const MAX_STEPS = 1_000_000;
const KEYS = Object.keys(stepSchema.shape);
const KEY_OF = {
  equals: "expect",
  contains: "expect_contains",
  lacks: "expect_lacks",
  exists: "expect_exists",
} as const;
const PATH_INTO_VARIABLE = /(?<!\$)\$\{([\w-]+)[.[]/g;

/** Throws for a place in the current step. */
type Refuse = (path: Path, problem: string) => never;

/** A flow as `--calls` takes it: JSON, or `@FILE`. */
export function readCalls(calls: string): Step[] {
  if (calls.startsWith("@")) return readFlowIn({ file: calls.slice(1), keys: [] });
  if (/^[^[{]+\.json[lc]?$/.test(calls)) throw new UsageError(`For a file, write --calls @${calls}`);
  return readFlow(new UserFile("--calls", calls, { list: true }), []);
}

/** A file that is a flow, or that holds one under `keys`. */
export function readFlowIn({ file, keys }: { file: string; keys: Path }): Step[] {
  return readFlow(UserFile.read(file, { list: keys.length === 0 }), keys);
}

/** All that can be wrong with a flow is found here, before anything runs. */
function readFlow(file: UserFile, keys: Path): Step[] {
  const steps = file.valueAt(...keys);
  if (!Array.isArray(steps) || steps.length === 0) throw file.errorAt(keys, "the flow has no steps");
  if (steps.length > MAX_STEPS) {
    throw file.errorAt(keys, `the flow has more steps than the limit of ${formatCount(MAX_STEPS)}`);
  }
  const saved = new Set<string>();
  const list = file.sourceAt(...keys) as string;
  return childSpans(list).map(({ start, end }, index) => {
    const source = list.slice(start, end);
    const refuse = (path: Path, problem: string): never => {
      throw file.errorAt([...keys, index, ...path], `step ${index + 1}: ${problem}`);
    };
    const unknown = Object.keys(asObject(steps[index])).find((key) => !KEYS.includes(key));
    if (unknown !== undefined) {
      const advice = didYouMean(unknown, KEYS) || ` A step has: ${KEYS.join(", ")}.`;
      throw file.errorAt([...keys, index, unknown], `step ${index + 1} has the unknown key "${unknown}".${advice}`);
    }
    const step = stepFrom(file.as(stepSchema, ...keys, index), source, refuse);
    if (source.includes("${")) checkVariables(step, saved, refuse);
    for (const { name } of step.save) saved.add(name);
    return step;
  });
}

function checkVariables({ args, elicit, expectations }: Step, saved: Set<string>, refuse: Refuse): void {
  const check = (path: Path, source = ""): void => {
    const holder = [...source.matchAll(PATH_INTO_VARIABLE)].find(([, name = ""]) => saved.has(name))?.[1];
    if (holder) refuse(path, `a variable has no paths. Save the part of "${holder}" under a name of its own.`);
    fillVariables(source, (name) => {
      const problem = whyUnknown(name, saved);
      return problem ? refuse(path, problem) : "null";
    });
  };
  check(["args"], args);
  check(["elicit"], elicit);
  for (const { kind, path, wanted } of expectations) check([KEY_OF[kind], path], wanted);
}

function whyUnknown(name: string, saved: Set<string>): string | undefined {
  if (name.startsWith(ENV_PREFIX)) {
    const variable = name.slice(ENV_PREFIX.length);
    return process.env[variable] === undefined ? `${variable} is not set in the environment.` : undefined;
  }
  if (saved.has(name)) return undefined;
  return `no earlier step saves "${name}".${didYouMean(name, saved) || ` For the text itself, write $\${${name}}.`}`;
}

/** The text of each member. JSON would keep only the last of two equal keys, and so drop a check without a word. */
function membersOf(source: string, path: Path, refuse: Refuse): Map<string, string> {
  const members = new Map<string, string>();
  for (const { key, start, end } of childSpans(source)) {
    if (members.has(String(key))) refuse([...path, key], `the key "${key}" stands twice.`);
    members.set(String(key), source.slice(start, end));
  }
  return members;
}

function stepFrom(step: WrittenStep, source: string, refuse: Refuse): Step {
  const members = membersOf(source, [], refuse);
  const expectations: Expectation[] = [];
  for (const kind of ["equals", "contains", "lacks"] as const) {
    const key = KEY_OF[kind];
    if (!step[key]) continue;
    for (const [path, text] of membersOf(members.get(key) as string, [key], refuse)) {
      const texts = kind !== "equals" && text.startsWith("[") ? membersOf(text, [], refuse).values() : [text];
      for (const wanted of texts) expectations.push({ kind, path, wanted });
    }
  }
  for (const path of step.expect_exists ?? []) expectations.push({ kind: "exists", path });
  return {
    tool: step.tool,
    args: members.get("args"),
    expectations,
    expectError: step.expect_error ?? false,
    save: Object.entries(step.save ?? {}).map(([name, at]) =>
      typeof at === "string" ? { name, path: at } : { name, ...at },
    ),
    delayMs: step.delay_ms,
    retries: step.retries ?? 0,
    intervalMs: step.interval_ms ?? DEFAULT_INTERVAL_MS,
    roots: step.roots,
    elicit: members.get("elicit"),
    sample: step.sample,
  };
}
