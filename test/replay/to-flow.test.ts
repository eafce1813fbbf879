// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are a flow's variables
import * as fc from "fast-check";
import { expect } from "vitest";
import { toFlow } from "../../src/jobs/to-flow/to-flow.ts";
import { stringify } from "../../src/json/stringify.ts";
import { SEED } from "../support/recordings.ts";
import { NODE, referenceServer, test, WIREDBG } from "../support/sandbox.ts";
import { call, got, sent, text, writeRecording } from "./conversation.ts";
import { jobServer, recordJobs, TOKEN } from "./job-server.ts";

const UUID = "3f6fdc7f-2930-45ad-a7ed-e92322849607";
const flowOf = (box, entries) =>
  toFlow({ file: writeRecording(box, entries), redact: true }, {}, new AbortController().signal);

/** Takes calls as `[tool, args, structuredContent]`. */
async function stepsOf(box, ...calls) {
  const entries = calls.flatMap(([tool, args, data], id) => [
    sent(call(id, tool, args)),
    got({ id, result: { data } }),
  ]);
  return JSON.parse(stringify((await flowOf(box, entries)).steps));
}

test("the flow passes against a fresh run, and fails when the server's behaviour changes", async ({ box }) => {
  await recordJobs(box);
  expect(box.read("run.jsonl")).toContain('"pass":"[redacted:access_token]"');
  const { stdout, stderr } = await box.run(["to-flow", "run.jsonl"]);
  expect(stderr).toContain("Set: MY_TOKEN.");
  expect(JSON.parse(stdout)).toMatchObject([
    { tool: "login", args: { token: "${env:MY_TOKEN}" } },
    { tool: "whoami", args: { pass: "${pass}" } },
    { tool: "start", save: { job: { path: "content.0.text" } } },
    { tool: "status", args: { job: "${job}" }, save: { id: "content.0.text.report_id" }, retries: expect.any(Number) },
    { tool: "report", args: { id: "${id}" }, expect_contains: { "content.0.text": ["Made at ", ". Answer: 42"] } },
    { tool: "status", expect_error: true },
    { tool: "confirm", elicit: { sure: true } },
  ]);
  box.write("flow.json", stdout);
  const run = (data) => box.json(["mcp-test", "--calls", "@flow.json", "--", ...jobServer(box, data)], { env: TOKEN });
  expect((await run({ polls: 5 })).code).toBe(0);
  expect(await run({ answer: 7 })).toMatchObject({ code: 1, error: expect.stringContaining("Answer: 42") });
});

test("so does one from the reference server", async ({ box }) => {
  const calls = [
    { tool: "echo", args: { message: "$${not a variable} $${x}" } },
    ...["get-tiny-image", "get-resource-links"].map((tool) => ({ tool })),
    ...["Text", "Blob"].map((resourceType) => ({ tool: "get-resource-reference", args: { resourceType } })),
  ];
  const run = (flow) =>
    box.json(["mcp-test", "--protocol-version", "2025-11-25", "--calls", flow, "--", ...referenceServer("everything")]);
  await run(JSON.stringify(calls));
  const { stdout } = await box.run(["to-flow"]);
  // The resources tell the time in whole seconds.
  await new Promise((resolve) => setTimeout(resolve, 1000));
  expect(await run(stdout)).toMatchObject({ code: 0, error: null, tool_runs: { length: 5 } });
});

test("whatever the calls and answers, the flow passes against the recording's own replay", async ({ box }) => {
  const words = [
    "",
    "id",
    "a.b",
    "\\",
    "length",
    "_meta",
    "0",
    "${x}",
    "$${x}",
    "$",
    "\0",
    "ab12cd",
    UUID,
    " ",
    "12:00:00",
  ];
  const word = fc.constantFrom(...words);
  // Once it has seen the key "\\", JSON.parse of Node 26.10 reads other escaped keys as that one.
  const key = word.map((text) => (text === "\\" ? "a\\b" : text));
  const { value, object } = fc.letrec((tie) => ({
    object: fc.dictionary(key, tie("value"), { maxKeys: 4 }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.array(word, { maxLength: 3 }).map((parts) => parts.join("")),
      fc.constantFrom(1, 2, -1.5, 1234567, null, true),
      fc.array(tie("value"), { maxLength: 3 }),
      tie("object"),
      tie("object").map(JSON.stringify),
    ),
  }));
  const calls = await fc.sample(fc.tuple(object, value), { ...SEED, numRuns: 1500 });
  const greeting = {
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "made", version: "1" },
  };
  const file = writeRecording(box, [
    sent({ id: "i", method: "initialize", params: { protocolVersion: "2025-11-25" } }),
    got({ id: "i", result: greeting }),
    sent({ id: "l", method: "tools/list" }),
    got({ id: "l", result: { tools: [{ name: "act", inputSchema: { type: "object" } }] } }),
    ...calls.flatMap(([args, data], id) => [
      sent(call(id, "act", { ...args, id })),
      got({ id, result: { content: [], data } }),
    ]),
  ]);
  box.write("flow.json", (await box.run(["to-flow", file])).stdout);
  const { error, tool_runs } = await box.json([
    "mcp-test",
    "--calls",
    "@flow.json",
    "--",
    NODE,
    WIREDBG,
    "replay",
    file,
  ]);
  expect([error, tool_runs?.length]).toEqual([null, calls.length]);
});

