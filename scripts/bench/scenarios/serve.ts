import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { writeRecording } from "../inputs/recordings.ts";
import type { Scenario } from "../measure.ts";
import { peer, wiredbg } from "../programs.ts";

type Call = [tool: string, args?: object, copies?: number];

/** See serve-client.mjs. */
interface Plan {
  first?: Call[];
  each?: Call[];
  timed: Call;
  times?: number;
}

const entry = (name: string, ...args: string[]): object => ({
  command: process.execPath,
  args: [...peer(name).slice(1), ...args],
});
const TARGETS = {
  mcpServers: {
    instant: entry("instant-server.mjs"),
    small: entry("heavy-server.mjs", "10"),
    large: entry("heavy-server.mjs", "5000"),
  },
  agents: {
    terse: entry("flood-agent.mjs", "10", "20", "varied"),
    flood: entry("flood-agent.mjs", "1000000", "20", "varied"),
  },
};
const MANY_TARGETS = Array.from({ length: 5000 }, (_, n) => [`server-${n}`, entry("heavy-server.mjs", `${n}`)]);
const FOLDER = path.join(os.tmpdir(), `wiredbg-bench-${process.pid}-serve`);

const client = (plan: Plan, server: string[]): string[] => [
  ...peer("serve-client.mjs"),
  JSON.stringify(plan),
  ...server,
];
const open = (target: string): Call => ["open", { target }];
const onHandle = (tool: string, args: object = {}, copies = 1): Call => [tool, { handle: true, ...args }, copies];
const call = (args: object): Call => onHandle("call", { tool: "tool_0", args, wait_ms: 60_000 });
const hang = (copies: number): Call => onHandle("call", { tool: "tool_0", args: { hang: true }, wait_ms: 0 }, copies);
const prompt = onHandle("prompt", { text: "go", wait_ms: 60_000 });

function row(name: string, plan: Plan, { config = TARGETS as object, flags = [] as string[] } = {}): Scenario {
  return {
    name: `serve ${plan.timed[0]}: ${name}`,
    selfTimed: true,
    runs: 1,
    files: { "wiredbg.json": JSON.stringify(config) },
    contenders: [{ name: "wiredbg", command: client(plan, [...wiredbg, "serve", ...flags]) }],
  };
}

/** A row whose `serve` reads a folder that `fill` has filled. */
function reading(name: string, plan: Plan, fill: () => void): Scenario {
  const prepare = async (): Promise<() => void> => {
    fs.mkdirSync(FOLDER);
    fill();
    return () => fs.rmSync(FOLDER, { recursive: true });
  };
  return { ...row(name, plan, { flags: ["--out", FOLDER] }), prepare };
}

function readers(entries: number, times: number): Scenario[] {
  const recording = "run.jsonl";
  const calls: Call[] = [
    ["status", { recording }],
    ["trace", { recording, after: entries - 50 }],
    ["lint", { recording }],
    ["diff", { a: recording, b: recording }],
    ["issue_create", { recording, title: "It fails", expected: "a row", actual: "none" }],
  ];
  const fill = (): void => writeRecording("mcp", entries, path.join(FOLDER, recording));
  const name = (tool: string): string =>
    `${tool === "trace" ? "the last page of " : ""}${entries.toLocaleString("en-US")} entries`;
  return calls.map((timed) => reading(name(timed[0]), { timed, times }, fill));
}

function manyRecordings(): void {
  for (let n = 0; n < 10_000; n++) fs.writeFileSync(path.join(FOLDER, `run-${n}.jsonl`), "");
}

const throughServe = row("one round trip", { first: [open("instant")], timed: call({ n: 1 }), times: 2000 });
const direct = client({ timed: ["tool_0", { n: 1 }], times: 2000 }, peer("instant-server.mjs"));

export const SCENARIOS: Scenario[] = [
  row("one", { timed: ["ping"], times: 500 }),
  row("10,000 at once", { timed: ["ping", {}, 10_000] }),
  row("the catalogue and 5 more", { timed: ["targets"], times: 5 }),
  row("5,000", { timed: ["targets"], times: 3 }, { config: { mcpServers: Object.fromEntries(MANY_TARGETS) } }),
  row("one handle", { first: [open("small")], timed: ["handles"], times: 50 }),
  reading("10,000 recordings", { timed: ["handles"], times: 3 }, manyRecordings),
  row("10 tools", { timed: open("small"), times: 3 }),
  row("5,000 tools", { timed: open("large"), times: 3 }),
  row("10 tools", { first: [open("small")], timed: onHandle("restart"), times: 3 }),
  row("5,000 tools", { first: [open("large")], timed: onHandle("restart") }),
  row("an idle server", { each: [open("small")], timed: onHandle("close"), times: 3 }),
  row("1,000 running calls", { first: [open("small"), hang(1000)], timed: onHandle("close") }),
  { ...throughServe, contenders: [...throughServe.contenders, { name: "no wiredbg", command: direct }] },
  row("a result of 200,000 rows, 15 MB", { first: [open("small")], timed: call({ rows: 200_000 }) }),
  row("500,000 lines on stderr", { first: [open("small")], timed: call({ noise: 500_000 }) }),
  row("10 chunks", { first: [open("terse")], timed: prompt, times: 50 }),
  row("1,000,000 chunks", { first: [open("flood")], timed: prompt }),
  row("a ping", { first: [open("small")], timed: onHandle("request", { method: "ping" }), times: 500 }),
  row("a page of 100 tools", {
    first: [open("large")],
    timed: onHandle("request", { method: "tools/list" }),
    times: 20,
  }),
  row("one question", {
    first: [open("small")],
    each: [call({ ask: 1 })],
    timed: onHandle("answer", { decision: "allow" }),
    times: 50,
  }),
  row("the first of 100,000 questions", {
    first: [open("small"), call({ ask: 100_000 })],
    timed: onHandle("answer", { question: 1, decision: "allow" }),
  }),
  row("one call", { first: [open("small")], each: [hang(1)], timed: onHandle("cancel"), times: 50 }),
  row("1,000 calls", { first: [open("small"), hang(1000)], timed: onHandle("cancel") }),
  row("a handle with 1,000 running calls", {
    first: [open("small"), hang(1000)],
    timed: onHandle("status"),
    times: 20,
  }),
  row("polling a recording that grows to 200,000 entries", {
    first: [open("small")],
    each: [call({ noise: 20_000 })],
    timed: onHandle("trace", { errors: true }),
    times: 10,
  }),
  ...readers(1000, 5),
  ...readers(1e6, 1),
];
