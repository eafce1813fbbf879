import * as fc from "fast-check";
import { expect } from "vitest";
import { SEED } from "../support/recordings.ts";
import { test } from "../support/sandbox.ts";
import { call, exit, got, replaying, sent, text } from "./conversation.ts";

const exchange = (request, result, more) => [sent(request, more), got({ id: request.id, result }, more)];
const update = (said, sessionId = "s") => ({ method: "session/update", params: { sessionId, update: { said } } });
const prompt = (id, said, sessionId = "s") => ({ id, method: "session/prompt", params: { sessionId, prompt: said } });

test("in any order and under any ids, each request gets its own answer, and repeats go in recorded order", async ({
  box,
}) => {
  const names = fc.array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 12 });
  const orders = names.chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all)));
  const property = fc.property(orders, async ([recorded, asked]) => {
    const numbered = (list) =>
      list.map((name, at) => `${name}${list.slice(0, at).filter((other) => other === name).length}`);
    const answers = numbered(recorded);
    const { say, end } = await replaying(
      box,
      recorded.flatMap((name, id) => exchange(call(id, name), text(answers[id]))),
    );
    for (const [at, wanted] of numbered(asked).entries()) {
      expect(await say(call(`id-${at}`, asked[at], {}))).toEqual([
        { jsonrpc: "2.0", id: `id-${at}`, result: text(wanted) },
      ]);
    }
    expect((await end()).exit_code).toBe(0);
  });
  await fc.assert(property, { ...SEED, numRuns: 30 });
});

test("what was never recorded, or not that often, gets an error with the nearest, and fails the replay", async ({
  box,
}) => {
  const entries = [
    call(1, "other", { city: "Bern" }),
    call(2, "weather", { city: "Berlin" }),
    call(3, "weather", { x: 1 }),
  ];
  const { say, end, notes } = await replaying(
    box,
    entries.flatMap((request) => exchange(request, {})),
  );
  const [near, unknown, first, spent] = await say(
    call(7, "weather", { city: "Bern" }),
    { id: 8, method: "x/y" },
    entries[0],
    entries[0],
  ).then((all) => [7, 8].map((id) => all.find((one) => one.id === id)).concat(all.filter(({ id }) => id === 1)));
  expect(near.error).toMatchObject({
    code: -32602,
    data: { nearest_line: 3 },
    message: expect.stringContaining("Berlin"),
  });
  expect([unknown.error.code, first.result]).toEqual([-32601, {}]);
  expect(spent.error.message).toContain("was recorded 1 time");
  expect([(await end()).exit_code, notes.length]).toEqual([1, 3]);
});

test("big integers, key order and spacing survive, and a digit past 2^53 tells requests apart", async ({ box }) => {
  const request = (id, n) => `{"id":${id},"method":"m","params":{"n":${n},"z":0}}`;
  const { raw } = await replaying(box, [
    sent(request(1, "9007199254740993")),
    got('{ "result":{"b":1.0,"b":18446744073709551615}, "id": 1}'),
  ]);
  expect(String(await raw(request(2, "9007199254740992")))).toContain("was not recorded");
  expect(String(await raw('{"params":{"z":0,"n":9007199254740993},"method":"m","id":12345678901234567891}'))).toBe(
    '{ "result":{"b":1.0,"b":18446744073709551615}, "id": 12345678901234567891}\n',
  );
});

test("a mask stands for any text, and serving one is said once", async ({ box }) => {
  const masked = { redacted: true };
  const { say, notes } = await replaying(box, [
    ...exchange(call(1, "get", { url: "a?key=[redacted:key]&x" }), text("a [redacted:key]"), masked),
    ...exchange(call(2, "get", { url: "b?key=[redacted:key]&x" }), text("b [redacted:key]"), masked),
  ]);
  const answerTo = async (url) => (await say(call(9, "get", { url })))[0].result?.content[0].text;
  expect([await answerTo("b?key=s&x"), await answerTo("a?key=s&y"), await answerTo("a?key=t&x")]).toEqual([
    "b [redacted:key]",
    undefined,
    "a [redacted:key]",
  ]);
  expect(notes.filter((note) => note.includes("in place of a secret"))).toHaveLength(1);
});

test("a tool's own `cwd` argument counts, though a session's does not", async ({ box }) => {
  const open = (cwd) => ({
    id: 1,
    method: "session/new",
    params: { cwd, mcpServers: [{ name: cwd }], _meta: { cwd } },
  });
  const { say } = await replaying(box, [...exchange(open("/a"), {}), ...exchange(call(2, "ls", { cwd: "/a" }), {})]);
  expect((await say(open("/b"), call(2, "ls", { cwd: "/b" }))).map(({ error }) => error?.code)).toEqual([
    undefined,
    -32602,
  ]);
});

