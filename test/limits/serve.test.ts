import { on, once } from "node:events";
import readline from "node:readline";
import { expect } from "vitest";
import { entry } from "../serve/support.ts";
import { test } from "../support/sandbox.ts";

const frame = (id, name, args = {}) => ({
  jsonrpc: "2.0",
  id,
  method: "tools/call",
  params: { name, arguments: args },
});

/** A bare client, since an SDK's would send none of this. Its one target is `it`. */
function start(box, capMb = 200) {
  const peer = box.peer(({ server, ask }) =>
    server({
      async "tools/call"({ name, arguments: { count, length } }) {
        if (name === "hang") return undefined;
        const question = { message: "?".repeat(length), requestedSchema: { type: "object", properties: {} } };
        const answers = Array.from({ length: count }, () => ask("elicitation/create", question));
        return { content: [], structuredContent: (await answers.at(-1)).result };
      },
    }),
  );
  box.write("wiredbg.json", { mcpServers: { it: entry(peer) } });
  const { child, done } = box.start(["serve"], { input: null, capMb });
  const lines = on(readline.createInterface({ input: child.stdout }), "line");
  let ids = 0;
  const send = (value) => child.stdin.write(`${typeof value === "string" ? value : JSON.stringify(value)}\n`);
  const next = async () => JSON.parse((await lines.next()).value[0]);
  const post = (name, args) => send(frame(++ids, name, args));
  const outcome = async () => (await next()).result.structuredContent;
  const use = (name, args) => {
    post(name, args);
    return outcome();
  };
  const leave = async () => {
    child.stdin.end();
    const { code, stderr } = await done;
    expect([code, stderr]).toEqual([0, ""]);
  };
  return { child, send, next, post, outcome, use, leave };
}

test("a line, a batch or a nesting past its limit is refused, and the next request is served", async ({ box }) => {
  const { child, send, next, use, leave } = start(box, 350);
  const megabyte = Buffer.alloc(2 ** 20, "x");
  for (let n = 0; n < 400; n++) if (!child.stdin.write(megabyte)) await once(child.stdin, "drain");
  expect((await next()).error.message).toBe("The line is longer than 64 MiB");
  send("");
  send(Array.from({ length: 1001 }, (_, id) => frame(id, "ping")));
  expect((await next()).error.message).toContain("1,000 members");
  send(`{"id":${"[".repeat(100_000)}${"]".repeat(100_000)}}`);
  expect((await next()).error.message).toContain("500 levels");
  expect((await use("ping")).name).toBe("wiredbg");
  await leave();
});

test("a pattern has 1,000 characters at most, and cannot hang the server", async ({ box }) => {
  const { use, leave } = start(box);
  const { handle } = await use("open", { target: "it" });
  await use("request", { handle, method: `${"a".repeat(60)}!` });
  expect((await use("trace", { handle, grep: "x".repeat(100_000) })).message).toContain("1000 characters");
  expect((await use("trace", { handle, grep: "(a+)+$" })).message).toMatch(/^--grep/);
  await leave();
});

test("a cancelled member of a batch does not hold back the others", async ({ box }) => {
  const { send, next, use, leave } = start(box);
  const { handle } = await use("open", { target: "it" });
  send([frame("slow", "call", { handle, tool: "hang" }), frame("quick", "ping")]);
  send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: "slow" } });
  expect(await next()).toMatchObject([{ id: "quick" }]);
  await leave();
});

test("a client that does not read is not read from", async ({ box }) => {
  const { child, done } = box.start(["serve"], { input: null, capMb: 250 });
  child.stdout.pause();
  child.stdin.on("error", () => {});
  // Their answers would take a gigabyte.
  const request = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list", padding: "x".repeat(100) });
  child.stdin.end(`${request}\n`.repeat(50_000));
  await new Promise((resolve) => setTimeout(resolve, 2000));
  expect(child.stdin.writableFinished).toBe(false);
  child.stdout.destroy();
  expect(await done).toMatchObject({ code: 0, stderr: "" });
});

test("a handle runs 1,000 requests at most, and they push out no outcome", async ({ box }) => {
  const { post, outcome, use, leave } = start(box);
  const { handle } = await use("open", { target: "it" });
  const { work } = await use("request", { handle, method: "ping" });
  const hang = { handle, tool: "hang", wait_ms: 0 };
  for (let n = 0; n < 1000; n++) post("call", hang);
  for (let n = 0; n < 1000; n++) await outcome();
  expect((await use("call", hang)).message).toContain("1,000 requests are running");
  expect((await use("status", { handle, work })).outcome.line).toBeGreaterThan(0);
  await use("cancel", { handle });
  expect((await use("status", { handle, work })).message).toContain("keeps it no longer");
  expect((await use("call", hang)).running).toBe(true);
  await leave();
});

test("10,000 calls may wait, and reads wait their turn", async ({ box }) => {
  const { post, outcome, use, leave } = start(box, 350);
  const { handle } = await use("open", { target: "it" });
  for (let n = 0; n < 100; n++) post("lint", { handle });
  for (let n = 0; n < 100; n++) expect((await outcome()).ok).toBe(true);
  await use("call", { handle, tool: "hang", wait_ms: 0 });
  for (let n = 0; n < 10_000; n++) post("status", { handle, wait_ms: 600_000 });
  expect(await use("ping")).toMatchObject({ code: "NOT_ALLOWED", message: expect.stringContaining("10,000 calls") });
  await leave();
});

test.for([
  ["past the first 100", { count: 5000, length: 1 }],
  ["of over 1 MiB", { count: 1, length: 2 ** 20 }],
])("a question %s is cancelled", async ([, args], { box }) => {
  const { use, leave } = start(box);
  const { handle } = await use("open", { target: "it" });
  await use("call", { handle, tool: "ask", args });
  while ((await use("status", { handle })).running);
  expect((await use("status", { handle })).outcome.result.structuredContent).toEqual({ action: "cancel" });
  await leave();
});
