import { expect } from "vitest";
import { test } from "../support/sandbox.ts";

async function mcpTest(box, flags, peer, capMb = 300) {
  const { code, stdout, stderr } = await box.run(["mcp-test", ...flags, "--", ...peer], { capMb });
  return { code, stderr, ...JSON.parse(stdout) };
}

test("endless large pages end at the limit of a list", async ({ box }) => {
  const peer = box.peer(({ server }) =>
    server({
      "tools/list": (_params, id) => ({
        nextCursor: String(id),
        tools: [{ name: `t${id}`, description: "x".repeat(2 ** 20), inputSchema: { type: "object" } }],
      }),
    }),
  );
  expect(await mcpTest(box, [], peer, 400)).toMatchObject({ code: 1, error: "tools/list has not ended after 64 MiB." });
});

test("a call that always wants input fails after 20 rounds", async ({ box }) => {
  const peer = box.peer(({ server }) => server({ "tools/call": () => ({ resultType: "input_required" }) }));
  const run = await mcpTest(box, ["--tool", "one"], peer);
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining("limit of 20 rounds") });
  expect(box.entries(run.jsonl).filter(({ frame }) => frame?.method === "tools/call")).toHaveLength(21);
});

test("--each-tool skips a schema whose arguments would be huge, and goes on", async ({ box }) => {
  const needing = (a, $defs = {}) => ({ type: "object", properties: { a }, required: ["a"], $defs });
  const doubling = Array.from({ length: 50 }, (_, n) => [n, { allOf: Array(2).fill({ $ref: `#/$defs/${n + 1}` }) }]);
  const schemas = {
    long: needing({ type: "string", minLength: 5e8 }),
    many: needing({ type: "array", minItems: 1e9, items: { type: "string" } }),
    doubling: needing({ $ref: "#/$defs/0" }, { ...Object.fromEntries(doubling), 50: { type: "string" } }),
    repeating: needing({ type: "string", pattern: "^a{400000000}$" }),
    looping: needing({ $ref: "#" }),
    plain: needing({ type: "string" }),
  };
  const tools = Object.entries(schemas).map(([name, inputSchema]) => ({ name, inputSchema }));
  const peer = box.peer(
    ({ server }, tools) =>
      server({ "tools/list": () => ({ tools }), "tools/call": () => ({ content: [], isError: true }) }),
    tools,
  );
  const run = await mcpTest(box, ["--each-tool", "--allow", "*"], peer);
  const [tooLarge, misfit] = ["limit of 1 MiB or 250 ms", "no arguments could be made"].map((text) =>
    expect.stringContaining(text),
  );
  expect(run.skipped.map(({ reason }) => reason)).toEqual([tooLarge, tooLarge, tooLarge, misfit, misfit]);
  expect([run.code, run.tool_runs.length]).toEqual([0, 2]);
});

test("a huge log message is cut on stderr", async ({ box }) => {
  const peer = box.peer(({ server, send }) =>
    server({
      "tools/call"() {
        send({ method: "notifications/message", params: { level: "info", data: "x".repeat(1e6) } });
        return { content: [] };
      },
    }),
  );
  expect((await mcpTest(box, ["--tool", "one"], peer)).stderr).toBe(`[info] ${"x".repeat(10_000)}…\n`);
});
