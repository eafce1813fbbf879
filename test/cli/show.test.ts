import { once } from "node:events";
import fs from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import * as fc from "fast-check";
import { expect } from "vitest";
import { trace } from "../../src/jobs/show/trace.ts";
import { indentJson } from "../../src/json/indent.ts";
import { record, SEED } from "../support/recordings.ts";
import { test, until } from "../support/sandbox.ts";
import {
  agentRun,
  chunk,
  entry,
  event,
  FAILED_TOOL,
  received,
  recording,
  said,
  sent,
  serverRun,
  stderr,
  TOKEN,
  toolCall,
  update,
} from "../support/written-runs.ts";

const BANNER = entry({ direction: "received", raw: "Welcome!" });
const RUN = agentRun([
  chunk("Hel"),
  chunk("lo, "),
  chunk("wörld"),
  BANNER,
  stderr("a log line"),
  ...FAILED_TOOL,
  BANNER,
]);

const show = (box, content, ...flags) =>
  box.run(["show", box.write(`${flags.join("").replace(/\W/g, "")}.jsonl`, content), ...flags]);
const page = (box, content, options) =>
  trace({ file: box.write("run.jsonl", content), redact: true, ...options }, {}, new AbortController().signal);
const linesOf = async (box, options, content = RUN) =>
  (await page(box, content, options)).steps.map(({ line }) => line);

test("pairs responses, folds chunks, and puts findings in place", async ({ box }) => {
  const { code, stdout } = await show(box, RUN);
  expect(code).toBe(0);
  expect(stdout).toMatch(/ 7 +0\.060 <- agent_message_chunk ×3, to line 9 {2}Hello, wörld\n/);
  expect(stdout).toMatch(/ 10 .* <- raw {2}Welcome!\n +\^ error stdout-text \(peer\)\n.*Welcome!/);
  expect(stdout).toMatch(/ 16 .*Welcome!\n +\^ error stdout-text, again\n/);
  expect(stdout).toContain("-> session/request_permission #0 ok, 10 ms after line 13  allow_once");
  expect(stdout).toContain("<- session/prompt #3 ok, 110 ms after line 6  end_turn");
});

test("pairs by direction, connection and every digit of an id", async ({ box }) => {
  const big = (last, rest) => `{"jsonrpc":"2.0","id":900719925474099${last},${rest}}`;
  const content = recording([
    sent(big(2, '"method":"a"')),
    sent(big(3, '"method":"b"')),
    received(big(3, '"method":"c"')),
    `"conn":2,${received(big(3, '"result":{}'))}`,
    received(big(3, '"result":{}')),
  ]);
  const { steps } = await page(box, content, {});
  expect(steps.slice(3)).toMatchObject([{ outcome: "stray" }, { name: "b", id: "9007199254740993", request_line: 2 }]);
});

test("filters", async ({ box }) => {
  expect(await linesOf(box, { method: ["session/new"] })).toEqual([4, 5]);
  expect(await linesOf(box, { method: ["tool_call*", "close"] })).toEqual([12, 15, 18]);
  expect(await linesOf(box, { method: ["*prompt"], direction: ["sent"] })).toEqual([6]);
  expect(await linesOf(box, { grep: "HELLO, w|log line" })).toEqual([7, 11]);
  expect(await linesOf(box, { errors: true })).toEqual([10, 15, 16]);
  expect(await linesOf(box, { grep: "café" }, recording([received('{"method":"caf\\u00e9"}')]))).toEqual([1]);
});

test("HTTP's routine events show only when asked for", async ({ box }) => {
  const content = recording([
    event("http_request", { method: "POST", url: "http://localhost/" }),
    event("http_response", { status: 200 }),
    event("http_response", { status: 500 }),
  ]);
  expect(await linesOf(box, {}, content)).toEqual([3]);
  expect(await linesOf(box, { method: ["http_*"] }, content)).toEqual([1, 2, 3]);
});

test("pages add up to the whole, also when a run of chunks has grown since", async ({ box }) => {
  const lines = [];
  for (let after = 0; after !== null;) {
    const { steps, next_after } = await page(box, RUN, { after, limit: 3 });
    lines.push(...steps.map(({ line }) => line));
    after = next_after;
  }
  expect(lines).toEqual(await linesOf(box, {}));
  expect((await page(box, RUN, { after: 8, limit: 1 })).steps).toMatchObject([{ line: 9, text: "wörld" }]);
});

