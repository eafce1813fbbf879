import { expect } from "vitest";
import { Methods } from "../../src/analysis/status/methods.ts";
import { status } from "../../src/jobs/status.ts";
import { thisWriter } from "../../src/recording/writer-state.ts";
import { renderStatus } from "../../src/render/status.ts";
import { test, until } from "../support/sandbox.ts";
import { Script, said } from "../support/scripted-recording.ts";

const MINUTE = 60_000;
/** A run that began ten minutes ago, and whose writer is this process. */
const running = () => new Script({ wiredbg: thisWriter() }, Date.now() - 10 * MINUTE);
const statusOf = (box, script) =>
  status({ file: box.write("a.jsonl", script.text), redact: true }, {}, new AbortController().signal);

test("from another process: running, then stalled, then aborted", async ({ box }) => {
  const agent = box.peer(({ agent, update, say }) =>
    agent({
      "session/prompt"() {
        update({ sessionUpdate: "tool_call", toolCallId: "c1", title: "Build", status: "in_progress" });
        say("working on it\n");
      },
    }),
  );
  const run = box.start(["prompt", "--prompt", "go", "--", ...agent]);
  await until(() => run.output.stdout.includes("working"));
  const during = await box.json(["status"]);
  expect(during).toMatchObject({
    code: 0,
    state: "running",
    turn: { number: 1, running: true },
    pending: [{ method: "session/prompt", id: 3, owed_by: "peer" }],
    open_tool_calls: [{ id: "c1", title: "Build" }],
  });
  const stalled = await box.run(["status", "--stall-after", "1ms"]);
  expect(stalled).toMatchObject({ code: 1, stdout: expect.stringContaining("STALLED") });
  run.child.kill("SIGKILL");
  await run.done;
  expect(await box.json(["status"])).toMatchObject({ state: "aborted", writer: "dead", pending_count: 1 });
});

test("pings and stderr do not hide a stall, and a fresh request after a long rest is none", async ({ box }) => {
  const stuck = running().server().ask("tools/call", { name: "slow" });
  stuck
    .wait(9 * MINUTE)
    .ask("ping")
    .answer({})
    .entry("stderr", '"line":"retrying"');
  expect(await statusOf(box, stuck)).toMatchObject({ state: "stalled", open_tool_calls: [{ title: "slow" }] });
  const rested = running()
    .server()
    .wait(9 * MINUTE)
    .ask("ping");
  expect((await statusOf(box, rested)).state).toBe("running");
});

test("a cancelled request, a subscription and an unanswered guess are no stall", async ({ box }) => {
  const script = running().ask("server/discover").server().ask("subscriptions/listen").ask("tools/call");
  script.frame("sent", { method: "notifications/cancelled", params: { requestId: 4 } });
  const { state, pending } = await statusOf(box, script);
  expect([state, pending.map(({ method }) => method)]).toEqual(["idle", ["subscriptions/listen"]]);
});

test("it says when the client is the one that owes an answer, with the id's every digit", async ({ box }) => {
  const script = running().agent().prompt();
  script.frame("received", '{"id":9007199254740993,"method":"session/request_permission","params":{}}');
  const text = renderStatus(await statusOf(box, script));
  expect(text).toContain("it is the client's turn");
  expect(text).toContain("the client has owed an answer to session/request_permission (id 9007199254740993, line 7)");
});

test("a version 2 turn runs, and can stall, with no open request", async ({ box }) => {
  const script = running().agent(2).prompt().answer({ messageId: "m" });
  script.update({ sessionUpdate: "state_update", state: "running" });
  expect(await statusOf(box, script)).toMatchObject({ state: "stalled", pending: [] });
  script.update({ sessionUpdate: "state_update", state: "idle", stopReason: "end_turn", usage: { totalTokens: 7 } });
  expect(await statusOf(box, script)).toMatchObject({
    state: "idle",
    tokens: { total: 7 },
    turn: { stop_reason: "end_turn" },
  });
});

