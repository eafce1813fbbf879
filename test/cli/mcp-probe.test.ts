import { expect } from "vitest";
import { sdkAgent, test } from "../support/sandbox.ts";

test.for([
  ["http", "legacy", "v1"],
  ["http", "modern", "v2"],
  ["stdio", "legacy", "v2"],
  ["stdio", "modern", "v1"],
  ["sse", "legacy", "v1"],
])("sees the tool called over %s by a %s client in a %s agent", async ([transport, era, version], { box }) => {
  const flags = ["--transport", transport, "--wait", "10m", "--prompt", "call", "--env", `SDK_AGENT_MCP=${era}`];
  const run = await box.json(["mcp-probe", ...flags, "--", ...sdkAgent(version)]);
  expect(run).toMatchObject({
    code: 0,
    sentinel_delivered: true,
    initialize_observed: true,
    tools_list_observed: true,
  });
  expect(run).toMatchObject({ mcp_http_advertised: true, tool_call_observed: true, attachment: "called" });
  expect(Object.keys(run.meta("mcp_sentinel_tools/call"))).toEqual(["connection_id", "timestamp"]);
});

test("without a prompt it stops at the list", async ({ box }) => {
  const run = await box.json(["mcp-probe", "--wait", "10m", "--", ...sdkAgent("v1")]);
  expect(run).toMatchObject({ code: 0, attachment: "listed", tool_call_observed: false, findings: [] });
  expect(run.sent[1].params.mcpServers[0].url).toMatch(/^http:\/\/127\.0\.0\.1:/);
});

test("unobserved is a result, also when --timeout cuts the wait", async ({ box }) => {
  const peer = box.peer(({ agent }) => agent());
  const run = await box.json(["mcp-probe", "--wait", "10m", "--timeout", "3s", "--", ...peer]);
  expect(run).toMatchObject({
    code: 0,
    ok: true,
    sentinel_delivered: true,
    mcp_http_advertised: false,
    attachment: "unobserved",
  });
});

test("a refused session is undelivered", async ({ box }) => {
  const run = await box.json(["mcp-probe", "--env", "SDK_AGENT_NEEDS_AUTH=1", "--", ...sdkAgent("v1")]);
  expect(run).toMatchObject({ code: 1, status: "auth_required", sentinel_delivered: false });
});

test("a turn that goes on after the call is cancelled, and a request off the sentinel's path counts for nothing", async ({
  box,
}) => {
  const peer = box.peer(({ agent, frame, send }) => {
    const state = {};
    const post = (url, method) =>
      fetch(url, { method: "POST", body: frame({ id: 1, method, params: { name: "sentinel_ping" } }) });
    agent({
      async "session/new"({ mcpServers: [{ url }] }) {
        state.url = url;
        return { sessionId: String((await post(new URL("/mcp", url), "tools/list")).status) };
      },
      async "session/prompt"(_, id) {
        state.id = id;
        await post(state.url, "tools/call");
      },
      "session/cancel": () => void send({ id: state.id, result: { stopReason: "cancelled" } }),
    });
  });
  const run = await box.json(["mcp-probe", "--wait", "0", "--prompt", "x", "--", ...peer]);
  expect(run).toMatchObject({
    code: 0,
    session_id: "404",
    tools_list_observed: false,
    tool_call_observed: true,
    stop_reason: "cancelled",
  });
});

test("an agent that dies while wiredbg waits has not answered the question", async ({ box }) => {
  const peer = box.peer(({ agent, send }) =>
    agent({ "session/new": (_, id) => void (send({ id, result: { sessionId: "s1" } }) && process.exit(3)) }),
  );
  expect(await box.json(["mcp-probe", "--", ...peer])).toMatchObject({
    code: 1,
    error: expect.stringContaining("code 3"),
  });
});
