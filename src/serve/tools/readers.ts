import * as z from "zod";
import { diff as diffJob } from "../../jobs/diff.ts";
import { lint as lintJob } from "../../jobs/lint.ts";
import { trace as traceJob } from "../../jobs/show/trace.ts";
import { DIRECTIONS } from "../../recording/entry.ts";
import { objects, SOURCE, text } from "../shapes.ts";
import { itemsThatFit, PAGE_ROOM } from "../shorten.ts";
import { defineTool } from "../tool.ts";

// Escaping can double a frame's text.
const FRAME_PART_LENGTH = 10_000;

const pattern = z.string().min(1).max(1000);
const limit = z.int().min(1).max(500).default(50).describe("The most items to return.");
const offset = z.int().min(0).default(0).describe("The `next_offset` of the page before.");
const next_offset = z.int().describe("Absent on the last page.");

function page<T>(all: T[], at: { offset: number; limit: number }, noun: string): [T[], object] {
  const items = itemsThatFit(all.slice(at.offset, at.offset + at.limit));
  const end = at.offset + items.length;
  const left = all.length - end;
  return [items, left > 0 ? { next_offset: end, omitted: `${left} more ${noun}: call again with offset ${end}.` } : {}];
}

export const trace = defineTool({
  name: "trace",
  description:
    "A page of a run's timeline: requests with their answers and latency, stderr, and findings in place. With `line`, one frame whole.",
  effect: "reads",
  input: {
    ...SOURCE,
    method: z
      .union([pattern, z.array(pattern)])
      .optional()
      .describe("Globs for a method, or for the kind of a session update."),
    direction: z.enum(DIRECTIONS).optional(),
    grep: pattern.optional().describe("A regular expression that the line must match."),
    errors: z.boolean().optional().describe("Only errors, and lines with a finding."),
    after: z.int().min(0).optional().describe("Start after this line: the `next_after` of the page before."),
    limit,
    line: z.int().min(1).optional().describe("Give this line's exact text, in parts if it is long."),
    offset: offset.describe("With `line`: the `next_offset` of the part before."),
  },
  output: {
    jsonl: z.string().nullable(),
    steps: objects,
    next_after: z.int().nullable(),
    next_offset,
    findings: objects,
  },
  async run({ handle, recording, method, direction, offset, ...filters }, { studio, signal }) {
    const file = studio.recordingOf({ handle, recording });
    const chosen = { method: method === undefined ? undefined : [method].flat(), direction: direction && [direction] };
    const found = await studio.read(traceJob, { ...filters, ...chosen, file, room: PAGE_ROOM }, signal);
    const [whole] = found.steps;
    if (filters.line !== undefined && whole) {
      let end = offset + FRAME_PART_LENGTH;
      if (/[\udc00-\udfff]/.test(whole.text[end] ?? "")) end++;
      const left = whole.text.length - end;
      const more =
        left > 0 ? { next_offset: end, omitted: `${left} more characters: call again with offset ${end}.` } : {};
      return { ...found, steps: [{ ...whole, text: whole.text.slice(offset, end) }], ...more };
    }
    const more = found.next_after === null ? "" : `More follows: call again with after ${found.next_after}. `;
    return { ...found, omitted: `${more}Frames are summarised: \`line\` gives one whole.` };
  },
});

export const lint = defineTool({
  name: "lint",
  description:
    "What is wrong in a run, whose fault it is and what to do, the most important first. Each finding cites a line for `trace`.",
  effect: "reads",
  input: {
    ...SOURCE,
    severity: z.enum(["error", "warning", "info"]).default("info").describe("The least severity to show."),
    ignore: z.array(z.string()).optional().describe("Rules to leave out."),
    offset,
    limit,
  },
  output: {
    ok: z.boolean().describe("No finding is an error."),
    jsonl: z.string().nullable(),
    findings: objects,
    next_offset,
  },
  async run(args, { studio, signal }) {
    const jsonl = studio.recordingOf(args);
    const { ok, findings } = await studio.read(lintJob, { files: [jsonl], ignore: args.ignore }, signal);
    const hidden = { error: ["warning", "info"], warning: ["info"], info: [] as string[] }[args.severity];
    const [shown, more] = page(
      findings.filter(({ severity }) => !hidden.includes(severity)),
      args,
      "findings",
    );
    return { ok, jsonl, findings: shown, ...more };
  },
});

export const diff = defineTool({
  name: "diff",
  description:
    "What differs between two runs: versions, capabilities, tools and their schemas, and the results of the same calls.",
  effect: "reads",
  input: {
    a: text("The earlier run: a handle, or a recording's path or file name."),
    b: text("The later run."),
    ignore: z.array(pattern).optional().describe("Paths that are no difference."),
    offset,
    limit,
  },
  output: { same: z.boolean(), change_count: z.int(), breaking_count: z.int(), changes: objects, next_offset },
  async run(args, { studio, signal }) {
    const fileOf = (name: string): string =>
      studio.recordingOf(/^h\d+$/.test(name) ? { handle: name } : { recording: name });
    const options = { a: fileOf(args.a), b: fileOf(args.b), ignore: args.ignore };
    const { changes, volatile, not_compared, ...summary } = await studio.read(diffJob, options, signal);
    const [shown, more] = page(changes, args, "changes");
    return {
      ...summary,
      changes: shown,
      not_compared_count: not_compared.length,
      not_compared: not_compared.slice(0, 5),
      ...more,
    };
  },
});
