import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { NODE, referenceServer, sdkServer, test, WIREDBG } from "../support/sandbox.ts";

const callsIn = ({ sent }) => sent.filter(({ method }) => method === "tools/call").map(({ params }) => params);

for (const era of ["legacy", "modern", "dual"]) {
  test(`lists and calls an SDK server: ${era}`, async ({ box }) => {
    const run = await box.json(["mcp-test", "--tool", "add", "--tool-args", '{"a":1,"b":2}', "--", ...sdkServer(era)]);
    expect(run).toMatchObject({ code: 0, ok: true, server: { name: "sdk-server", version: "4.5.6" }, findings: [] });
    expect(run.tools).toHaveLength(5);
    expect(run.tool_runs).toMatchObject([
      { name: "add", is_error: false, attempts: 1, result: { content: [{ text: "3" }] } },
    ]);
  });
}

test("prints JSON into a pipe, also on bad usage, and takes --server-command", async ({ box }) => {
  const [command, ...args] = sdkServer("legacy");
  const run = await box.run(["mcp-test", "--server-command", command, ...args.flatMap((arg) => ["--server-arg", arg])]);
  expect(JSON.parse(run.stdout)).toMatchObject({ ok: true, tool_runs: [] });
  const bad = await box.run(["mcp-test", "demo-mcp", "--tool-args", "{}"]);
  expect([bad.code, JSON.parse(bad.stdout).error]).toEqual([2, "--tool-args needs --tool."]);
});

test("sends arguments as typed, and reports the result as written", async ({ box }) => {
  const peer = box.peer(({ server, write }) =>
    server({
      "tools/call"(_params, id) {
        write(
          `{"jsonrpc":"2.0","id":${id},"result":{"content":[],"isError":true,"structuredContent":{"n":9007199254740993}}}\n`,
        );
      },
    }),
  );
  const args = '{"z":12345678901234567890, "a":1.0,"t":"$' + '{x}"}';
  const run = await box.json(["mcp-test", "--tool", "one", "--tool-args", args, "--", ...peer]);
  expect(box.read(run.jsonl)).toContain(`"arguments":${args}`);
  expect(run.stdout).toContain('"structuredContent":{"n":9007199254740993}');
  expect(run).toMatchObject({ code: 1, ok: false, status: "failed", tool_runs: [{ is_error: true }] });
});

test("an unknown tool gets the nearest names", async ({ box }) => {
  const run = await box.json(["mcp-test", "demo-mcp", "--tool", "ecko"]);
  expect(run).toMatchObject({ code: 1, tool_runs: [{ error: { code: -32602 } }] });
  expect(run.error).toContain('lists no tool "ecko". Did you mean echo?');
});

test("an error finding fails the test, and stderr, progress and logs are shown as text", async ({ box }) => {
  const peer = box.peer(({ server, write, send }) =>
    server({
      "tools/call"({ _meta: { progressToken } }) {
        console.error("warming \x1b[2Jup");
        send({ method: "notifications/progress", params: { progressToken, progress: 1, total: 2, message: "half" } });
        send({ method: "notifications/message", params: { level: "warning", data: { disk: 9 } } });
        write("a banner\n");
        return { content: [] };
      },
    }),
  );
  const run = await box.json(["mcp-test", "--tool", "one", "--", ...peer]);
  expect(run).toMatchObject({ code: 1, ok: false, tool_runs: [{ ok: true }] });
  expect(run.rules).toContain("stdout-text");
  for (const line of ["[stderr] warming \\u001b[2Jup", "[progress] 1 of 2 half", '[warning] {"disk":9}']) {
    expect(run.stderr).toContain(line);
  }
});

test("a crash in a call is reported with the calls before it", async ({ box }) => {
  const peer = box.peer(({ server }) =>
    server({ "tools/call": ({ arguments: { die } }) => (die ? process.exit(3) : { content: [] }) }),
  );
  const calls = JSON.stringify([{ tool: "one" }, { tool: "one", args: { die: true } }, { tool: "one" }]);
  const run = await box.json(["mcp-test", "--calls", calls, "--", ...peer]);
  expect(run).toMatchObject({
    code: 1,
    tool_runs: [{ ok: true }, { ok: false, result: null }],
    skipped: [{ name: "one" }],
  });
  expect(run.error).toMatch(/code 3/);
});

test("a call that times out is cancelled", async ({ box }) => {
  const peer = box.peer(({ server }) => server({ "tools/call": () => {} }));
  const run = await box.json(["mcp-test", "--protocol", "mcp", "--tool", "one", "--timeout", "4s", "--", ...peer]);
  expect(run.status).toBe("timeout");
  expect(run.sent.at(-1)).toMatchObject({
    method: "notifications/cancelled",
    params: { requestId: run.sent.at(-2).id },
  });
});

