import { expect } from "vitest";
import { serveSdk } from "../peers/sdk/mcp/http.mjs";
import { isAlive, test, until } from "../support/sandbox.ts";
import { connect, entry } from "./support.ts";

const askingServer = ({ server, ask }) =>
  server({
    async "tools/call"({ name }) {
      if (name === "ask")
        await ask("elicitation/create", { message: "Go?", requestedSchema: { type: "object", properties: {} } });
      return name === "hang" ? undefined : { content: [{ type: "text", text: name }] };
    },
  });

const statelessServer = ({ serve }) => {
  const complete = { resultType: "complete", ttlMs: 0, cacheScope: "private" };
  const params = { message: "Go?", requestedSchema: { type: "object", properties: {} } };
  serve({
    "server/discover": () => ({ ...complete, supportedVersions: ["2026-07-28"], capabilities: {} }),
    "tools/call": ({ inputResponses }) =>
      inputResponses
        ? { resultType: "complete", content: [], structuredContent: inputResponses }
        : { resultType: "input_required", inputRequests: { go: { method: "elicitation/create", params } } },
  });
};

const moodyAgent = ({ agent, ask, say }) => {
  let finish = (_result) => {};
  agent({
    _hang() {},
    _finish: () => finish({ stopReason: "cancelled" }) ?? {},
    async "session/prompt"({ prompt: [{ text }] }) {
      if (text === "deaf") {
        return new Promise((resolve) => {
          finish = resolve;
        });
      }
      if (text !== "ask") throw { code: -32603, message: text };
      const options = [{ optionId: `yes to sk-ant-${"Ab1".repeat(10)}`, name: "Yes", kind: "allow_once" }];
      const { result } = await ask("session/request_permission", {
        sessionId: "s1",
        toolCall: { toolCallId: "t" },
        options,
      });
      say(result.outcome.outcome);
      return { stopReason: "end_turn" };
    },
  });
};

async function opened({ box, onTestFinished }, kind, script) {
  const connected = await connect({ box, onTestFinished }, { [kind]: { it: entry(box.peer(script)) } });
  const { handle } = await connected.use("open", { target: "it" });
  return { ...connected, use: (name, args) => connected.use(name, { handle, ...args }) };
}

test("a question holds up only the work that may have asked it", async ({ box, onTestFinished }) => {
  const { use } = await opened({ box, onTestFinished }, "mcpServers", askingServer);
  const asking = await use("call", { tool: "ask" });
  expect(await use("call", { tool: "quick" })).toMatchObject({ running: false, is_error: false });
  expect(await use("call", { tool: "hang", wait_ms: 0 })).toMatchObject({
    questions: [],
    next: expect.stringContaining("wait_ms"),
  });
  expect(await use("answer", { decision: "allow" })).toMatchObject({ work: asking.work, running: false });
  await use("restart");
  expect((await use("call", { tool: "quick" })).work).toBe(4);
});

test("a stateless call that waits for input can be answered, cancelled and closed", async ({ box, onTestFinished }) => {
  const { use } = await opened({ box, onTestFinished }, "mcpServers", statelessServer);
  await use("call", { tool: "one" });
  expect((await use("answer", { decision: "reject" })).result.structuredContent).toEqual({ go: { action: "decline" } });
  await use("call", { tool: "one" });
  expect((await use("cancel")).stopped).toMatchObject([{ running: false, cancelled: true }]);
  expect(await use("status")).toMatchObject({ questions: [], agent_id: "it" });
  await use("call", { tool: "one" });
  expect((await use("close")).code).toBe(undefined);
});

test("a call that the client gives up is cancelled, or never sent", async ({ box, onTestFinished }) => {
  const { use, client } = await opened({ box, onTestFinished }, "mcpServers", askingServer);
  for (const early of [true, false]) {
    const giveUp = new AbortController();
    const request = { name: "call", arguments: { handle: "h1", tool: "hang", wait_ms: 600_000 } };
    const call = client.callTool(request, undefined, { signal: giveUp.signal }).catch(() => {});
    if (!early) await use("status");
    giveUp.abort();
    await call;
    expect((await use("status", { wait_ms: 30_000 })).running).toBe(false);
  }
});

test("cancelling a request leaves the turn's question open", async ({ box, onTestFinished }) => {
  const { use } = await opened({ box, onTestFinished }, "agents", moodyAgent);
  await use("prompt", { text: "ask" });
  const { work } = await use("request", { method: "_hang", wait_ms: 0 });
  await use("cancel", { work });
  expect(await use("answer", { decision: "allow" })).toMatchObject({ text: "selected" });
});

test("a secret in a permission's option is masked, and the option can still be chosen", async ({
  box,
  onTestFinished,
}) => {
  const { use } = await opened({ box, onTestFinished }, "agents", moodyAgent);
  const [{ id: option }] = (await use("prompt", { text: "ask" })).questions[0].options;
  expect(option).toMatch(/^yes to \[redacted:/);
  expect(await use("answer", { option })).toMatchObject({ text: "selected" });
});

test("a turn that outlasts its cancel is running until it ends", async ({ box, onTestFinished }) => {
  const { use } = await opened({ box, onTestFinished }, "agents", moodyAgent);
  const { work } = await use("prompt", { text: "deaf", wait_ms: 0 });
  expect((await use("cancel")).stopped).toMatchObject([{ running: true, cancelled: true }]);
  await use("request", { method: "_finish" });
  expect((await use("status", { work, wait_ms: 30_000 })).outcome).toMatchObject({ stop_reason: "cancelled" });
});

test("a failed turn names its own cause, not an earlier one", async ({ box, onTestFinished }) => {
  const { use } = await opened({ box, onTestFinished }, "agents", moodyAgent);
  await use("prompt", { text: "first trouble" });
  expect((await use("prompt", { text: "second trouble" })).message).toMatch(/^[^\n]*second trouble"$/);
});

test("a peer that resists ends even if the client leaves during its restart", async ({ box, onTestFinished }) => {
  const { use, client } = await opened({ box, onTestFinished }, "mcpServers", ({ server, stayAlive }) => {
    stayAlive();
    process.on("SIGTERM", () => {});
    server({ "tools/call": () => ({ content: [], structuredContent: { pid: process.pid } }) });
  });
  const { pid } = (await use("call", { tool: "one" })).result.structuredContent;
  use("restart").catch(() => {});
  const { jsonl } = await use("status");
  await client.close();
  await until(() => !isAlive(pid));
  await until(() => box.read(jsonl).includes('"event":"close"'));
});

test.for(["legacy", "modern"])(
  "a %s server on HTTP is opened, called and restarted",
  async (kind, { box, onTestFinished }) => {
    const server = await serveSdk(kind);
    onTestFinished(server.close);
    const { use } = await connect({ box, onTestFinished }, { mcpServers: { web: { url: server.url } } });
    const { handle } = await use("open", { target: "web" });
    expect(await use("restart", { handle })).toMatchObject({ same: true });
    expect(await use("call", { handle, tool: "echo", args: { text: "hi" } })).toMatchObject({ is_error: false });
    await server.close();
    expect((await use("call", { handle, tool: "echo", args: { text: "hi" } })).code).toBe("PEER_FAILED");
  },
);
