import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { ROOT, referenceServer, sdkAgent, sdkServer, test } from "../support/sandbox.ts";
import { event, received, sent, serverRun, stderr } from "../support/written-runs.ts";

const lines = (...entries) =>
  entries.map((entry) => `${JSON.stringify({ t: 0, direction: "received", ...entry })}\n`).join("");
const BANNERS = lines({ raw: "\u001b[2Jready <now>" }, { raw: "set" }, { raw: "" });
const BLANK = lines({ raw: "" });
const EXAMPLE = path.join(ROOT, "recordings/examples/claude-acp-prompt.jsonl");

test("an error fails, repeats fold, and a peer's escapes stay out of the terminal", async ({ box }) => {
  box.write("a.jsonl", BANNERS);
  const { code, stdout } = await box.run(["lint", "a.jsonl"]);
  expect([code, stdout.includes("\u001b")]).toEqual([1, false]);
  expect(stdout).toMatch(/^a.jsonl: 1 error, 1 warning in 3 entries\n\nerror stdout-text \(peer, line 1, 2 times\)/);
});

test("a warning fails only with --strict, and --ignore leaves a rule out", async ({ box }) => {
  const lint = (...flags) => box.json(["lint", "-", ...flags], { input: BANNERS });
  expect(await lint("--ignore", "stdout-text")).toMatchObject({ code: 0, ok: true, rules: ["blank-line"] });
  expect(await lint("--ignore", "stdout-text", "--strict")).toMatchObject({ code: 1, ok: false });
  expect(await lint("--ignore", "stdout-text,blank-line", "--strict")).toMatchObject({ code: 0, rules: [] });
  expect(await lint("--ignore", "stdout-txt")).toMatchObject({
    code: 2,
    error: expect.stringContaining("Did you mean stdout-text?"),
  });
});

test("a folder is read without its other files, and a bad file hides no other", async ({ box }) => {
  box.write("runs/a.jsonl", BLANK);
  box.write("runs/flow.jsonl", '{"tool":"x"}\n');
  const run = await box.json(["lint", "runs", "missing.jsonl", EXAMPLE]);
  expect(run).toMatchObject({ code: 2, ok: false, findings: [{ file: "runs/a.jsonl", rule: "blank-line" }] });
  expect(run.files.map(({ ok, error }) => [ok, error !== null])).toEqual([
    [true, false],
    [false, true],
    [true, false],
  ]);
  expect((await box.run(["lint", "runs/flow.jsonl"])).code).toBe(2);
  expect((await box.run(["lint", box.folder("empty")])).code).toBe(2);
});

test("JUnit has a failing case for each error", async ({ box }) => {
  const { code, stdout } = await box.run(["lint", "-", "--format", "junit"], { input: BANNERS });
  expect(code).toBe(1);
  expect(stdout).toContain('tests="3" failures="1"');
  expect(stdout).toContain("ready &#60;now&#62;");
});

test("--explain gives the hint and the pages, and --rules the list", async ({ box }) => {
  const { stdout } = await box.run(["lint", "--explain", "cursor-loop"]);
  expect(stdout).toMatch(/^cursor-loop \(error\).*Leave nextCursor out.*https:.*pagination\n$/s);
  expect((await box.run(["lint", "--rules"])).stdout).toMatch(/^cursor-loop +error +A list/m);
});

test("a file that went through Windows reads the same", async ({ box }) => {
  const original = fs.readFileSync(path.join(ROOT, "recordings/examples/gemini-session-load-refused.jsonl"), "utf8");
  const [clean, saved] = await Promise.all(
    [original, `\ufeff${original.replaceAll("\n", "\r\n")}\r\n`].map((input) => box.json(["lint", "-"], { input })),
  );
  expect(clean.rules).toEqual(["error-response"]);
  expect(saved.findings).toEqual(clean.findings);
});

test("a live run shows its five worst findings, and lint finds the same ones in its recording", async ({ box }) => {
  const tools = [{ name: "a b" }, { name: "c.d", inputSchema: { type: "object", anyOf: [true, { type: "x" }] } }];
  const peer = box.peer(({ server }, tools) => server({ "tools/list": () => ({ tools }) }), tools);
  const { stdout } = await box.run(["probe", "--protocol", "mcp", "--file", "run.jsonl", "--", ...peer]);
  expect(stdout.match(/^(?:error|warning) /gm).join("")).toBe("error error warning warning warning ");
  expect(stdout).toMatch(/Also 1 warning: wiredbg lint .*run.jsonl\n$/);
  const live = await box.json(["probe", "--protocol", "mcp", "--", ...peer]);
  expect((await box.json(["lint"])).findings).toMatchObject(live.findings);
});

test.for([
  ["the ACP 1 SDK", ["prompt", "--prompt", "hi", "--", ...sdkAgent("v1")]],
  ["the ACP 2 SDK", ["prompt", "--prompt", "hi", "--", ...sdkAgent("v2")]],
  ["the MCP SDK", ["mcp-test", "--each-tool", "--", ...sdkServer("legacy")]],
  ["the stateless MCP SDK", ["mcp-test", "--each-tool", "--", ...sdkServer("modern")]],
  [
    "the memory server in the first revision",
    ["mcp-test", "--each-tool", "--protocol-version", "2024-11-05", "--", ...referenceServer("memory")],
  ],
  ["the demo agent", ["prompt", "demo-acp", "--prompt", "hi"]],
  ["the demo server", ["mcp-test", "demo-mcp", "--each-tool"]],
])("%s raises no alarm", async ([, args], { box }) => {
  const { findings, protocol } = await box.json(args);
  expect([typeof protocol, findings.filter(({ severity }) => severity !== "info")]).toEqual(["string", []]);
});

test("--format json gives JSON on a usage error too", async ({ box }) => {
  const { code, stdout } = await box.run(["lint", "--bogus", "--format=json"]);
  expect([code, JSON.parse(stdout).ok]).toEqual([2, false]);
});

test("stderr that two findings in a row quote is printed once", async ({ box }) => {
  const steps = [
    sent({ id: 3, method: "x" }),
    stderr("the cause"),
    received({ id: 3, error: { code: 1, message: "no" } }),
  ];
  const exit = event("exit", { ended_by: "stdin_eof", exit_code: 1 });
  const { stdout } = await box.run(["lint", box.write("run.jsonl", serverRun([...steps, exit]))]);
  expect(stdout.match(/the cause\n|quoted above/g)).toEqual(["the cause\n", "quoted above"]);
});

test("a fault that only a later run in the file overcomes keeps its severity", async ({ box }) => {
  const list = (id, answer) => [sent({ id, method: "tools/list" }), received({ id, ...answer })];
  const failure = list(3, { error: { code: -32603, message: "broken" } });
  const [failed, recovered] = [serverRun(failure), serverRun([...failure, ...list(4, { result: { tools: [] } })])];
  const severityIn = async (content) => (await box.json(["lint", box.write("a.jsonl", content)])).findings[0].severity;
  expect(await severityIn(recovered)).toBe("warning");
  expect(await severityIn(failed + recovered)).toBe("error");
});