test("a page ends where its room does, but not inside a batch", async ({ box }) => {
  const batch = entry({ direction: "received", batch: Array(3).fill({ jsonrpc: "2.0", method: "m" }) });
  const content = recording([BANNER, batch, BANNER]);
  const room = JSON.stringify((await page(box, content)).steps.slice(0, 2)).length;
  expect(await page(box, content, { room })).toMatchObject({ steps: [{ line: 1 }], next_after: 1 });
  expect(await page(box, content, { room, after: 1 })).toMatchObject({ steps: { length: 3 }, next_after: 2 });
});

test("joined text is masked wherever the chunks cut a secret, and loses nothing else", async ({ box }) => {
  const text = `The key is ${TOKEN}, you see 🙂.`;
  for (const [size, filler] of [
    [1, 0],
    [7, 0],
    [30, 0],
    [1, 985],
  ]) {
    const pieces = text.match(new RegExp(`[^]{1,${size}}`, "g")).map((piece) => chunk(piece));
    const { steps } = await page(box, agentRun([...Array(filler).fill(chunk(" ")), ...pieces]), {
      method: ["*_chunk"],
    });
    expect(
      steps
        .map((step) => step.text)
        .join("")
        .trim(),
    ).toBe("The key is [redacted:github-token], you see 🙂.");
  }
});

test("a secret is masked also where another row, or another session's turn, splits it", async ({ box }) => {
  const other = sent({ id: 9, method: "session/prompt", params: { sessionId: "s2", prompt: [] } });
  const body = "Zq8Xw7Vy6T".repeat(4);
  const pem = `-----BEGIN PRIVATE KEY-----\n${`${body}\n`.repeat(20)}-----END PRIVATE KEY-----`;
  const secrets = [`ghp_${body}`, `gsk_${body}`, `AIza${body.slice(0, 35)}`, `eyJ${body}.eyJ${body}.${body}`, pem];
  for (const secret of [...secrets, `API_KEY=${body}`, `Bearer ${body}`, `https://me:${body}@host`]) {
    const pieces = `See ${secret} there`.match(/.{1,7}/gs);
    const steps = pieces.flatMap((piece, index) => [chunk(piece), index % 2 ? other : stderr("log")]);
    const shown = await page(box, agentRun(steps), { limit: 1000 });
    const text = shown.steps.flatMap(({ kind, text }) => (kind === "text" ? text : [])).join("");
    expect(text).toMatch(/^See (?:API_KEY=|Bearer |https:\/\/me:)?\[redacted:[\w-]+\](?:@host)? there$/);
  }
});

test("no view shows a secret that spans chunks, in a batch or far apart", async ({ box }) => {
  const batch = `"direction":"received","batch":[7,${["x ", TOKEN.slice(0, 9)].map((text) => chunk(text).split('"frame":')[1])}]`;
  const flood = Array(5000).fill(stderr("some line of a log"));
  const [start, middle, end] = [TOKEN.slice(9, 20), TOKEN.slice(20, 30), TOKEN.slice(30)];
  const content = agentRun([batch, ...flood, chunk(start), chunk(middle), ...flood, chunk(`${end} done`)]);
  for (const flags of [["--json"], ["--raw", "received"], ["--transcript"], ["--line", "5008"], []]) {
    const { stdout } = await show(box, content, ...flags);
    expect(stdout).toContain(flags[0] === "--line" ? '"text": ""' : " done");
    for (const part of ["ghp_", start, middle, end]) expect(stdout, flags[0]).not.toContain(part);
  }
  expect((await show(box, content, "--json", "--no-redact")).stdout).toBe(content);
});

test("a word that only begins as a secret does stays, and no secret spans two turns", async ({ box }) => {
  const again = sent({ id: 4, method: "session/prompt", params: { sessionId: "s1", prompt: [] } });
  const content = agentRun([chunk("Use sk-learn"), again, chunk("AllRightThenThatIsDone or hf_hub")]);
  expect((await show(box, content, "--json")).stdout).toBe(content);
});

test("text that stops as a secret begins is masked in the timeline, and exact in --json and --raw", async ({ box }) => {
  const content = agentRun([chunk("Use sk-learn")], { ending: [] });
  expect((await show(box, content)).stdout).toContain("Use [redacted:unfinished]");
  expect((await show(box, content, "--json")).stdout).toBe(content);
  expect((await show(box, content, "--raw", "received")).stdout).toContain('"Use sk-learn"');
});

