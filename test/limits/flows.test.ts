// biome-ignore-all lint/suspicious/noTemplateCurlyInString: flows write their variables this way
import { expect } from "vitest";
import { test } from "../support/sandbox.ts";

async function runFlow(box, flow, peer = ["demo-mcp"], capMb = 300) {
  const { code, stdout } = await box.run(["mcp-test", "--calls", `@${box.write("flow", flow)}`, ...peer], { capMb });
  return { code, ...JSON.parse(stdout) };
}

const returning = (box, length) => [
  "--",
  ...box.peer(
    ({ server }, length) => server({ "tools/call": () => ({ content: [{ type: "text", text: "x".repeat(length) }] }) }),
    length,
  ),
];

test("a flow that nests too deep is refused", async ({ box }) => {
  const run = await runFlow(box, `{"tool":"echo","args":{"a":${"[".repeat(1e6)}${"]".repeat(1e6)}}}`);
  expect([run.code, run.error]).toEqual([2, expect.stringContaining("limit of 500 levels")]);
});

test("a flow of too many steps is refused", async ({ box }) => {
  const run = await runFlow(box, `[${"{},".repeat(1_000_000)}{}]`, undefined, 400);
  expect([run.code, run.error]).toEqual([2, expect.stringContaining("limit of 1,000,000")]);
});

test("a pattern that runs away ends the run, and its step does not pass", async ({ box }) => {
  const save = { a: { path: "content.0.text", pattern: "^(a+)+$" } };
  const run = await runFlow(box, [{ tool: "echo", args: { text: `${"a".repeat(60)}!` }, save, retries: 100 }]);
  expect(run).toMatchObject({ code: 2, tool_runs: [{ ok: false, attempts: 1 }] });
  expect(run.error).toContain("/^(a+)+$/ ran past the limit of 2 s");
});

test("variables cannot multiply without end", async ({ box }) => {
  const flow = [
    { tool: "one", save: { a: "content.0.text" } },
    { tool: "one", args: { text: "${a}".repeat(10_000) } },
  ];
  const run = await runFlow(box, flow, returning(box, 2 ** 20));
  expect(run).toMatchObject({ code: 2, error: expect.stringContaining("limit of 64 MiB"), skipped: [{ name: "one" }] });
});

test("past its limit, the report leaves results to the recording", async ({ box }) => {
  const flow = box.write("flow", '{"tool":"one"}\n'.repeat(40));
  const flags = ["--calls", `@${flow}`, "--file", "/dev/null", "--format", "text", "--no-redact"];
  const { code, stdout } = await box.run(["mcp-test", ...flags, ...returning(box, 8 * 2 ** 20)], { capMb: 800 });
  expect([code, stdout.match(/^pass/gm).length, stdout.match(/limit of 256 MiB/g).length]).toEqual([0, 40, 9]);
});
