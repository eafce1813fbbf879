import { expect } from "vitest";
import { test } from "../support/sandbox.ts";

/** Runs a turn in which the agent does `act`, and then ends the turn. A slash command needs no reply. */
function turn(box, act, ...flags) {
  const script = `(kit) => kit.agent({ async "session/prompt"() { await (${act})(kit); return { stopReason: "end_turn" }; } })`;
  return box.json(["prompt", "--prompt", "/go", ...flags, "--", ...box.peer(script)]);
}

test("banners are kept and reported once, and fail the run only with --strict", async ({ box }) => {
  const banners = ({ write }) => write("\x1b[32mready\x1b[0m\n[info] two\n\n");
  const run = await turn(box, banners);
  expect(run).toMatchObject({ code: 0, ok: true, rules: ["stdout-text", "blank-line"] });
  const { line, count, message } = run.finding("stdout-text");
  expect([run.entries[line - 1].raw, count]).toEqual(["\x1b[32mready\x1b[0m", 2]);
  expect(message).toContain('"\\u001b[32mready');
  expect(await turn(box, banners, "--strict")).toMatchObject({ code: 1, ok: false, status: "failed" });
});

test.for([
  ["a BOM", "crlf-or-bom", ({ write, chunkFrame }) => write(`\ufeff${chunkFrame("used")}\n`)],
  ["CRLF", "crlf-or-bom", ({ write, chunkFrame }) => write(`${chunkFrame("used")}\r\n`)],
  ["a window title", "glued-prefix", ({ write, chunkFrame }) => write(`\x1b]0;{x}\x07\x1b[2K${chunkFrame("used")}\n`)],
  ["a batch", "batch", ({ write, chunkFrame }) => write(`[${chunkFrame("us")},${chunkFrame("ed")}]\n`)],
  [
    "a lone surrogate",
    "awkward-json",
    ({ write, chunkFrame }) => write(`{"x":"\\ud800",${chunkFrame("used").slice(1)}\n`),
  ],
  [
    "deep nesting",
    "awkward-json",
    ({ write, chunkFrame }) => write(`{"x":${"[".repeat(499)}${"]".repeat(499)},${chunkFrame("used").slice(1)}\n`),
  ],
  [
    "invalid UTF-8",
    "invalid-utf8",
    ({ write, chunkFrame }) => write(Buffer.from(`{"x":"\xe9",${chunkFrame("used").slice(1)}\n`, "latin1")),
  ],
  [
    "no jsonrpc member",
    "invalid-message",
    ({ write, chunkFrame }) => write(`${chunkFrame("used").replace("jsonrpc", "x")}\n`),
  ],
])("a frame with %s is reported, and still used", async ([, rule, act], { box }) => {
  expect(await turn(box, act)).toMatchObject({ code: 0, text: "used", rules: [rule] });
});

test("a character split across reads arrives whole, and the pause shows as a partial line", async ({ box }) => {
  const run = await turn(
    box,
    async ({ write, chunkFrame, sleep, fs }) => {
      const bytes = Buffer.from(`${chunkFrame("a🙂\u2028b")}\n`);
      const cut = bytes.indexOf("🙂") + 2;
      write(bytes.subarray(0, cut));
      while (!fs.readFileSync("run.jsonl", "utf8").includes('"partial"')) await sleep(20);
      write(bytes.subarray(cut));
    },
    "--file",
    "run.jsonl",
  );
  expect(run).toMatchObject({ text: "a🙂\u2028b", rules: ["u2028-split"] });
  expect(run.meta("partial").stream).toBe("received");
});

test("a 40 MiB line is parsed", async ({ box }) => {
  const run = await turn(box, ({ say }) => say("x".repeat(40 * 2 ** 20)));
  expect(run.text.length).toBe(40 * 2 ** 20);
  expect(run.finding("huge-frame").severity).toBe("warning");
});