test("a word is not taken for a secret at the end of a turn, or because its rest comes late", async ({ box }) => {
  const flood = Array(5000).fill(stderr("some line of a log"));
  for (const ending of [
    [received({ id: 3, result: { stopReason: "end_turn" } })],
    [update({ sessionUpdate: "state_update", state: "idle" })],
    [...flood, chunk(" for that.")],
  ]) {
    const { stdout } = await show(box, agentRun([chunk("Use sk-learn")], { ending }), "--transcript");
    expect(stdout).toContain("Use sk-learn");
  }
});

test("--follow --json stays exact however long the writer stops, and still masks a secret's rest", async ({ box }) => {
  const steps = [chunk("See http://local", "agent_thought_chunk"), chunk("A ghp_")];
  const lines = agentRun([...steps, chunk("host", "agent_thought_chunk"), chunk(TOKEN.slice(4))]).split(/(?<=\n)/);
  const file = box.write("live.jsonl", lines.slice(0, 8).join(""));
  const { output, done } = box.start(["show", file, "--follow", "--json"]);
  await until(() => output.stdout.includes("A ghp_"));
  fs.appendFileSync(file, lines.slice(8).join(""));
  expect((await done).stdout.split(/(?<=\n)/)).toEqual(
    lines.with(9, expect.stringContaining('"[redacted:github-token]"')),
  );
});

test("--raw keeps the spelling around a secret that lies within one chunk", async ({ box }) => {
  const content = agentRun([chunk(`caf# ${TOKEN}`).replace("#", "\\u00e9")]);
  expect((await show(box, content, "--raw", "received")).stdout).toContain('"caf\\u00e9 [redacted:github-token]"');
});

test("--follow waits for the rest of a secret", async ({ box }) => {
  const lines = agentRun([chunk(`A ${TOKEN.slice(0, 12)}`), chunk(`${TOKEN.slice(12)} b`)]).split(/(?<=\n)/);
  const file = box.write("live.jsonl", lines.slice(0, 7).join(""));
  const { output, done } = box.start(["show", file, "--follow", "--transcript"]);
  await until(() => output.stdout.includes("Say hello"));
  await delay(600);
  fs.appendFileSync(file, lines.slice(7).join(""));
  expect((await done).stdout).toMatch(/\n {2}A \[redacted:[\w-]+\] b\n/);
});

test("an ordinary last word stays before the row that follows it", async ({ box }) => {
  for (const text of ["I will edit main.ts", "It is at http://localhost:3000."]) {
    expect((await page(box, agentRun([chunk(text), stderr("log")]), { after: 6 })).steps[0].text).toBe(text);
  }
});

