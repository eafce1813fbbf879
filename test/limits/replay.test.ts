// What `replay`, `--against` and `to-flow` hold of a recording.
import { once } from "node:events";
import fs from "node:fs";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { findUses } from "../../src/flows/derive/handles.ts";
import { call, got, replaying, sent, writeRecording } from "../replay/conversation.ts";
import { test } from "../support/sandbox.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const batchOf = (count, member) => `[${Array(count).fill(member)}]`;
const refusal = (limit) => ({ code: 2, stderr: expect.stringContaining(`the limit is ${limit}`) });
const oneCall = (args, result) => [
  sent(`{"id":1,"method":"tools/call","params":{"name":"t","arguments":${args}}}`),
  got(`{"id":1,"result":${result}}`),
];

test("a long turn takes little more memory than its bytes", async ({ box }) => {
  const update = (index) => got({ method: "update", params: { index, text: "é".repeat(50) } });
  const entries = [sent({ id: 1, method: "go" }), ...times(200_000, update), got({ id: 1, result: {} })];
  const input = `${entries[0].frame}\n`;
  const { code, stdout } = await box.run(["replay", writeRecording(box, entries)], { capMb: 190, input });
  const served = entries.slice(1).map(({ frame }) => `${frame}\n`);
  expect([code, stdout === served.join("")]).toEqual([0, true]);
});

test("answers wait for a client that does not read them", async ({ box }) => {
  const list = (id) => ({ id, method: "tools/list" });
  const { host, end } = await replaying(box, [sent(list(0)), got({ id: 0, result: { text: "x".repeat(2 ** 20) } })]);
  host.stdin.write(times(30, (id) => `${JSON.stringify(list(id))}\n`).join(""));
  await once(host.stdout, "readable");
  expect(host.stdout.writableLength).toBeLessThan(3 * 2 ** 20);
  const heard = text(host.stdout);
  await end();
  host.stdout.end();
  expect(
    (await heard)
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line).id),
  ).toEqual(times(30, Number));
});

test("--against and to-flow keep little of a long log", async ({ box }) => {
  const log = (index) => got({ method: "notifications/message", params: { data: `${index} ${"word ".repeat(40)}` } });
  const [request, answer] = oneCall("{}", "{}");
  const file = writeRecording(box, [request, ...times(200_000, log), answer]);
  expect(await box.run(["to-flow", file], { capMb: 140 })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("tool"),
  });
  const server = box.peer(({ server }) => server({ "tools/call": () => ({}) }));
  const run = await box.run(["replay", file, "--against", "--allow", "t", "--", ...server], { capMb: 190 });
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining("1 call compared") });
});

test.for(["replay", "to-flow"])("%s refuses a file past 1024 MiB without reading it", async (command, { box }) => {
  fs.truncateSync(box.write("big.jsonl", ""), 2 ** 30 + 1);
  expect(await box.run([command, "big.jsonl"], { capMb: 128 })).toMatchObject(refusal("1024 MiB"));
});

test("so is one of too many lines", async ({ box }) => {
  box.write("many.jsonl", '{"t":0,"direction":"stderr","line":""}\n'.repeat(2_000_001));
  expect(await box.run(["replay", "many.jsonl"], { capMb: 256 })).toMatchObject(refusal("2,000,000 messages"));
});

test("or of too many connections", async ({ box }) => {
  const file = writeRecording(
    box,
    times(50_001, (conn) => ({ direction: "stderr", line: "", conn })),
  );
  expect(await box.run(["replay", file], { capMb: 400 })).toMatchObject(refusal("50,000 connections"));
});

test("a heap that ends before the limits do is named", async ({ box }) => {
  const file = writeRecording(
    box,
    times(300, () => sent(batchOf(1000, '{"id":1,"method":"m"}'))),
  );
  const run = await box.run(["replay", file], { env: { NODE_OPTIONS: "--max-old-space-size=64" } });
  expect(run).toMatchObject(refusal("Node's heap"));
});