test("tokens add up over turns, and cost over sessions", async ({ box }) => {
  const script = new Script().agent();
  const cost = (amount) => ({ sessionUpdate: "usage_update", used: 5, size: 9, cost: { amount, currency: "USD" } });
  for (const amount of [0.05, 0.1]) {
    script
      .prompt()
      .update(cost(amount))
      .answer({ stopReason: "end_turn", usage: { inputTokens: 20, outputTokens: 10 } });
  }
  expect(await statusOf(box, script.update(cost(0.2), "s2").close())).toMatchObject({
    state: "closed",
    turn: { number: 2, running: false },
    tokens: { input: 40, output: 20 },
    context: { used: 5, size: 9 },
    cost: { amount: 0.3, currency: "USD" },
  });
});

test("latency and errors are per method, and a refused guess is not the last error", async ({ box }) => {
  const script = new Script().ask("server/discover").refuse(-32601, "no").server();
  for (let ms = 1; ms <= 100; ms++) script.ask("tools/call", { name: "t" }).wait(ms).answer(said("ok"));
  const good = await statusOf(box, script);
  expect(good.methods["tools/call"]).toEqual({ count: 100, errors: 0, p50_ms: 50, p95_ms: 95, max_ms: 100 });
  expect(good).toMatchObject({ last_error: null, writer: "unknown" });
  const bad = await statusOf(box, script.tool("t", {}, { ...said("\x1b[2Jdisk full"), isError: true }));
  expect(bad.last_error).toMatchObject({ method: "tools/call", line: script.lines.length });
  expect(renderStatus(bad)).toContain("t: \\u001b[2Jdisk full");
});

test("an HTTP refusal is the last error, unless a guess provoked it", async ({ box }) => {
  const refuse = (script, exchange, rpc_method) =>
    script
      .event("http_request", { exchange, method: "POST", rpc_method })
      .ask(rpc_method)
      .event("http_response", { exchange, status: 400 })
      .event("http_body", { exchange })
      .frame("received", { id: null, error: { code: -32000, message: "Bad Request" } });
  const script = refuse(new Script(), 1, "server/discover").server();
  expect((await statusOf(box, script)).last_error).toBeNull();
  const { last_error } = await statusOf(box, refuse(script, 2, "tools/list"));
  expect(last_error).toMatchObject({ method: "tools/list", message: "HTTP status 400" });
});

test("a closed run keeps what was never answered, and why it ended", async ({ box }) => {
  const script = new Script().server().ask("tools/list").wait(40);
  script.event("exit", { ended_by: "itself", exit_code: 3 }).close();
  expect(await statusOf(box, script)).toMatchObject({
    state: "closed",
    pending: [{ method: "tools/list", age_ms: 40 }],
    last_error: { message: "The peer exited with code 3." },
  });
});

test("acpdbg tells of a crash or a stray line only in its close entry", async ({ box }) => {
  const lastError = async (facts) => {
    const script = new Script().server().ask("tools/list");
    return (await statusOf(box, script.event("close", { reason: "completed", ...facts }))).last_error?.message;
  };
  expect(await lastError({ exit_code: 3 })).toBe("The peer exited with code 3.");
  expect(await lastError({ exit_code: 0, read_err: 'parse frame "hi"' })).toBe('parse frame "hi"');
});

test("another program's log is no recording, though it has a direction", async ({ box }) => {
  await expect(statusOf(box, { text: '{"direction":"sent","message":{}}\n' })).rejects.toThrow("not a recording");
});

test("percentiles are within a thousandth, and the methods kept are bounded", () => {
  const methods = new Methods();
  for (let index = 1; index <= 200_000; index++) methods.of("m").addLatency(index / 7);
  for (let index = 0; index < 2000; index++) methods.of(`m${index}`).count++;
  const figures = methods.figures();
  expect(figures.m.p95_ms / (190_000 / 7)).toBeCloseTo(1, 3);
  expect(Object.keys(figures)).toHaveLength(501);
});
