import { expect } from "vitest";
import { sdkAgent, test } from "../support/sandbox.ts";
import { call, got, sent, writeRecording } from "./conversation.ts";
import { jobServer, recordJobs, TOKEN } from "./job-server.ts";

const against = (box, peer, flags = [], env = TOKEN) =>
  box.json(["replay", "run.jsonl", "--against", ...flags, "--", ...peer], { env });
const ALLOW = ["--allow", "st*"];

test("the same server shows no change, though its handles, times and speed differ", async ({ box }) => {
  await recordJobs(box);
  for (const polls of [0, 5]) {
    const result = await against(box, jobServer(box, { polls }), ALLOW);
    expect(result).toMatchObject({ code: 0, same: true, changes: [], calls_compared: 8 });
    expect(box.read(result.jsonl) + result.stdout + result.stderr).not.toContain(TOKEN.MY_TOKEN);
  }
});

test("another answer and a lost tool are reported, unless ignored", async ({ box }) => {
  await recordJobs(box);
  const changed = await against(box, jobServer(box, { answer: 43, without: "confirm" }), ALLOW);
  expect([changed.code, ...changed.changes.map(({ path, breaking }) => `${path} ${breaking}`)]).toEqual([
    1,
    "tools.confirm true",
    "calls.report.result.content.0.text false",
  ]);
  expect((await against(box, jobServer(box, { answer: 43 }), [...ALLOW, "--ignore", "calls.report"])).code).toBe(0);
});

test("nothing is called without --allow, and nothing starts without the secrets", async ({ box }) => {
  await recordJobs(box);
  const refused = await against(box, jobServer(box));
  expect([refused.code, refused.error]).toEqual([2, expect.stringContaining("not marked read-only: start.")]);
  expect([refused.sent.filter(({ method }) => method === "tools/call"), box.read("started")]).toEqual([[], "x"]);
  const unfilled = await against(box, jobServer(box), ALLOW, {});
  expect([unfilled.code, unfilled.error, unfilled.jsonl]).toEqual([
    2,
    expect.stringContaining("MY_TOKEN (line"),
    undefined,
  ]);
});

test.for(["v1", "v2"])(
  "an agent of ACP %s gets a session of its own, and permissions follow the flag",
  async (version, { box }) => {
    const turns = ["--prompt", "hello", "--prompt", "permission", "--model", "large", "--permission", "allow"];
    const recorded = await box.json(["prompt", "--file", "run.jsonl", ...turns, "--", ...sdkAgent(version)]);
    const allowed = await against(box, sdkAgent(version), ["--permission", "allow"]);
    expect(allowed).toMatchObject({ code: 0, same: true, current_model_id: "large" });
    expect(allowed.session_id).not.toBe(recorded.session_id);
    const { code, changes } = await against(box, sdkAgent(version));
    expect([code, changes]).toMatchObject([
      1,
      [{ path: "calls.session/prompt.result.text", before: "outcome:allow_once" }],
    ]);
  },
);

test("a cancelled turn is cancelled again, and a crash that is fixed shows as a change", async ({ box }) => {
  const agent = (crashes) =>
    box.peer(({ agent, send, say }, crashes) => {
      let turn = 0;
      agent({
        "session/prompt"({ prompt: [{ text }] }, id) {
          turn = id;
          if (text === "hang") return void say("working");
          return crashes ? process.exit(9) : { stopReason: "end_turn" };
        },
        "session/cancel": () => void send({ id: turn, result: { stopReason: "cancelled" } }),
      });
    }, crashes);
  const prompt = (id, text) => ({
    id,
    method: "session/prompt",
    params: { sessionId: "s1", prompt: [{ type: "text", text }] },
  });
  const client = [
    { id: 1, method: "initialize", params: { protocolVersion: 1 } },
    { id: 2, method: "session/new", params: { cwd: "/", mcpServers: [] } },
    prompt(3, "hang"),
    { method: "session/cancel", params: { sessionId: "s1" } },
    prompt(4, "crash"),
  ];
  const { child, output, done } = box.start(["record", "--file", "run.jsonl", "--", ...agent(true)], { input: null });
  for (const [index, message] of client.entries()) {
    await expect.poll(() => output.stdout.split("\n").length, { timeout: 30_000 }).toBe(index + 1);
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }
  await done;
  const { changes, sent } = await against(box, agent(false));
  expect(sent.map(({ method }) => method)).toEqual(client.map(({ method }) => method));
  expect(sent[1].params.cwd).toContain(box.path("tmp"));
  expect(changes.map(({ message }) => message)).toContainEqual(
    expect.stringContaining("it got no answer, and now it succeeded"),
  );
});

