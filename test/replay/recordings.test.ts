// Whoever made a recording, it replays.
import path from "node:path";
import { expect } from "vitest";
import { serveSdk } from "../peers/sdk/mcp/http.mjs";
import { NODE, ROOT, sdkServer, test, WIREDBG } from "../support/sandbox.ts";
import { got, sent, writeRecording } from "./conversation.ts";

const replayOf = (file) => ["--", NODE, WIREDBG, "replay", file];
const ADD = ["mcp-test", "--tool", "add", "--tool-args", '{"a":1,"b":2}'];

test("a probe's, with its failed guesses", async ({ box }) => {
  const live = await box.json(["probe", "--", ...sdkServer("legacy")]);
  const { status, protocol_version, tools, resources, rules } = live;
  expect(live.entries.some(({ conn }) => conn === 2)).toBe(true);
  expect(await box.json(["probe", ...replayOf(live.jsonl)])).toMatchObject({
    status,
    protocol_version,
    tools,
    resources,
    rules,
  });
});

test.for(["legacy", "sse", "modern"])("one made over HTTP: %s", async (kind, { box }) => {
  const server = await serveSdk(kind);
  const live = await box.json([...ADD, "--url", server.url]);
  const against = await box.json(["replay", live.jsonl, "--against", server.url, "--allow", "add"]);
  await server.close();
  const replayed = await box.json([...ADD, ...replayOf(live.jsonl)]);
  expect(replayed).toMatchObject({ code: 0, tools: live.tools, tool_runs: [{ result: live.tool_runs[0].result }] });
  expect(against).toMatchObject({ code: 0, same: true, calls_compared: 4 });
});

test.for([
  ["claude-acp-prompt.jsonl", "allow", 1],
  ["codex-acp-prompt-v2.jsonl", "reject", 2],
])("a real agent's: %s", async ([name, permission, version], { box }) => {
  const turn = (decision) =>
    box.json([
      "prompt",
      "--prompt",
      "Create made.txt.",
      "--permission",
      decision,
      ...replayOf(path.join(ROOT, "recordings/examples", name)),
    ]);
  const same = await turn(permission);
  expect(same).toMatchObject({
    status: "ok",
    protocol_version: version,
    tool_calls: [{ permission: `${permission}_once` }],
  });
  const other = await turn(permission === "allow" ? "reject" : "allow");
  expect([other.code, other.error]).toEqual([1, expect.stringContaining("the recording goes on from")]);
});

test("acpdbg's, which tells of a crash only as it closes", async ({ box }) => {
  const file = writeRecording(
    box,
    [
      sent({ id: 1, method: "initialize", params: { protocolVersion: 1, clientInfo: { name: "acpdbg" } } }),
      got({ id: 1, result: { protocolVersion: 1, agentInfo: { name: "old" } } }),
      sent({ id: 2, method: "session/new", params: { cwd: "/gone", mcpServers: [] } }),
      { direction: "meta", event: "close", meta: { exit_code: 3, reason: "completed" } },
    ].map((entry) => ({ ...entry, t: undefined })),
  );
  const { agent_name, error } = await box.json(["probe", ...replayOf(file)]);
  expect([agent_name, error]).toEqual([
    "old",
    expect.stringMatching(/exited with code 3.*without answering session\/new/),
  ]);
});

test.for([
  [["missing.jsonl"], "Cannot read missing.jsonl"],
  [["-"], "must be a file"],
  [["made.jsonl", "--conn", "9"], "no connection 9"],
  [["made.jsonl", "--allow", "x"], "--allow needs --against"],
  [["made.jsonl", "demo-mcp"], "put --against before it"],
  [["made.jsonl", "--against", "demo-mcp", "--protocol-version", "2"], "the recorded client decides"],
])("bad usage: %j", async ([args, message], { box }) => {
  writeRecording(box, [sent({ id: 1, method: "ping" })]);
  expect(await box.run(["replay", ...args])).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});
