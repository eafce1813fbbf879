import fs from "node:fs";
import { expect } from "vitest";
import { Analysis } from "../../src/analysis/analysis.ts";
import { readBack } from "../support/recordings.ts";
import { isAlive, sdkAgent, sdkServer, test, until } from "../support/sandbox.ts";

/** Also checks that the saved run explains itself as the live one did. */
async function failing(box, args, options) {
  const run = await box.json(args, options);
  const analysis = new Analysis();
  for (const entry of (await readBack(box.path(run.jsonl))).entries) analysis.add(entry);
  expect(analysis.findings.list()).toEqual(run.findings);
  expect(run.ok).toBe(false);
  return run;
}

test("a missing command names the PATH and near matches", async ({ box }) => {
  const run = await failing(box, ["probe", "--", "node "]);
  expect(run).toMatchObject({ code: 1, status: "not_installed", rules: ["spawn-enoent"] });
  expect(run.error).toBe(`Command not found: "node ". Similar: node.\nSearched: ${box.env.PATH}`);
});

test.for([
  ["#!/bin/sh\r\n", 0o755, 'its interpreter does not: "/bin/sh\\r"'],
  ["#!/bin/sh\n", 0o644, "EACCES"],
])("a script that cannot start says why: %j", async ([text, mode, cause], { box }) => {
  const run = await failing(box, ["probe", "--", box.write("agent", text, mode)]);
  expect(run).toMatchObject({ status: "failed", error: expect.stringContaining(cause) });
});

test("a crash at start gives its code, the open request and the telling line of stderr", async ({ box }) => {
  const run = await failing(box, ["probe", "--", "node", "absent.js"]);
  expect(run).toMatchObject({ code: 1, status: "failed", rules: ["early-exit"] });
  expect(run.error).toMatch(/exited with code 1 .* ACP initialize \(id 1, line 2\)[\s\S]*Cannot find module/);
  expect(run.error).toContain("wiredbg tries each protocol on a fresh child");
  expect(run.findings[0].hint).toMatch(/^Fix what its stderr says. Run/);
});

test.for([
  [1, "process.exit(3)", "exited with code 3"],
  [1, 'process.kill(process.pid, "SIGKILL")', "was killed by SIGKILL"],
  [1, "fs.closeSync(1)", "closed its stdout"],
  [2, "send({ id, result: {} }) && process.exit(0)", "exited with code 0"],
])("a version %i peer that does %s in a turn", async ([version, act, cause], { box }) => {
  const script = `({ agent, send, fs }) => agent({ initialize: () => ({ protocolVersion: ${version} }), "session/prompt": (_, id) => void (${act}) })`;
  const run = await failing(box, ["prompt", "--prompt", "x", "--", ...box.peer(script)]);
  expect(run.error).toMatch(new RegExp(`${cause} .* without answering session/prompt \\(id 3`));
});

test("a peer that leaves between two requests fails the run", async ({ box }) => {
  const peer = box.peer(({ agent, send }) =>
    agent({ "session/load": (_, id) => void (send({ id, result: {} }) && process.exit(4)) }),
  );
  const run = await failing(box, ["session-load", "--session-id", "s1", "--prompt", "x", "--", ...peer]);
  expect(run).toMatchObject({ code: 1, error: expect.stringContaining("exited with code 4") });
});

test("a timeout says which request was open, who owed it and what came last", async ({ box }) => {
  const run = await failing(box, ["prompt", "--prompt", "hang", "--timeout", "5s", "--", ...sdkAgent("v1")]);
  expect(run).toMatchObject({ code: 1, status: "timeout", stop_reason: "cancelled" });
  expect(run.error).toMatch(
    /after 5 s .*peer has owed an answer to session\/prompt \(id 3, line \d+\).*the client owes nothing/,
  );
  expect(run.meta("timeout").pending).toMatchObject([{ method: "session/prompt", id: 3, owed_by: "peer" }]);
});

test("a timeout while the user is being asked blames the client", async ({ box }) => {
  const args = ["prompt", "--prompt", "permission", "--permission", "ask", "--timeout", "5s", "--", ...sdkAgent("v1")];
  const run = await failing(box, args, { input: null });
  expect(run.finding("timeout")).toMatchObject({ side: "client" });
  expect(run.error).toContain("The client has owed an answer to session/request_permission");
  expect(run.tool_calls[0].permission).toBe("cancelled");
});