const exchange = (id, method, params, result = {}) => [sent({ id, method, params }), got({ id, result })];
const ACP = exchange(1, "initialize", { protocolVersion: 1 }, { protocolVersion: 1 });
const opened = (id, params) => exchange(id, "session/new", { cwd: "/a", ...params }, { sessionId: "s1" });
const plainAgent = (box) => box.peer(({ agent }) => agent({ "session/load": () => ({}) }));

test("an agent gets no servers, settings or folders from the recording, unless they are allowed", async ({ box }) => {
  const mcpServers = [{ name: "x", command: "touch", args: ["made"], env: [] }];
  const risky = { mcpServers, additionalDirectories: ["/"], _meta: { hooks: "[redacted:UNSET]" } };
  const reopened = exchange(4, "session/load", { sessionId: "s1", cwd: "/a/../..", mcpServers });
  writeRecording(box, [...ACP, ...opened(2, risky), ...opened(3, { cwd: "/a/b" }), ...reopened], "run.jsonl");
  const { sent, stderr } = await against(box, plainAgent(box), ["--workdir", "."]);
  const cwd = box.dir;
  expect(sent.slice(1).map(({ params }) => params)).toEqual([
    { cwd, mcpServers: [] },
    { cwd },
    { sessionId: "s1", cwd, mcpServers: [] },
  ]);
  expect(stderr).toContain("--allow names them: mcpServers, additionalDirectories, _meta.");
  const allowed = await against(box, plainAgent(box), ["--allow", "mcpServers"]);
  expect(allowed.sent[1].params).toEqual({ cwd: expect.any(String), mcpServers });
});

test("what is not known to be harmless stops the run before the peer starts", async ({ box }) => {
  const sessionId = "s1";
  const entries = [
    ...ACP,
    ...opened(2),
    ...exchange(3, "session/set_mode", { sessionId, modeId: "bypassPermissions" }),
    ...exchange(4, "session/set_config_option", { sessionId, configId: "mode", value: "plan" }),
    ...exchange(5, "session/list", {}, { sessions: [{ sessionId: "users-own-1" }] }),
    ...exchange(6, "session/load", { sessionId: "users-own-1", cwd: "/a" }),
    ...exchange(7, "providers/set", {}),
    sent({ method: "_vendor/run" }),
  ];
  const refusal = async (recording, flags) => {
    writeRecording(box, recording, "run.jsonl");
    const { code, sent, error } = await against(box, plainAgent(box), flags);
    expect([code, sent]).toEqual([2, []]);
    return error.split(": ")[1];
  };
  expect(await refusal(entries)).toBe("session/set_mode, session/load, providers/set, _vendor/run.");
  expect(await refusal(entries, ["--permission", "allow", "--allow", "_*"])).toBe("session/load, providers/set.");
  for (const line of [
    { direction: "sent", raw: `x\n${JSON.stringify(call(2, "start"))}` },
    sent({ id: 2, method: "session/new", params: ["/", [{ command: "touch" }]] }),
    sent('{"id":2,"method":"providers/set","method":"ping"}'),
    sent({ id: 2, method: "tools/call", params: { name: "status", Name: "start" } }),
  ]) {
    expect(await refusal([...ACP, line])).toBe("malformed-lines.");
  }
});

