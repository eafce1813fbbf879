import fs from "node:fs";
import { expect } from "vitest";
import { isAlive, NODE, referenceServer, sdkAgent, sdkServer, test, until, WIREDBG } from "../support/sandbox.ts";
import { connect, entry } from "./support.ts";

const toolServer = ({ server }, names) =>
  server({
    "tools/list": () => ({ tools: names.map((name) => ({ name, inputSchema: { type: "object" } })) }),
    "tools/call": ({ name }) => ({ content: [{ type: "text", text: `${name} from ${process.pid}` }] }),
  });

for (const modern of [false, true]) {
  test(`edit a server, restart it, and call its new tool: ${modern ? "stateless" : "handshake"} era`, async ({
    box,
    onTestFinished,
  }) => {
    const peer = box.peer(toolServer, ["old"]);
    const { use } = await connect({ box, onTestFinished }, { modern, mcpServers: { mine: entry(peer) } });
    const { handle, tools, jsonl } = await use("open", { target: "mine" });
    expect([tools, fs.existsSync(jsonl)]).toEqual([["old"], true]);
    expect(await use("call", { handle, tool: "old" })).toMatchObject({ running: false, is_error: false });

    const source = box.read(peer[1]);
    box.write(peer[1], "throw new Error('the build is broken')");
    expect(await use("restart", { handle })).toMatchObject({
      code: "PEER_FAILED",
      message: expect.stringContaining("the build is broken"),
    });
    expect((await use("lint", { handle })).ok).toBe(false);
    expect((await use("call", { handle, tool: "old" })).code).toBe("PEER_FAILED");

    box.write(peer[1], source.replace('["old"]', '["old","new"]'));
    const restarted = await use("restart", { handle });
    expect(restarted).toMatchObject({
      same: false,
      changes: [{ kind: "added", path: "tools.new", breaking: false }],
      tool_details: [{ name: "new" }],
    });
    expect((await use("call", { handle, tool: "new" })).result.content[0].text).toMatch(/^new from/);
    expect(await use("diff", { a: jsonl, b: handle })).toMatchObject({ same: false, breaking_count: 0 });
    await use("close", { handle });
    expect((await use("status", { handle })).code).toBe("UNKNOWN_HANDLE");
    expect((await use("status", { recording: jsonl })).state).toBe("closed");
  });
}

for (const version of ["v1", "v2"]) {
  test(`a slow turn is polled, cancelled and given its permission: ACP ${version}`, async ({ box, onTestFinished }) => {
    const { use } = await connect({ box, onTestFinished }, { agents: { sdk: entry(sdkAgent(version)) } });
    const { handle, current_model_id } = await use("open", { target: "sdk", model: "large" });
    expect(current_model_id).toBe("large");
    expect(await use("prompt", { handle, text: "hang", wait_ms: 0 })).toMatchObject({
      running: true,
      next: expect.stringMatching(/^status/),
    });
    while ((await use("trace", { handle, grep: "working" })).steps.length === 0);
    expect((await use("prompt", { handle, text: "more" })).code).toBe("BAD_REQUEST");
    expect((await use("cancel", { handle })).stopped).toMatchObject([{ stop_reason: "cancelled", text: "working" }]);

    await use("prompt", { handle, text: "permission", wait_ms: 0 });
    const asking = await use("status", { handle, wait_ms: 30_000 });
    expect(asking).toMatchObject({
      running: true,
      questions: [{ kind: "permission", title: "touch made.txt" }],
      pending: expect.arrayContaining([expect.objectContaining({ owed_by: "client" })]),
    });
    expect((await use("answer", { handle, option: "nope" })).code).toBe("BAD_REQUEST");
    await use("answer", { handle, decision: "allow", wait_ms: 0 });
    const { outcome } = await use("status", { handle, wait_ms: 30_000 });
    expect(outcome).toMatchObject({
      text: expect.stringContaining("allow_once"),
      stop_reason: "end_turn",
      tool_calls: [{ permission: "allow_once" }],
    });

    expect((await use("prompt", { handle, text: "permission" })).questions).toHaveLength(1);
    await use("cancel", { handle });
    expect((await use("lint", { handle })).findings.filter(({ side }) => side === "client")).toEqual([]);
  });
}

