import { expect } from "vitest";
import { test } from "../support/sandbox.ts";
import { agentRun, entry, event, received, sent, serverRun, TOKEN } from "../support/written-runs.ts";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index + 10)).flat();
const ping = (id) => sent({ id, method: "ping" });
const onConnection = (conn) => (fields) => `${entry({ conn })},${fields}`;

const run = (box, command, text, capMb = 250) => box.json([command, box.write("run.jsonl", text)], { capMb });

test("past 250,000 open requests the oldest are only counted, and their answers are no strays", async ({ box }) => {
  const text = serverRun([...many(260_000, ping), received({ id: 10, result: {} })]);
  const status = await run(box, "status", text, 500);
  expect(status.pending_count).toBe(259_999);
  expect(status.stderr).toContain("passed the limit of 250,000");
  expect((await run(box, "lint", text, 500)).rules).toEqual(["request-unanswered"]);
});

test.for([
  ["timeout", { limit_ms: 1 }, "timeout"],
  ["interrupt", {}, "interrupted"],
])("20,000 open requests, each with its %s", async ([name, meta, rule], { box }) => {
  const steps = many(20_000, (id) => [ping(id), event(name, meta), event("close", {})]);
  expect((await run(box, "lint", serverRun(steps))).finding(rule).count).toBe(20_000);
});

test("20,000 turns that never end", async ({ box }) => {
  const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "done" } };
  const turns = many(20_000, (id) => [
    sent({ id, method: "session/prompt", params: { sessionId: `s${id}`, prompt: [] } }),
    received({ method: "session/update", params: { sessionId: `s${id}`, update } }),
  ]);
  expect((await run(box, "lint", agentRun(turns))).rules).toContain("acp-prompt-never-settles");
});

test("what 5,000 connections left unanswered is all counted", async ({ box }) => {
  const steps = many(5000, (conn) => [ping(1), event("exit", {})].map(onConnection(conn)));
  expect((await run(box, "status", serverRun(steps))).pending_count).toBe(5000);
});

test("a connection that is heard again after 1,000 others is not blamed for its forgotten handshake", async ({
  box,
}) => {
  const others = many(1000, (conn) => [ping(1), received({ id: 1, result: {} })].map(onConnection(conn)));
  const again = [sent({ id: 3, method: "tools/list" }), received({ id: 3, result: { tools: [] } })];
  expect((await run(box, "lint", serverRun([...others, ...again]))).rules).toEqual([]);
});

test("a frame of 3,000,000 items is named, with its largest part", async ({ box }) => {
  const frame = received({ method: "x", params: { items: Array(3e6).fill(0) } });
  const { finding } = await run(box, "lint", serverRun([frame]));
  expect(finding("huge-frame").message).toContain("Most of it is in .params.items.");
});

test("a batch of 50,000 chunks, one of them with a secret", async ({ box }) => {
  const script = ({ agent, write, chunkFrame }, secret) =>
    agent({
      "session/prompt"() {
        write(`[${[` ${secret} `, ...Array(49_999).fill("a ")].map(chunkFrame)}]\n`);
        return { stopReason: "end_turn" };
      },
    });
  const { text } = await box.json(["prompt", "--prompt", "x", "--", ...box.peer(script, TOKEN)], { capMb: 400 });
  expect(text).toBe(` [redacted:github-token] ${"a ".repeat(49_999)}`);
});