test("a login question without a newline is shown, and its process ended", async ({ box }) => {
  const peer = box.peer(({ write, stayAlive }) => [write("Log in now? [y/N] "), stayAlive()]);
  const run = await failing(box, ["probe", "--protocol", "acp", "--timeout", "3s", "--", ...peer]);
  expect(run.error).toContain('left a line unfinished (line 3): "Log in now? [y/N] "');
  expect(isAlive(run.meta("exit").pid)).toBe(false);
});

test("an error comes with its data, exactly", async ({ box }) => {
  const peer = box.peer(({ agent, write }) =>
    agent({
      "session/new": (_, id) =>
        void write(
          `{"jsonrpc":"2.0","id":${id},"error":{"code":-32603,"message":"Internal error","data":{"n":12345678901234567890}}}\n`,
        ),
    }),
  );
  const run = await failing(box, ["probe", "--", ...peer]);
  expect(run.error).toBe(
    'session/new (id 2, line 4) failed with -32603: "Internal error", data: {"n":12345678901234567890}',
  );
});

test.for([
  [{ code: -32000, message: "No" }, "auth_required", 0],
  [{ code: -32603, message: "Internal error", data: "API key is missing" }, "auth_required", 0],
  [{ code: -32603, message: "Internal error: API Error: 401 {}" }, "auth_required", 0],
  [{ code: -32603, message: "Internal error", data: "TypeError at /app/login.js:401:12" }, "failed", 1],
  [{ code: -32603, message: "Unexpected token in the author field" }, "failed", 1],
])("%j from session/new is %s", async ([error, status, code], { box }) => {
  const peer = box.peer(({ agent }, error) => agent({ "session/new": () => Promise.reject(error) }), error);
  expect(await failing(box, ["probe", "--", ...peer])).toMatchObject({ status, code });
});

test("when every guess is refused, each is reported", async ({ box }) => {
  const run = await failing(box, ["probe", "--", ...box.peer(({ serve }) => serve({}))]);
  expect(run.error).toMatch(/server\/discover .* -32601/);
  expect(run.error).toMatch(/ACP initialize .* -32601/);
  expect(run.error).toMatch(/MCP initialize .* -32601/);
});

test("a prompt to an MCP server says what it looks like", async ({ box }) => {
  const run = await failing(box, ["prompt", "--prompt", "x", "--", ...sdkServer("legacy")]);
  expect(run.findings[0].hint).toContain("looks like an MCP server");
});

test("a non-zero exit after EOF is a warning", async ({ box }) => {
  const run = await box.json([
    "probe",
    "--",
    ...box.peer(({ agent }) => [agent(), process.stdin.on("end", () => process.exit(9))]),
  ]);
  expect(run).toMatchObject({ code: 0, rules: ["unclean-exit"] });
});

test("a timeout behind a slow reader of stdout does not blame the peer", async ({ box }) => {
  const peer = box.peer(({ agent, say }) =>
    agent({
      "session/prompt"() {
        for (let count = 0; count < 500; count++) say("word ".repeat(2000));
      },
    }),
  );
  const { child, done } = box.start([
    "prompt",
    "--prompt",
    "x",
    "--timeout",
    "4s",
    "--file",
    "run.jsonl",
    "--",
    ...peer,
  ]);
  child.stdout.pause();
  await until(() => fs.existsSync(box.path("run.jsonl")) && box.read("run.jsonl").includes('"event":"timeout"'));
  child.stdout.resume();
  expect((await done).stdout).toMatch(/timeout \(client.*\n.*its own stdout was not being read/);
});

test.for([
  ["wrong-protocol", ({ agent }) => agent({ initialize: () => ({}) })],
  ["version-negotiation", ({ agent }) => agent({ initialize: () => ({ protocolVersion: 7 }) })],
  ["malformed-list", ({ server }) => server({ "tools/list": () => ({ tools: [], nextCursor: 2 }) })],
])("an answer of the wrong shape is %s", async ([rule, script], { box }) => {
  expect((await box.json(["probe", "--", ...box.peer(script)])).rules).toContain(rule);
});

test("a setting that did not take effect is reported", async ({ box }) => {
  const peer = box.peer(({ agent }) => {
    const options = ["x", "y"].map((value) => ({ value, name: value }));
    const configOptions = [{ id: "model", name: "Model", type: "select", currentValue: "x", options }];
    agent({
      "session/new": () => ({ sessionId: "s1", configOptions }),
      "session/set_config_option": () => ({ configOptions }),
    });
  });
  const run = await box.json(["prompt", "--prompt", "/x", "--model", "y", "--", ...peer]);
  expect(run).toMatchObject({ current_model_id: "x", rules: ["setting-ignored"] });
});