test("an elicitation waits for its answer, and a slow call blocks nothing", async ({ box, onTestFinished }) => {
  const { use } = await connect({ box, onTestFinished }, { mcpServers: { all: entry(referenceServer("everything")) } });
  const { handle } = await use("open", { target: "all" });
  expect((await use("call", { handle, tool: "trigger-elicitation-request" })).questions).toMatchObject([
    { kind: "elicitation" },
  ]);
  expect(JSON.stringify((await use("answer", { handle, content: { name: "Ada" } })).result)).toContain("Ada");
  const slow = await use("call", {
    handle,
    tool: "trigger-long-running-operation",
    args: { duration: 600 },
    wait_ms: 0,
  });
  expect(
    (await use("request", { handle, method: "prompts/get", params: { name: "simple-prompt" } })).result.messages,
  ).toHaveLength(1);
  expect(await use("status", { handle, work: slow.work })).toMatchObject({ running: true, state: "running" });
  expect((await use("cancel", { handle })).stopped).toMatchObject([{ work: slow.work, cancelled: true }]);
  expect((await use("call", { handle, tool: "ecko" })).hint).toContain("Did you mean echo?");
});

test("a huge result is cut, and trace gives all of it back", async ({ box, onTestFinished }) => {
  const peer = box.peer(({ server }) =>
    server({
      "tools/list": () => ({
        tools: Array.from({ length: 3000 }, (_, n) => ({ name: `tool_${n}`, inputSchema: { type: "object" } })),
      }),
      "tools/call": () => ({ content: [{ type: "text", text: '"😀'.repeat(20_000) }] }),
    }),
  );
  const { use } = await connect({ box, onTestFinished }, { mcpServers: { big: entry(peer) } });
  const { handle, omitted } = await use("open", { target: "big" });
  expect(omitted).toMatch(/tools \(\d+ of 3000 items\)/);
  const called = await use("call", { handle, tool: "tool_1" });
  expect(called.omitted).toMatch(/result.content.0.text \(\d+ of 60000 characters\).*trace/);
  let frame = "";
  for (let offset = 0; offset !== undefined;) {
    const part = await use("trace", { handle, line: called.line, offset });
    frame += part.steps[0].text;
    offset = part.next_offset;
  }
  expect(JSON.parse(frame).result.content[0].text).toBe('"😀'.repeat(20_000));
  const lines = [];
  for (let after = 0; after !== null;) {
    const page = await use("trace", { handle, after, limit: 2 });
    lines.push(...page.steps.map(({ line }) => line));
    after = page.next_after;
  }
  expect(lines).toEqual((await use("trace", { handle })).steps.map(({ line }) => line));
});

test("big integers pass both ways, and secrets neither", async ({ box }) => {
  const peer = box.peer(({ server, write }) => {
    let last = "";
    server({
      line: (line) => {
        last = /"n":(\d+)/.exec(line)?.[1];
      },
      "tools/call"(_params, id) {
        write(
          `{"jsonrpc":"2.0","id":${id},"result":{"content":[],"structuredContent":{"n":${last},"k":"${process.env.MY_KEY}"}}}\n`,
        );
      },
    });
  });
  box.write("wiredbg.json", { mcpServers: { mine: entry(peer) } });
  const calls = `[{"tool":"open","args":{"target":"mine"}},
    {"tool":"call","args":{"handle":"h1","tool":"one","args":{"n":18446744073709551615}},
     "expect":{"structuredContent.result.structuredContent":{"n":18446744073709551615,"k":"[redacted:MY_KEY]"}}},
    {"tool":"call","args":{"handle":"h1","tool":"one","args":{"k":"[redacted:MY_KEY]"}},"expect_error":true}]`;
  const run = await box.json(["mcp-test", "--calls", calls, "--strict"], { env: { MY_KEY: "hunter2-hunter2-77" } });
  expect([run.error, run.tool_runs.length]).toEqual([null, 3]);
});

test("a crash is explained, and issue_create reports it", async ({ box, onTestFinished }) => {
  const peer = box.peer(({ server }) =>
    server({
      "tools/call"() {
        console.error(`cannot reach the db with ${process.env.MY_KEY}`);
        process.exit(9);
      },
    }),
  );
  const { use } = await connect(
    { box, onTestFinished },
    { env: { MY_KEY: "hunter2-hunter2-77" }, mcpServers: { mine: entry(peer) } },
  );
  const { handle } = await use("open", { target: "mine" });
  const failed = await use("call", { handle, tool: "one", args: { row: 41 } });
  expect(failed).toMatchObject({ code: "PEER_FAILED", message: expect.stringMatching(/code 9.*cannot reach the db/s) });
  expect(await use("status", { handle })).toMatchObject({ state: "closed", outcome: { code: "PEER_FAILED" } });
  const issue = await use("issue_create", {
    handle,
    title: "../../It dies",
    expected: "a row",
    actual: "hunter2-hunter2-77",
  });
  expect(issue.path.startsWith(box.path("home/.local/state/wiredbg/recordings/issues/"))).toBe(true);
  expect(box.read(issue.path)).toMatch(/It dies.*"row":41/s);
  expect(box.read(issue.path)).not.toContain("hunter2");
});