test.for([["to-flow"], ["replay", "--against=demo-mcp"]])("%s follows no endless client", async (args, { box }) => {
  const file = writeRecording(
    box,
    times(301, () => sent(batchOf(1000, '{"method":"m"}'))),
  );
  expect(await box.run([...args, file], { capMb: 400 })).toMatchObject(refusal("300,000 messages from the client"));
});

test("nor endless arguments", async ({ box }) => {
  const file = writeRecording(box, oneCall(`{"a":${batchOf(3001, batchOf(1000, 0))}}`, "{}"));
  expect(await box.run(["to-flow", file], { capMb: 400 })).toMatchObject(refusal("3,000,000 values"));
});

test("a flow cannot outgrow its recording without end", async ({ box }) => {
  const ids = batchOf(100, batchOf(100, '{"id":1}'));
  const file = writeRecording(box, oneCall("{}", `{"${"k".repeat(100_000)}":${ids}}`));
  expect(await box.run(["to-flow", file], { capMb: 400 })).toMatchObject(refusal("1,000,000 checks"));
});

test("a request with a mask is sought among the next 1,000 of its shape", async ({ box }) => {
  const asking = (index, key) => call(index, "get", { url: `/${index}?key=${key}` });
  const exchange = (id) => [sent(asking(id, "[redacted:key]")), got({ id, result: id })];
  const { say } = await replaying(box, times(1001, exchange).flat());
  expect(await say(asking(1000, "x"))).toMatchObject([{ error: { code: -32602 } }]);
  expect(await say(asking(999, "x"))).toMatchObject([{ result: 999 }]);
});

test("and only at the first 100 sets of masked places", async ({ box }) => {
  const asking = (index, key) => call(index, "get", { [`place${index}`]: key });
  const exchange = (id) => [sent(asking(id, "[redacted:key]")), got({ id, result: id })];
  const { say } = await replaying(box, times(101, exchange).flat());
  expect(await say(asking(100, "x"))).toMatchObject([{ error: { code: -32602 } }]);
  expect(await say(asking(99, "x"))).toMatchObject([{ result: 99 }]);
});

test("the nearest request is sought among the first 2,000", async ({ box }) => {
  const asking = (index, more = "") => call(index, "get", { word: `<${index}>${more}` });
  const { say } = await replaying(
    box,
    times(2001, (index) => sent(asking(index))),
  );
  const nearestLine = async (index) => (await say(asking(index, "!")))[0].error.data.nearest_line;
  expect(await nearestLine(1999)).toBe(2000);
  expect(await nearestLine(2000)).toBeLessThan(2001);
});

test("handles are sought 32 levels deep, and 10,000 in one text", () => {
  const found = (result, args) => findUses([{ args: "{}", result }, { args: JSON.stringify(args) }])[1].length;
  const nested = (depth) => `${'{"id":'.repeat(depth)}"job-12345"${"}".repeat(depth)}`;
  expect([32, 33].map((depth) => found(nested(depth), { id: "job-12345" }))).toEqual([1, 0]);
  const ids = times(10_001, (index) => `job-${index}-x`);
  expect(found(JSON.stringify({ text: ids.join(" ") }), { ids })).toBe(10_000);
});

test("--against asks for at most 100 fresh tool lists", async ({ box }) => {
  const gone = { name: "gone", annotations: { readOnlyHint: true } };
  const listing = [sent({ id: "list", method: "tools/list" }), got({ id: "list", result: { tools: [gone] } })];
  const calls = times(150, (id) => [sent(call(id, "gone", { id })), got({ id, result: {} })]);
  const file = writeRecording(box, [...listing, ...calls.flat()]);
  const run = await box.json(["replay", file, "--against", "--", ...box.peer(({ server }) => server())], {
    capMb: 200,
  });
  // The recorded one and the guard's first come before them.
  expect(run.sent.map(({ method }) => method)).toEqual(Array(102).fill("tools/list"));
  expect(run.stderr).toContain("is left out");
});
