import fs from "node:fs";
import { expect } from "vitest";
import { test } from "../support/sandbox.ts";

const answering = (box, result) =>
  box.peer(
    ({ agent, write }, { open, close, times }) =>
      agent({
        "session/prompt": (_, id) =>
          void write(`{"jsonrpc":"2.0","id":${id},"result":{"a":[${open.repeat(times)}0${close.repeat(times)}]}}\n`),
      }),
    result,
  );

test.for([
  [{ open: "[", close: "]", times: 1e6 }, "nests past the limit of 500 levels"],
  [{ open: `"${"x".repeat(1021)}",`, close: "", times: 66 * 1024 }, "is longer than the limit of 64 MiB"],
])("an answer past a limit ends the run at once: %#", async ([result, limit], { box }) => {
  const run = await box.run(["prompt", "--json", "--prompt", "x", "--", ...answering(box, result)], { capMb: 500 });
  expect([run.code, JSON.parse(run.stdout).error]).toEqual([1, expect.stringContaining(limit)]);
});

test("JSON in a flag has the same limit on nesting", async ({ box }) => {
  const run = await box.run(["send", "demo-mcp", "--method", "ping", "--params", "[".repeat(501) + "]".repeat(501)]);
  expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining("nests past the limit of 500 levels") });
});

test("a peer that asks without end, and reads no answer, is refused", async ({ box }) => {
  const peer = box.peer(({ frame, fs }) => {
    const request = `${frame({ id: "x".repeat(2 ** 20), method: "ping" })}\n`;
    for (let count = 0; count < 200; count++) fs.writeFileSync(1, request);
  });
  const run = await box.run(["probe", "--json", "--protocol-version", "1", "--", ...peer], { capMb: 500 });
  expect([run.code, JSON.parse(run.stdout).error]).toEqual([1, expect.stringContaining("more than 128 MiB unread")]);
});

test("a turn with more tool calls than the limit is ended", async ({ box }) => {
  const peer = box.peer(({ agent, write, frame }) =>
    agent({
      "session/prompt"() {
        const call = (_, id) => ({ sessionUpdate: "tool_call", toolCallId: `c${id}`, title: "t" });
        const calls = Array.from({ length: 250_001 }, call);
        write(
          calls
            .map((update) => `${frame({ method: "session/update", params: { sessionId: "s1", update } })}\n`)
            .join(""),
        );
      },
    }),
  );
  const run = await box.run(["prompt", "--prompt", "x", "--", ...peer], { capMb: 500 });
  expect([run.code, run.stdout.slice(-1000)]).toEqual([1, expect.stringContaining("limit of 250,000 tool calls")]);
});

test("a reply too long for --json is refused", async ({ box }) => {
  const peer = box.peer(({ agent, say }) =>
    agent({
      "session/prompt"() {
        for (let count = 0; count < 106; count++) say("x ".repeat(1e6));
      },
    }),
  );
  const run = await box.run(["prompt", "--json", "--prompt", "x", "--", ...peer], { capMb: 700 });
  expect([run.code, JSON.parse(run.stdout).error]).toEqual([1, expect.stringContaining("210 million")]);
});

test("a file past the limit is not served", async ({ box }) => {
  fs.truncateSync(box.write("work/big.txt", ""), 2 ** 32);
  const peer = box.peer(({ agent, ask, say }) =>
    agent({
      async "session/prompt"() {
        say((await ask("fs/read_text_file", { sessionId: "s1", path: "big.txt" })).error.message);
        return { stopReason: "end_turn" };
      },
    }),
  );
  const flags = ["--json", "--prompt", "x", "--fs", "read", "--workdir", "work"];
  const run = await box.run(["prompt", ...flags, "--", ...peer], { capMb: 200 });
  expect([run.code, JSON.parse(run.stdout).text]).toEqual([0, "big.txt is over 32 MiB"]);
});