test("progress follows its request through an overlap, under the new token or not at all", async ({ box }) => {
  const progress = (progressToken) => ({ method: "notifications/progress", params: { progressToken, progress: 1 } });
  const entries = [
    sent(call(1, "slow", {}, { progressToken: 1 })),
    sent(call(2, "quick", {}, { progressToken: 2 })),
    got(progress(1)),
    got(progress(2)),
    got({ id: 2, result: {} }),
    got({ id: 1, result: {} }),
  ];
  const apart = await replaying(box, entries);
  expect(await apart.say(call(5, "slow", {}, { progressToken: "p" }))).toMatchObject([progress("p"), { id: 5 }]);
  expect(await apart.say(call(6, "quick"))).toMatchObject([{ id: 6 }]);
  const together = await replaying(box, entries);
  expect(String(await together.raw(entries[0].frame, entries[1].frame))).toBe(
    entries
      .slice(2)
      .map(({ frame }) => `${frame}\n`)
      .join(""),
  );
});

test("a turn keeps its updates when a setting or another session comes between, and waits for its cancel", async ({
  box,
}) => {
  const cancel = { method: "session/cancel", params: { sessionId: "s" } };
  const { say, notes } = await replaying(box, [
    sent(prompt(1, "go")),
    got(update("one")),
    sent(prompt(2, "go", "t")),
    sent({ id: 3, method: "session/set_mode", params: { sessionId: "s" } }),
    got(update("two")),
    got({ id: 3, result: {} }),
    got(update("other", "t")),
    sent(cancel),
    got({ id: 1, result: { stopReason: "cancelled" } }),
  ]);
  expect(await say(prompt(9, "go"))).toMatchObject([update("one"), update("two")]);
  expect(notes).toEqual([expect.stringContaining("waits for a cancel")]);
  expect(await say(cancel)).toMatchObject([{ id: 9, result: { stopReason: "cancelled" } }]);
});

test("the peer's requests wait for their answers, and use the live client's folder and terminal", async ({ box }) => {
  const open = (cwd) => ({ id: 1, method: "session/new", params: { cwd } });
  const create = (cwd) => ({ id: 0, method: "terminal/create", params: { sessionId: "s", cwd } });
  const output = (terminalId) => ({ id: 1, method: "terminal/output", params: { sessionId: "s", terminalId } });
  const { say } = await replaying(box, [
    ...exchange(open("/old"), { sessionId: "s" }),
    sent(prompt(2, "go")),
    got(create("/old/src")),
    sent({ id: 0, result: { terminalId: "then" } }),
    got(output("then")),
    sent({ id: 1, result: {} }),
    got({ id: 2, result: { stopReason: "end_turn" } }),
  ]);
  await say(open("/new"));
  expect(await say(prompt(2, "go"))).toMatchObject([create("/new/src")]);
  expect(await say({ id: 0, result: { terminalId: "now" } })).toMatchObject([output("now")]);
  expect(await say({ id: 1, result: {} })).toMatchObject([{ id: 2 }]);
});

test("a subscription's notifications come with their cause, under the live subscription's id", async ({ box }) => {
  const listen = (id) => ({ id, method: "subscriptions/listen" });
  const notice = (method, id) => ({ method, params: { _meta: { "io.modelcontextprotocol/subscriptionId": id } } });
  const { say } = await replaying(box, [
    sent(listen(1)),
    got(notice("ack", 1)),
    sent(call(2, "add")),
    got(notice("changed", 1)),
    got({ id: 2, result: {} }),
  ]);
  expect(await say(listen("L"))).toMatchObject([notice("ack", "L")]);
  expect(await say(call(3, "add"))).toMatchObject([notice("changed", "L"), { id: 3 }]);
});

test("a batch gets a batch, and its members can be asked alone", async ({ box }) => {
  const entries = [
    sent('[{"id":1,"method":"a"},{"id":2,"method":"b"}]'),
    got('[{"id":2,"result":"B"},{"id":1,"result":"A"}]'),
  ];
  const whole = await (await replaying(box, entries)).say('[{"id":5,"method":"a"},{"id":6,"method":"b"}]');
  expect(whole).toEqual([
    [
      { id: 5, result: "A" },
      { id: 6, result: "B" },
    ],
  ]);
  expect(await (await replaying(box, entries)).say({ id: 7, method: "b" })).toEqual([{ id: 7, result: "B" }]);
});

test("an answer behind a window title that is not UTF-8 gets its new id", async ({ box }) => {
  const raw_base64 = Buffer.from('\x1b]0;\xff\x07{"id":1,"result":1}', "latin1").toString("base64");
  const { raw } = await replaying(box, [
    sent({ id: 1, method: "a" }),
    { direction: "received", raw_base64, json: true },
  ]);
  expect(String(await raw({ id: 5, method: "a" }))).toBe('\x1b]0;\ufffd\x07{"id":5,"result":1}\n');
});

