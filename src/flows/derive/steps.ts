import { UsageError } from "../../base/errors.ts";
import { formatCount } from "../../base/wording.ts";
import { sourceAt } from "../../json/spans.ts";
import { RawJson } from "../../json/stringify.ts";
import type { JsonObject } from "../../json/value.ts";
import type { ClientAnswers } from "../../mcp/client-answers.ts";
import { callFailed } from "../../mcp/tools.ts";
import { replaceMasks, variableForMask } from "../../recording/redaction/masks.ts";
import { maskFor } from "../../recording/redaction/secret.ts";
import { errorOf, type Message } from "../../wire/message.ts";
import { ENV_PREFIX, escapeVariables } from "../variables.ts";
import { type Check, checksFor, MAX_CHECKS, pathToCheck, type Varying } from "./expectations.ts";
import { findUses, handlesIn, type Use } from "./handles.ts";
import { rewriteLeaves, textOf } from "./nodes.ts";
import { findPolls, showsProgress, workWordsIn } from "./polling.ts";
import { SavedValues } from "./saved-values.ts";

// A path repeats every key above it, so paths can outgrow the answers by far.
const MAX_PATH_CHARACTERS = 100_000_000;
const MAX_UNSAID = 100;
const MAX_UNSAID_LENGTH = 200;

export interface RecordedCall {
  tool: string;
  /** JSON text. */
  args: string;
  response: Message;
  /** When it was made, in milliseconds. It sets how long a poll may take. */
  t?: number;
  /** What the client said when the server asked. */
  answers?: ClientAnswers;
  /** What else it said then, which a flow cannot: its model's name, and those of its roots. */
  unsaid?: string[];
}

/** Where a flow's paths start. */
export function answerOf(response: Message): string {
  return errorOf(response)
    ? `{"error":${sourceAt(response.source, "error")}}`
    : (sourceAt(response.source, "result") ?? "null");
}

/**
 * The steps of a flow that makes these calls again and expects the same answers. They hold `RawJson`, so they
 * are written with `stringify` or `printableJson`. A mask in an argument becomes `${env:NAME}`.
 */
export function stepsFor(recorded: RecordedCall[]): JsonObject[] {
  const calls = recorded.map((call) => ({ call, args: call.args, result: answerOf(call.response) }));
  const firstUses = findUses(calls);
  const polls = findPolls(
    calls.map(({ call: { tool, t }, args, result }, index) => {
      const [handle] = handlesIn(firstUses[index] ?? []);
      return { name: tool, key: `${tool} ${args}`, result, t, since: handle && (recorded[handle.call]?.t ?? 0) };
    }),
  );
  const kept = calls
    .map(({ call, args, result }, index) => ({ call, args, result, poll: polls.get(index) }))
    .filter(({ poll }) => poll !== "early");
  // What only a dropped call returned cannot be saved.
  const uses = kept.length < calls.length ? findUses(kept) : firstUses;
  const variables = new SavedValues(handlesIn(uses.flat()));
  const said = workWordsIn(polls.size > 0 ? kept.map(({ args }) => args) : []);
  const used = { checks: 0, characters: 0 };
  const entryOf = (check: Check): [string, unknown] => {
    const path = pathToCheck(check);
    used.characters += path.length;
    if (++used.checks <= MAX_CHECKS && used.characters <= MAX_PATH_CHARACTERS) return [path, check.value];
    const limit = `${formatCount(MAX_CHECKS)} checks, with ${formatCount(MAX_PATH_CHARACTERS)} characters of paths`;
    throw new UsageError(`The flow is too large: the limit is ${limit}.`);
  };
  return kept.map(({ call: { tool, response, answers, unsaid }, args, result, poll }, index) => {
    const handles = variables.at(index, uses[index] ?? []);
    const varying: Varying = (source, key) =>
      poll === "unfinished" && showsProgress(source, key, said) ? null : handles(source, key);
    const checks = checksFor(masking(result, unsaid), varying);
    const entriesOf = (...kinds: Check["kind"][]): [string, unknown][] =>
      checks.filter(({ kind }) => kinds.includes(kind)).map(entryOf);
    const save = variables.savedBy(index);
    const saved = new Set(save.values());
    const unsaved = entriesOf("exists").flatMap(([path]) => (saved.has(path) ? [] : path));
    const written = writeArguments(args, uses[index] ?? [], variables);
    return {
      tool,
      args: /^\{\s*\}$/.test(written) ? undefined : new RawJson(written),
      roots: answers?.roots,
      elicit: answers?.elicit && new RawJson(writeArguments(answers.elicit.source, [], variables)),
      sample: answers?.sample,
      expect_error: callFailed(response) || undefined,
      expect: objectOf(entriesOf("expect", "length")),
      expect_contains: objectOf(entriesOf("contains")),
      expect_exists: unsaved.length > 0 ? unsaved : undefined,
      save: objectOf([...save]),
      ...(typeof poll === "object" ? { retries: poll.retries, interval_ms: poll.intervalMs } : {}),
    };
  });
}

/** `result` with a mask wherever a string repeats one of the `unsaid` words, so that nothing is expected there. */
function masking(result: string, unsaid: string[] = []): string {
  const words = [...new Set(unsaid)].filter(({ length }) => length <= MAX_UNSAID_LENGTH).slice(0, MAX_UNSAID);
  if (words.length === 0) return result;
  // Not in a path, nor as a key of the JSON in a text.
  const word = new RegExp(`(?<![\\w/-])(?:${words.map(RegExp.escape).join("|")})(?![\\w/-]|"\\s*:)`, "g");
  return rewriteLeaves(result, (node) => {
    const text = textOf(node);
    const masked = text?.replace(word, maskFor("client"));
    return masked === text ? undefined : JSON.stringify(masked);
  });
}

function objectOf(members: [string, unknown][]): JsonObject | undefined {
  return members.length > 0 ? Object.fromEntries(members) : undefined;
}

export function writeArguments(args: string, uses: Use[], variables: SavedValues): string {
  const literal = (text: string): string =>
    replaceMasks(escapeVariables(text), (name) => `\${${ENV_PREFIX}${variableForMask(name)}}`);
  const partsAt = new Map(uses.map(({ node, parts }) => [node.start, [parts].flat()]));
  return rewriteLeaves(args, (node) => {
    const text = textOf(node);
    const written =
      partsAt
        .get(node.start)
        ?.map((part) => (typeof part === "string" ? literal(part) : `\${${variables.nameOf(part)}}`))
        .join("") ??
      (text && literal(text));
    return written === text ? undefined : JSON.stringify(written);
  });
}