test("--each-tool calls only what is allowed, and judges both calls", async ({ box }) => {
  const peer = box.peer(({ server }) => {
    const properties = {
      n: { $ref: "#/$defs/n" },
      mail: { type: "string", format: "email" },
      extra: { type: "string" },
    };
    const inputSchema = {
      type: "object",
      properties,
      required: ["n", "mail"],
      $defs: { n: { type: "integer", minimum: 7 } },
    };
    const tool = (name, readOnlyHint = true) => ({ name, inputSchema, annotations: { readOnlyHint } });
    const endless = {
      type: "object",
      properties: { a: { type: "array", items: {}, minItems: 1e12 } },
      required: ["a"],
    };
    const tools = [tool("good"), tool("lax"), tool("throws"), tool("picky"), tool("db/drop", false), tool("rm", false)];
    server({
      "tools/list": () => ({ tools: [...tools, { ...tool("endless"), inputSchema: endless }] }),
      "tools/call"({ name, arguments: { n } }) {
        if (name === "throws" && n !== 7) throw { code: -32603, message: "TypeError" };
        return { content: [], isError: name === "picky" || (name !== "lax" && n !== 7) };
      },
    });
  });
  const run = await box.json(["mcp-test", "--each-tool", "--allow", "db*", "--", ...peer]);
  expect(callsIn(run)[0].arguments).toEqual({ n: 7, mail: "user@example.com" });
  expect(run.tool_runs.filter(({ ok }) => !ok).map(({ name, input }) => `${name} ${input}`)).toEqual([
    "lax invalid",
    "throws invalid",
  ]);
  expect(run.tool_runs.filter(({ note }) => note).map(({ name }) => name)).toEqual(["picky"]);
  expect(run.tool_runs.map(({ name }) => name)).toContain("db/drop");
  expect(run.skipped.map(({ name }) => name)).toEqual(["rm", "endless"]);
  expect(run.code).toBe(1);
});

test("--read-only refuses a flow before any of it runs", async ({ box }) => {
  const calls = JSON.stringify([{ tool: "read_graph" }, { tool: "delete_entities", args: { entityNames: [] } }]);
  const run = await box.json(["mcp-test", "--read-only", "--calls", calls, "--", ...referenceServer("memory")]);
  expect([run.code, callsIn(run)]).toEqual([2, []]);
  expect(run.error).toContain('refuses the tool "delete_entities"');
});

test("the reference servers pass --each-tool", async ({ box }) => {
  for (const server of [[...referenceServer("filesystem"), box.folder("files")], referenceServer("memory")]) {
    const run = await box.json([
      "mcp-test",
      "--each-tool",
      "--env",
      `MEMORY_FILE_PATH=${box.path("m")}`,
      "--",
      ...server,
    ]);
    expect([run.error, run.tool_runs.length > 4, run.skipped.length > 2]).toEqual([null, true, true]);
  }
});

test("server-everything: media, roots, elicitation and sampling", async ({ box }) => {
  const contains = (part) => ({ content: part });
  const calls = [
    { tool: "get-tiny-image" },
    { tool: "get-roots-list", expect_contains: contains("project") },
    { tool: "trigger-elicitation-request", expect_contains: contains("decline") },
    { tool: "trigger-elicitation-request", elicit: { name: "Ada" }, expect_contains: contains("Ada") },
    { tool: "trigger-sampling-request", args: { prompt: "hi" }, sample: "canned", expect_contains: contains("canned") },
  ];
  const flags = ["--calls", JSON.stringify(calls), "--root", box.folder("project"), "--save-media", "media"];
  const run = await box.json(["mcp-test", ...flags, "--", ...referenceServer("everything")]);
  expect(run.error).toBe(null);
  expect(run.tool_runs[0].media).toEqual([path.join("media", "1-get-tiny-image-1.png")]);
  expect(fs.readFileSync(box.path(run.tool_runs[0].media[0]), "latin1").slice(1, 4)).toBe("PNG");
  expect(fs.statSync(box.path(run.tool_runs[0].media[0])).mode & 0o777).toBe(0o600);
});

test("input_required is answered with the same state under a new id", async ({ box }) => {
  const peer = box.peer(({ serve }) => {
    const cached = { resultType: "complete", ttlMs: 0, cacheScope: "private" };
    const form = { message: "Who?", requestedSchema: { type: "object", properties: {} } };
    serve({
      "server/discover": () => ({ ...cached, supportedVersions: ["2026-07-28"], capabilities: { tools: {} } }),
      "tools/list": () => ({ ...cached, tools: [{ name: "ask", inputSchema: { type: "object" } }] }),
      "tools/call": ({ inputResponses, requestState }) =>
        inputResponses
          ? { resultType: "complete", content: [], structuredContent: { ...inputResponses, requestState } }
          : {
              resultType: "input_required",
              requestState: "s",
              inputRequests: { who: { method: "elicitation/create", params: form } },
            },
    });
  });
  const calls = [
    { tool: "ask", expect: { structuredContent: { who: { action: "decline" }, requestState: "s" } } },
    { tool: "ask", elicit: { name: "Ada" }, expect: { "structuredContent.who.content.name": "Ada" } },
  ];
  const run = await box.json(["mcp-test", "--calls", JSON.stringify(calls), "--", ...peer]);
  expect([run.error, callsIn(run).length]).toEqual([null, 4]);
});