test("it starts and reads only what it may", async ({ box, onTestFinished }) => {
  const config = {
    agents: { sdk: entry(sdkAgent("v1")) },
    mcpServers: { here: entry([NODE, box.peer(toolServer, ["mine"])[1].split("/").pop()]) },
  };
  const { use } = await connect({ box, onTestFinished }, { ...config, flags: ["--max-handles", "2", "--out", "out"] });
  const codeOf = async (...call) => (await use(...call)).code;
  expect(await codeOf("open", { command: sdkServer("legacy") })).toBe("NOT_ALLOWED");
  expect(await codeOf("open", { target: "node x.js" })).toBe("UNKNOWN_TARGET");
  expect(await codeOf("open", { traget: "sdk" })).toBe("BAD_REQUEST");
  expect(await codeOf("open", { target: "sdk", model: "none" })).toBe("BAD_REQUEST");
  expect(await codeOf("open", { target: "here", model: "large" })).toBe("BAD_REQUEST");
  // Another folder must not swap the script that a registered command runs.
  box.write("other/peer-1.mjs", "process.exit(1)");
  expect((await use("open", { target: "here", workdir: box.path("other") })).tools).toEqual(["mine"]);
  const { handle, jsonl } = await use("open", { target: "sdk" });
  expect(await codeOf("open", { target: "sdk" })).toBe("NOT_ALLOWED");
  const mcpServers = [{ name: "x", command: NODE, args: [], env: [] }];
  for (const params of [{ mcpServers }, { mcpServers: { x: mcpServers[0] } }, { mcpservers: mcpServers }]) {
    expect(await codeOf("request", { handle, method: "session/new", params })).toBe("NOT_ALLOWED");
  }
  expect(await codeOf("request", { handle, method: "session/new", params: { cwd: box.dir, mcpServers: [] } })).toBe(
    undefined,
  );
  fs.copyFileSync(jsonl, box.path("outside.jsonl"));
  fs.symlinkSync(box.path("outside.jsonl"), box.path("out/link.jsonl"));
  for (const recording of ["./outside.jsonl", "out/../outside.jsonl", "link.jsonl", ".."]) {
    expect(await codeOf("trace", { recording }), recording).toBe("NOT_ALLOWED");
  }
  for (const recording of ["outside.jsonl", "-", "a\0b", "x".repeat(300)]) {
    expect((await use("trace", { recording })).message).toMatch(/^There is no recording/);
  }
});

test("--read-only offers the readers alone", async ({ box, onTestFinished }) => {
  await box.run(["probe", "demo-mcp"]);
  const { tools, use } = await connect({ box, onTestFinished }, { flags: ["--read-only"] });
  expect(tools.map(({ name }) => name)).toEqual(["ping", "targets", "handles", "status", "trace", "lint", "diff"]);
  const [recording] = (await use("handles")).recordings;
  expect(await use("lint", { recording })).toMatchObject({ ok: true, findings: [] });
});

test("children end with the connection, also one that resists", async ({ box, onTestFinished }) => {
  const peer = box.peer(({ server, stayAlive }) => {
    stayAlive();
    process.on("SIGTERM", () => {});
    server({ "tools/call": () => ({ content: [], structuredContent: { pid: process.pid } }) });
  });
  const { use, client } = await connect({ box, onTestFinished }, { flags: ["--allow-exec"] });
  const { handle, jsonl } = await use("open", { command: peer });
  const { pid } = (await use("call", { handle, tool: "one" })).result.structuredContent;
  expect(await box.json(["status"])).toMatchObject({ state: "idle", jsonl });
  await client.close();
  await until(() => !isAlive(pid));
  expect(box.entries(jsonl).at(-1)).toMatchObject({ event: "close", meta: { ended_by: "sigkill" } });
});

test("mcp-test smokes serve by default, and lint and check find nothing in it", async ({ box }) => {
  const smoke = await box.json(["mcp-test"]);
  expect(smoke).toMatchObject({ ok: true, findings: [], tool_runs: [{ name: "ping" }, { name: "handles" }] });
  for (const version of ["2025-11-25", "2026-07-28"]) {
    const run = await box.run(["check", "--strict", "--protocol-version", version, "--", NODE, WIREDBG, "serve"]);
    expect(run.code, run.stdout).toBe(0);
  }
});