test("a handle is saved where it first appears, used also inside a text, and expected back", async ({ box }) => {
  expect(
    await stepsOf(
      box,
      ["create", { title: "my note" }, { id: UUID, title: "my note", created_at: 5 }],
      ["read", { uri: `note://${UUID}`, title: "my note" }, { id: UUID }],
    ),
  ).toEqual([
    {
      tool: "create",
      args: { title: "my note" },
      expect: { "data.title": "my note" },
      expect_exists: ["data.created_at"],
      save: { id: "data.id" },
    },
    { tool: "read", args: { uri: "note://${id}", title: "my note" }, expect: { "data.id": "${id}" } },
  ]);
});

test("a small number is a handle only by its name", async ({ box }) => {
  const steps = await stepsOf(box, ["new", {}, { id: 1, size: 3 }], ["grow", { item_id: 1, by: 1, to: 3 }, true]);
  expect(steps[1].args).toEqual({ item_id: "${item_id}", by: 1, to: 3 });
});

test("waits that take turns each become one step, while a counter and a plain state keep their checks", async ({
  box,
}) => {
  const poll = (job, state) => ["status", { job }, { state }];
  const waits = await stepsOf(
    box,
    poll("a", "running"),
    poll("b", "queued"),
    poll("a", "done"),
    poll("b", "running"),
    poll("b", "done"),
  );
  expect(waits.map(({ args, expect, retries }) => [args.job, expect.data.state, retries > 2])).toEqual([
    ["a", "done", true],
    ["b", "done", true],
  ]);
  const others = await stepsOf(
    box,
    ["next", {}, 1],
    ["next", {}, 2],
    ["next", {}, 3],
    poll("a", "pending"),
    ["approve", {}, true],
    poll("a", "approved"),
  );
  expect(others.map(({ expect, retries }) => retries ?? expect.data)).toEqual([
    1,
    2,
    3,
    { state: "pending" },
    true,
    { state: "approved" },
  ]);
});

test("big integers keep their digits, a mask need only exist, and an unanswered call is left out", async ({ box }) => {
  const { steps, skipped } = await flowOf(box, [
    sent('{"id":1,"method":"tools/call","params":{"name":"big","arguments":{"n":9007199254740993}}}'),
    got('{"id":1,"result":{"n":18446744073709551615,"key":"[redacted:key]"}}'),
    sent(call(2, "stuck")),
  ]);
  expect(stringify(steps)).toBe(
    '[{"tool":"big","args":{"n":9007199254740993},"expect":{"n":18446744073709551615},"expect_exists":["key"]}]',
  );
  expect(skipped).toEqual([{ line: 3, tool: "stuck", reason: "it got no answer" }]);
});

test("a stateless call and its retry are one step", async ({ box }) => {
  const retry = call(2, "ask");
  retry.params.inputResponses = { q: { action: "accept", content: { a: 1 } } };
  const { steps } = await flowOf(box, [
    sent(call(1, "ask")),
    got({ id: 1, result: { resultType: "input_required", inputRequests: { q: { method: "elicitation/create" } } } }),
    sent(retry),
    got({ id: 2, result: { ...text("ok"), resultType: "complete" } }),
  ]);
  expect(JSON.parse(stringify(steps))).toEqual([{ tool: "ask", elicit: { a: 1 }, expect: text("ok") }]);
});

test("a recording without tool calls is refused", async ({ box }) => {
  await expect(flowOf(box, [sent({ id: 1, method: "ping" })])).rejects.toThrow("has no answered tool call");
});

test("the client's own words are expected back, but not its model's name or wiredbg's variable", async ({ box }) => {
  const note = { note: "working on it" };
  const [, read] = await stepsOf(box, ["add", note, true], ["read", {}, note], ["clear", {}, true], ["read", {}, {}]);
  const [env] = await stepsOf(box, ["env", {}, { A: "b", WIREDBG_TREE_1_X_: "1" }]);
  expect([read.expect, env.expect]).toEqual([{ data: note }, { "data.A": "b" }]);
  const { steps } = await flowOf(box, [
    sent(call(1, "ask")),
    got({ id: 0, method: "sampling/createMessage" }),
    sent({ id: 0, result: { model: "big", content: { type: "text", text: "hi" } } }),
    got({ id: 1, result: { data: "Model big said hi, bigly" } }),
  ]);
  expect(steps).toMatchObject([{ sample: "hi", expect_contains: { data: ["Model ", " said hi, bigly"] } }]);
});