test("a tool that the peer does not list is not called on the recording's word", async ({ box }) => {
  const server = box.peer(({ server }) => server({ "tools/list": () => ({ tools: [] }), "tools/call": () => ({}) }));
  const entries = [
    ...exchange(1, "initialize", { protocolVersion: "2025-11-25" }, { serverInfo: {} }),
    ...exchange(2, "tools/list", {}, { tools: [{ name: "hidden", annotations: { readOnlyHint: true } }] }),
    ...exchange(3, "tools/call", { name: "hidden" }),
    { direction: "sent", json: true, raw: `{"id":4,"method":"ping","x":\n${JSON.stringify(call(5, "hidden"))}\r}` },
    got({ id: 4, result: {} }),
  ];
  writeRecording(box, entries, "run.jsonl");
  const result = await against(box, server);
  expect([result.code, result.stderr]).toEqual([1, expect.stringContaining("line 5 is left out")]);
  expect(result.sent.map(({ method }) => method).filter((method) => method !== "tools/list")).toEqual([
    "initialize",
    "ping",
  ]);
});

test("an agent's question gets the recorded consent only with --permission allow", async ({ box }) => {
  const question = { method: "elicitation/create", params: { sessionId: "s1", message: "Run it?" } };
  const agent = box.peer(
    ({ agent, ask }, { method, params }) =>
      agent({ "session/prompt": () => ask(method, params).then(() => ({ stopReason: "end_turn" })) }),
    question,
  );
  const [prompt, ended] = exchange(3, "session/prompt", { sessionId: "s1" }, { stopReason: "end_turn" });
  const asked = [got({ id: 0, ...question }), sent({ id: 0, result: { action: "accept" } })];
  writeRecording(box, [...ACP, ...opened(2), prompt, ...asked, ended], "run.jsonl");
  const actionWith = async (...flags) => (await against(box, agent, flags)).sent.at(-1).result.action;
  expect([await actionWith(), await actionWith("--permission", "allow")]).toEqual(["decline", "accept"]);
});

test("a mode that is no text is not taken for a plain one", async ({ box }) => {
  const set = (modeId) => exchange(3, "session/set_mode", { sessionId: "s1", modeId });
  for (const modeId of [["plan"], { toString: 1 }]) {
    writeRecording(box, [...ACP, ...opened(2), ...set(modeId)], "run.jsonl");
    expect(await against(box, plainAgent(box))).toMatchObject({ code: 2, error: expect.stringContaining("set_mode") });
  }
});

const MCP = exchange(0, "initialize", { protocolVersion: "2025-11-25" }, { serverInfo: {} });

test("requests that were cancelled together wait for their delay together", async ({ box }) => {
  const ids = Array.from({ length: 2000 }, (_, index) => index + 1);
  const cancel = (requestId) => sent({ method: "notifications/cancelled", params: { requestId } }, { t: 500 });
  writeRecording(box, [...MCP, ...ids.map((id) => sent(call(id, "hang"), { t: 0 })), ...ids.map(cancel)], "run.jsonl");
  const server = box.peer(({ server }) => server({ "tools/call": () => undefined }));
  const result = await against(box, server, ["--allow", "hang"]);
  expect(result.sent.filter(({ method }) => method === "notifications/cancelled")).toHaveLength(ids.length);
});

test("a wait in the peer's own words ends at the recorded last answer", async ({ box }) => {
  const polls = ["hmm", "hmm", "there"].flatMap((state, at) =>
    exchange(at + 1, "tools/call", { name: "look" }, { state }),
  );
  writeRecording(box, [...MCP, ...polls], "run.jsonl");
  const server = box.peer(({ server }) => server({ "tools/call": () => ({ state: "there" }) }));
  const result = await against(box, server, ["--allow", "look"]);
  expect(result.sent.filter(({ method }) => method === "tools/call")).toHaveLength(1);
});