test("a failed handshake is explained at the end, and a refused guess is no error", async ({ box }) => {
  const refusal = [
    `"deliberate":true,${sent({ id: 1, method: "initialize", params: { protocolVersion: 1 } })}`,
    received({ id: 1, error: { code: -32603, message: "no way" } }),
  ];
  expect((await show(box, recording(refusal))).stdout).toMatch(/initialize #1 refused.*\n +\^ error .*no way/s);
  const nameless = received({ id: null, error: { code: -32000, message: "Bad Request" } });
  expect((await page(box, recording([refusal[0], nameless]), {})).steps[1].outcome).toBe("refused");
  const recovered = await show(box, recording(refusal) + serverRun([]).replace(/^.*\n/, ""), "--errors");
  expect([recovered.stdout, recovered.stderr]).toEqual(["", "wiredbg: Nothing matches.\n"]);
});

test("--json prints entries untouched, and --line one frame", async ({ box }) => {
  const odd = '{ "jsonrpc":"2.0", "id":9007199254740993,"result":{"a":1,"a":1.0,"b":[],"c":"x, {y}"}}';
  const content = serverRun([...toolCall(3, {}, said("hi")), received(odd)]);
  const stored = content.split("\n");
  expect((await show(box, content, "--json")).stdout).toBe(content);
  expect((await show(box, content, "--json", "--method", "tools/call")).stdout).toBe(`${stored[6]}\n${stored[7]}\n`);
  expect((await show(box, content, "--line", "9")).stdout).toContain(
    '  "id": 9007199254740993,\n  "result": {\n    "a": 1,\n    "a": 1.0,\n    "b": [],\n    "c": "x, {y}"\n',
  );
});

test("indenting agrees with JSON.stringify", async () => {
  await fc.assert(
    fc.property(
      fc.jsonValue(),
      (value) => indentJson(JSON.stringify(value, null, "\t")) === JSON.stringify(value, null, 2),
    ),
    SEED,
  );
});

test("--raw gives back the exact stream", async ({ box }) => {
  const stream = Buffer.concat([
    Buffer.from('\x1b[0m{"id": 1}\r\n\n[{"a":1},{"b":2}]\n'),
    Buffer.from([0xff, 0x0a]),
    Buffer.from("é no end"),
  ]);
  const { child } = box.start(["show", box.write("run.jsonl", (await record([stream])).text), "--raw", "received"]);
  let hex = "";
  child.stdout.setEncoding("hex").on("data", (text) => {
    hex += text;
  });
  await once(child, "close");
  expect(hex).toBe(stream.toString("hex"));
});

test("--transcript tells a conversation of either version once", async ({ box }) => {
  const first = await show(
    box,
    agentRun([chunk("Hm", "agent_thought_chunk"), chunk("Hel"), stderr("x"), chunk("lo\n[end] no"), ...FAILED_TOOL]),
    "--transcript",
  );
  expect(first.stdout.replace(/ \(line \d+\)/g, "")).toBe(
    "[session] s1\n\nuser\n  Say hello\n\nthought\n  Hm\n\nagent\n  Hello\n  [end] no\n" +
      ["pending", "permission asked", "permission allow_once", "failed"]
        .map((state) => `[tool] Run tests: ${state}\n`)
        .join("") +
      "[end] end_turn\n",
  );
  const whole = (sessionUpdate, messageId, text) =>
    update({ sessionUpdate, messageId, content: [{ type: "text", text }] });
  const steps = [
    received({ id: 3, result: { messageId: "u" } }),
    whole("user_message", "u", "Say hello"),
    chunk("Hel", "agent_message_chunk", { messageId: "m" }),
    whole("agent_message", "m", "Hello"),
    update({ sessionUpdate: "state_update", state: "idle", stopReason: "end_turn" }),
  ];
  const second = await show(box, agentRun(steps, { version: 2, ending: [] }), "--transcript");
  expect(second.stdout).toBe("[session] s1\n\nuser (line 6)\n  Say hello\n\nagent (line 9)\n  Hello\n[end] end_turn\n");
});

test("no control character of a peer's is printed", async ({ box }) => {
  const evil = "\x1b]0;x\x07\x9b2J\u202e\rover";
  const steps = [
    chunk(`${evil}\n${evil}`),
    stderr(evil),
    received({ id: evil, method: evil }),
    event(evil, { [evil]: evil }),
    update({ sessionUpdate: "tool_call", toolCallId: evil }),
  ];
  for (const flags of [[], ["--transcript"], ["--line", "9"]]) {
    const { stdout, stderr: notes } = await show(box, agentRun(steps, { name: evil }), ...flags);
    expect(stdout).toContain("\\u009b2J");
    expect((stdout + notes).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  }
});

test("--follow shows text while it arrives, and ends with the run", async ({ box }) => {
  const lines = agentRun([chunk("Early words"), chunk(", late words")]).split(/(?<=\n)/);
  const file = box.write("live.jsonl", lines.slice(0, 7).join(""));
  const { output, done } = box.start(["show", file, "--follow", "--transcript"]);
  await until(() => output.stdout.includes("Early words"));
  fs.appendFileSync(file, lines.slice(7).join(""));
  expect(await done).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("  Early words, late words\n[end] end_turn\n"),
  });
});

test("a slow reader gets everything, and one that leaves ends the read", async ({ box }) => {
  const content = recording(Array(20_000).fill(stderr("some line of a log")));
  const slow = box.start(["show", box.write("long.jsonl", content)]);
  slow.child.stdout.once("data", () => setTimeout(() => slow.child.stdout.resume(), 200) && slow.child.stdout.pause());
  expect((await slow.done).stdout.match(/! stderr {2}some line/g)).toHaveLength(20_000);
  // With no close entry, only the closed pipe can end this one.
  const gone = box.start(["show", "long.jsonl", "--follow"]);
  gone.child.stdout.destroy();
  expect(await gone.done).toMatchObject({ code: 0, stderr: "" });
});

test("bad usage names its cause", async ({ box }) => {
  const cases = [
    [["--grep", "a("], "--grep: Invalid regular expression"],
    [["--line", "99"], "ends at line 18"],
    [["--direction", "up"], "sent, received, stderr, meta"],
    [["--raw", "sent", "--errors"], "cannot be used with"],
  ];
  for (const [flags, cause] of cases) {
    expect(await show(box, RUN, ...flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  }
});
