import { expect, test } from "vitest";
import { Recent } from "../../src/base/recent.ts";
import {
  acp,
  answer,
  ask,
  call,
  exit,
  findingsOf,
  listed,
  mcp,
  peer,
  prompt,
  say,
  stop,
  verdictsOf,
  wait,
} from "../support/wire-script.ts";

const range = (count) => Array.from({ length: count }, (_, index) => index + 10);

test("100,000 open requests are all paired, in any order", () => {
  const ids = range(100_000);
  expect(
    verdictsOf([mcp(), ids.map((id) => ask(id, "ping")), ids.reverse().map((id) => answer(id, {})), exit()]),
  ).toEqual([]);
});

test("ids that count up after a gap are all remembered, and so are those before it", () => {
  const ping = (id) => call(id, "ping", {}, {});
  const reused = findingsOf([mcp(), range(30_000).map(ping), ping(0), ping(10), ping(5)]);
  expect(reused).toMatchObject([{ rule: "id-reused", count: 2 }]);
});

test("a fault of 5,000 tools, or of 20,000 requests, is one finding", () => {
  const tools = call(1, "tools/list", {}, { tools: range(5000).map((id) => ({ name: `t${id}`, inputSchema: {} })) });
  expect(findingsOf([mcp(), tools])).toMatchObject([
    { rule: "input-schema-root", count: 5000 },
    { rule: "huge-frame" },
  ]);
  const ignored = [mcp(), range(20_000).map((id) => ask(id, "ping")), listed(), wait(9000), exit()];
  expect(findingsOf(ignored)).toMatchObject([{ rule: "request-ignored", count: 20_000 }]);
});

test("a turn is followed through any number of other sessions", () => {
  const others = range(200).map((id) => [prompt(undefined, id, `s${id}`), say("a", `s${id}`), stop("end_turn", id)]);
  expect(verdictsOf([acp(), prompt(), others, say("a"), stop()])).toEqual([]);
});

test("a value that nests as deep as a frame may is a finding", () => {
  const content = `${"[".repeat(490)}${"]".repeat(490)}`;
  const update = `{"sessionUpdate":"agent_message_chunk","content":${content}}`;
  const frame = `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":${update}}}`;
  expect(verdictsOf([acp(), prompt(), peer(frame)])).toEqual(["error schema-mismatch peer"]);
});

test("a bounded map keeps its latest keys, and says when it has let one go", () => {
  const recent = new Recent(2);
  for (const key of "abcd") recent.set(key, key);
  expect([recent.values().join(""), recent.hasForgotten]).toEqual(["abcd", false]);
  recent.set("e", "e");
  expect([recent.values().join(""), recent.hasForgotten]).toEqual(["cde", true]);
});