test("a last frame without its newline is used", async ({ box }) => {
  const peer = box.peer(({ agent, frame }) =>
    agent({
      "session/prompt": (_, id) =>
        void process.stdout.write(frame({ id, result: { stopReason: "end_turn" } }), () => process.exit()),
    }),
  );
  const run = await box.json(["prompt", "--prompt", "go", "--", ...peer]);
  expect(run).toMatchObject({ code: 0, stop_reason: "end_turn" });
  expect(run.rules).toContain("missing-newline");
});

test("requests are answered with the same digits, at any stage, and a batch with a batch", async ({ box }) => {
  const peer = box.peer(({ agent, write, fs }) => {
    write('{"jsonrpc":"2.0","id":9007199254740993,"method":"x/unknown"}\n');
    write('[{"jsonrpc":"2.0","id":18446744073709551615,"method":"ping"},{"jsonrpc":"2.0","id":"1","method":"ping"}]\n');
    agent({ line: (line) => fs.appendFileSync("heard", `${line}\n`) });
  });
  const run = await box.json(["probe", "--protocol", "acp", "--", ...peer]);
  expect(box.read("heard")).toContain('{"jsonrpc":"2.0","id":9007199254740993,"error":{"code":-32601,');
  expect(box.read("heard")).toContain(
    '[{"jsonrpc":"2.0","id":18446744073709551615,"result":{}},{"jsonrpc":"2.0","id":"1","result":{}}]',
  );
  expect(run.finding("request-refused").message).toContain("x/unknown (id 9007199254740993");
  expect(run.finding("batch").count).toBe(1);
});

test.for([
  ["a JSON log line", "invalid-message", ({ write }) => write('{"level":30}\n')],
  ["a response to nothing", "id-not-echoed", ({ send }) => send({ id: "3", result: {} })],
  [
    "an error with a null id",
    "error-without-id",
    ({ send }) => send({ id: null, error: { code: -32601, message: "no" } }),
  ],
  ["one id twice", "id-reused", ({ write, frame }) => write(`${frame({ id: 7, method: "ping" })}\n`.repeat(2))],
])("%s is a finding, and does not end the turn", async ([, rule, act], { box }) => {
  const run = await turn(box, act);
  expect(run.stop_reason).toBe("end_turn");
  expect(run.findings.filter(({ side }) => side === "peer").map(({ rule }) => rule)).toEqual([rule]);
  expect(run.findings.filter(({ side }) => side === "client")).toEqual([]);
});

test("wrong types where objects and lists belong crash nothing", async ({ box }) => {
  const peer = box.peer(({ agent, update, send }) =>
    agent({
      initialize: () => ({ protocolVersion: 1, agentInfo: 7, authMethods: [null, 3], agentCapabilities: [] }),
      "session/new": () => ({
        sessionId: "s1",
        models: [],
        configOptions: [null, { id: "model", options: [0, { options: 1 }] }],
      }),
      "session/prompt"() {
        for (const odd of [
          null,
          1,
          { sessionUpdate: "agent_message_chunk", content: null },
          { sessionUpdate: "tool_call" },
        ])
          update(odd);
        const hostile = { toString: 1, valueOf: 1 };
        send({
          id: hostile,
          method: "session/request_permission",
          params: { toolCall: { toolCallId: hostile }, options: 4 },
        });
        return { stopReason: hostile };
      },
    }),
  );
  const run = await box.json(["prompt", "--prompt", "go", "--permission", "allow", "--", ...peer]);
  expect(run).toMatchObject({ code: 0, text: "", models: [], auth_methods: [], stop_reason: null, stderr: "" });
});

test("stderr is drained also when it is not recorded", async ({ box }) => {
  const flood = () => new Promise((resolve) => process.stderr.write("noise\n".repeat(100_000), resolve));
  const stderrLines = async (...flags) => (await turn(box, flood, ...flags)).entries.filter(({ line }) => line).length;
  expect([await stderrLines(), await stderrLines("--no-stderr")]).toEqual([100_000, 0]);
});