test("reports as text and as JUnit", async ({ box }) => {
  const calls = JSON.stringify([
    { tool: "echo", args: { text: "<a>\x1b" }, expect: { "content.0.text": "b" } },
    { tool: "add" },
  ]);
  const [plain, junit] = await Promise.all(
    ["text", "junit"].map((format) => box.run(["mcp-test", "demo-mcp", "--calls", calls, "--format", format])),
  );
  expect(plain.stdout).toMatch(
    /FAIL echo .*\n +content.0.text: wanted "b", but it is "<a>\\u001b"\n.*skip add: step 1 failed/s,
  );
  expect(junit.stdout).toContain('tests="3" failures="1" errors="0" skipped="1"');
  expect([plain.code, junit.code]).toEqual([1, 1]);
});

test("a 5 MB result reaches a slow reader whole", async ({ box }) => {
  const peer = box.peer(({ server }) =>
    server({ "tools/call": () => ({ content: [{ type: "text", text: "é".repeat(2.5e6) }] }) }),
  );
  const child = spawn(NODE, [WIREDBG, "mcp-test", "--tool", "one", "--", ...peer], { cwd: box.dir, env: box.env });
  await new Promise((resolve) => child.stdout.once("readable", resolve));
  await delay(500);
  expect(JSON.parse(await text(child.stdout)).tool_runs[0].result.content[0].text).toHaveLength(2.5e6);
});

test("a call that the server says it cannot read does not wait out the silence", async ({ box }) => {
  const peer = box.peer(({ server, send }) =>
    server({ "tools/call": () => void send({ id: null, error: { code: -32700, message: "Parse error" } }) }),
  );
  const run = await box.json(["mcp-test", "--tool", "one", "--", ...peer]);
  expect([run.code, run.meta("timeout")]).toMatchObject([1, { limit: "silence", limit_ms: 3000 }]);
});

test("a tool error with no text is told by its structured content", async ({ box }) => {
  const peer = box.peer(({ server }) =>
    server({ "tools/call": () => ({ isError: true, content: [], structuredContent: { code: "E_X" } }) }),
  );
  const run = await box.json(["mcp-test", "--tool", "one", "--", ...peer]);
  expect(run.error).toBe('one: The call failed: {"code":"E_X"}');
});

test("--each-tool makes sensible arguments for everyday schemas", async ({ box }) => {
  const peer = box.peer(({ server }) => {
    const properties = {
      zodInteger: { type: "integer", minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER },
      step: { type: "integer", minimum: 3, multipleOf: 5 },
      ticket: { type: "string", pattern: "^[A-Z]{3}-\\d+$" },
      nullable: { anyOf: [{ type: "null" }, { type: "string" }] },
      labels: { type: "object", additionalProperties: { type: "string" } },
      either: { type: ["null", "boolean"] },
      share: { type: "number", exclusiveMinimum: 0, maximum: 0.5 },
      given: { type: "object", default: { type: "object" } },
      anyList: { type: "array", minItems: 1 },
      holding: { type: "array", minItems: 1, contains: { type: "boolean" } },
      words: { type: "array", minItems: 2, uniqueItems: true, items: { type: "string" } },
      choices: { type: "array", minItems: 2, uniqueItems: true, items: { enum: ["a", "b", "c"] } },
      numbers: { type: "array", minItems: 2, uniqueItems: true, items: { type: "integer", minimum: 3 } },
    };
    const inputSchema = { type: "object", properties, required: [...Object.keys(properties), "undescribed"] };
    server({
      "tools/list": () => ({ tools: [{ name: "one", inputSchema }] }),
      "tools/call": () => ({ content: [], isError: true }),
    });
  });
  const run = await box.json(["mcp-test", "--each-tool", "--allow", "*", "--", ...peer]);
  expect(run.tool_runs[0].arguments).toEqual({
    zodInteger: 0,
    step: 5,
    ticket: "AAA-1",
    nullable: "string",
    labels: {},
    either: true,
    share: 0.5,
    given: { type: "object" },
    anyList: ["string"],
    holding: [true],
    words: ["string", "strings"],
    choices: ["a", "b"],
    numbers: [3, 4],
    undescribed: "string",
  });
});
