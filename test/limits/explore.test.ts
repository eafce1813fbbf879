import { once } from "node:events";
import http from "node:http";
import { Readable } from "node:stream";
import { expect } from "vitest";
import { test } from "../support/sandbox.ts";

const explore = (box, ...flags) => box.json(["explore", ...flags], { capMb: 200 });

test.for([
  ["tokens", 200, '{"message":{"content":"again "}}\n'],
  ["one line", 200, "x"],
  ["an error", 500, "x"],
])("a reply of Ollama's that never ends is given up: %s", async ([, status, piece], { box, onTestFinished }) => {
  const server = http.createServer((_request, response) => {
    const endless = new Readable({ read: () => endless.push(piece.repeat(2 ** 16)) });
    endless.pipe(response.writeHead(status));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const run = await explore(box, "demo-mcp", "--ollama-url", `127.0.0.1:${server.address().port}`);
  expect([run.code, run.coverage.tools.percent]).toEqual([0, 100]);
  expect(run.model.error).toBe("A reply had not ended after 16 MiB.");
});

function exploreApp(box, app) {
  const server = box.peer(({ server }, { name = 1, states, labels }) => {
    const edges = Array.from({ length: labels }, (_, n) => ({ to: n % states, event: `e${n}` }));
    server({
      "tools/call": () => ({ content: [], structuredContent: { state: "0".repeat(name), edges } }),
    });
  }, app);
  box.write("machine.json", {
    state: { tool: "one", path: "structuredContent.state" },
    transitions: { tool: "one", args: { all: true }, path: "structuredContent.edges", to: "to", event: "event" },
  });
  return explore(box, "--no-llm", "--allow", "*", "--machine", "machine.json", "--", ...server);
}

test("200 states are followed, and 1,000 transitions of each", async ({ box }) => {
  const many = await exploreApp(box, { states: 201, labels: 201 });
  expect(many.coverage.states.total).toBe(200);
  const labelled = await exploreApp(box, { states: 1, labels: 1001 });
  expect(labelled.coverage.states.transitions).toHaveLength(1000);
  for (const { limits } of [many, labelled]) expect(limits.join()).toContain("200 states, and 1000 transitions");
});

test("a state's name has 1,000 characters at most", async ({ box }) => {
  const run = await exploreApp(box, { name: 2 ** 20, labels: 0 });
  expect([run.code, run.error]).toEqual([2, expect.stringContaining("over 1000 characters long")]);
});

test("the run ends at the 100th crash", async ({ box }) => {
  const tool = (n) => ({ name: `t${n}`, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } });
  const answer = (id, result) => `echo '${JSON.stringify({ jsonrpc: "2.0", id, result })}'`;
  const greeting = {
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "s", version: "1" },
  };
  // A shell starts many times faster than Node does.
  const tools = Array.from({ length: 101 }, (_, n) => tool(n));
  const script = `read _; ${answer(1, greeting)}; read _; read _; ${answer(2, { tools })}; read _; exit 1`;
  const run = await explore(
    box,
    "--no-llm",
    "--protocol-version",
    "2025-11-25",
    "--",
    "/bin/sh",
    box.write("s", script),
  );
  expect([run.code, run.coverage.tools.reached]).toEqual([1, 100]);
  expect(run.error).toContain("crashed or hung 100 times");
});