test("an answer that is not UTF-8 keeps its bytes, and gets an id that is", async ({ box }) => {
  const answer = (id) => Buffer.concat([Buffer.from(`{"id":${id},"result":"`), Buffer.from('\xff"}', "latin1")]);
  const { raw } = await replaying(box, [
    sent({ id: 1, method: "a" }),
    { direction: "received", raw_base64: answer(1).toString("base64"), json: true },
  ]);
  expect((await raw({ id: "é日", method: "a" })).subarray(0, -1)).toEqual(answer('"é日"'));
});

test("stdout and stderr keep their order against each other", async ({ box }) => {
  const lines = ["received", "stderr", "received", "stderr"].map((direction, at) => ({ direction, line: `${at}` }));
  const { host, raw } = await replaying(box, [sent({ method: "go" }), ...lines]);
  host.stderr.write = (bytes) => host.stdout.write(bytes);
  expect(String(await raw({ method: "go" }))).toBe("0\n1\n2\n3\n");
});

test("a banner, garbage, stderr and a crash replay byte for byte", async ({ box }) => {
  const { raw, host, status } = await replaying(box, [
    { direction: "received", raw: "starting", eol: "crlf" },
    sent({ id: 1, method: "a" }),
    got('{"id":1,"result":1}', { prefix: "\x1b[0m" }),
    sent({ id: 2, method: "b" }),
    { direction: "received", raw_base64: "/w==" },
    { direction: "stderr", line: "panic" },
    { direction: "received", raw: '{"id":2,"res', eol: "none" },
    exit({ ended_by: "itself", exit_code: null, signal: "SIGSEGV" }),
  ]);
  expect(String(await raw())).toBe("starting\r\n");
  expect(String(await raw({ id: 5, method: "a" }))).toBe('\x1b[0m{"id":5,"result":1}\n');
  expect((await raw({ id: 6, method: "b" })).toString("latin1")).toBe('\xff\n{"id":2,"res');
  expect([String(host.stderr.read()), (await status).signal]).toEqual(["panic\n", "SIGSEGV"]);
});

test("a crash comes with the request that caused it, not with one that hung long before", async ({ box }) => {
  const piped = ["hung", "fine", "fatal", "after"].map((name, id) => sent(call(id, name)));
  const { say, status } = await replaying(box, [
    ...piped,
    got({ id: 1, result: {} }),
    exit({ ended_by: "stdin_eof", exit_code: 9 }),
  ]);
  await say(call(1, "hung"));
  expect(await say(call(2, "fine"))).toHaveLength(1);
  expect(await Promise.race([status, "running"])).toBe("running");
  await say(call(3, "fatal"));
  expect((await status).exit_code).toBe(9);
});

test("a second response to one request comes under the live id too", async ({ box }) => {
  const { say } = await replaying(box, [...exchange(call(1, "twice"), 1), got({ id: 1, result: 2 })]);
  expect(await say(call(7, "twice"))).toMatchObject([
    { id: 7, result: 1 },
    { id: 7, result: 2 },
  ]);
});

test("a hang replays as a hang, and says so", async ({ box }) => {
  const { say, notes, end } = await replaying(box, [
    sent(call(1, "stuck")),
    exit({ ended_by: "sigterm", signal: "SIGTERM" }),
  ]);
  expect([await say(call(1, "stuck")), notes]).toEqual([
    [],
    [expect.stringContaining("got no answer in the recording")],
  ]);
  expect(await end()).toEqual({ exit_code: 0, signal: null });
});

test("--realtime keeps a pause that is otherwise left out", async ({ box }) => {
  const entries = [sent(call(1, "slow")), got({ id: 1, result: {} }, { t: 300 })];
  expect(await (await replaying(box, entries)).say(call(1, "slow"))).toHaveLength(1);
  const { say, end } = await replaying(box, entries, { realtime: true });
  const started = performance.now();
  const early = await say(call(1, "slow"));
  await end();
  expect(performance.now() - started).toBeGreaterThanOrEqual(300);
  expect([...early, ...(await say())]).toHaveLength(1);
});

test("an answer that differs from the recorded client's is noted", async ({ box }) => {
  const { say, notes } = await replaying(box, [
    sent(prompt(1, "go")),
    got({ id: 0, method: "fs/read_text_file", params: { sessionId: "s" } }),
    sent({ id: 0, result: { content: "then" } }),
    got({ id: 1, result: { stopReason: "end_turn" } }),
  ]);
  await say(prompt(1, "go"));
  expect(await say({ id: 0, result: { content: "now" } })).toMatchObject([{ id: 1, result: {} }]);
  expect(notes).toEqual([expect.stringContaining('goes on from {"content":"then"}')]);
});

test("an exit that no process can have had ends the replay all the same", async ({ box }) => {
  const { status } = await replaying(box, [
    { direction: "received", raw: "hello" },
    exit({ ended_by: "itself", exit_code: "x", signal: "SIGSTOP" }),
  ]);
  expect(await status).toEqual({ exit_code: 0, signal: null });
  const odd = await replaying(box, [got({ method: "m" }), exit({ ended_by: "itself", signal: { toString: 1 } })]);
  expect(await odd.status).toEqual({ exit_code: 0, signal: null });
});
