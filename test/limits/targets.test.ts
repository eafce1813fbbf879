// biome-ignore-all lint/suspicious/noTemplateCurlyInString: hosts write their variables this way
import fs from "node:fs";
import { expect } from "vitest";
import { test } from "../support/sandbox.ts";

const list = (box, file) => box.run(["list", "--json", "--config", file], { capMb: 300 });
const servers = (count, entry) => ({
  mcpServers: Object.fromEntries(Array.from({ length: count }, (_, n) => [`s${n}`, entry(n)])),
});

test.for([
  ["nested.json", `{"agents":${"[".repeat(1e6)}`, "limit of 500 levels"],
  ["nested.toml", `[mcp_servers${".a".repeat(20_000)}]`, "limit of 500 levels"],
  ["many.json", servers(10_001, () => ({ command: "x" })), "limit of 10,000"],
])("%s is refused", async ([name, content, said], { box }) => {
  const { code, stderr } = await list(box, box.write(name, content));
  expect([code, stderr]).toEqual([2, expect.stringContaining(said)]);
});

test("a huge file is refused", async ({ box }) => {
  fs.truncateSync(box.write("huge.json", ""), 2 ** 30);
  const { code, stderr } = await list(box, "huge.json");
  expect([code, stderr]).toEqual([2, expect.stringContaining("limit of 128 MiB")]);
});

test("an entry cannot multiply a file, or hold up the search for variables", async ({ box }) => {
  box.write("key", "k".repeat(100_000));
  box.write("opencode.json", { mcp: { a: { command: ["x", "{file:key}".repeat(10_000)] } } });
  box.write(".mcp.json", { mcpServers: { b: { command: "x", args: ["${a:-".repeat(20_000)] } } });
  const { targets } = JSON.parse((await box.run(["list", "--json"], { capMb: 300 })).stdout);
  expect(targets.slice(-2).map(({ problem }) => problem)).toEqual([null, expect.stringContaining("limit of 1 MiB")]);
});

test("a long chain of record entries is refused", async ({ box }) => {
  const chain = servers(2000, (n) => ({ command: "wiredbg", args: ["record", `s${n + 1}`] }));
  const { targets } = JSON.parse((await list(box, box.write("wiredbg.json", chain))).stdout);
  expect([targets[0].problem, targets[1999].problem]).toEqual([expect.stringContaining("more than 10 times"), null]);
});
