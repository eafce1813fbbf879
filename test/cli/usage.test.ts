import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { test } from "../support/sandbox.ts";

test.for([
  [["probe"], "Say what to talk to"],
  [["probe", "demo-acp", "--exec", "x"], "Give only one"],
  [["probe", "--exec", "'unclosed"], "cannot be split"],
  [["probe", "demo-acp", "--timeout", "5"], "500ms, 45s or 1m30s"],
  [["probe", "demo-acp", "--timeot", "5s"], "Did you mean --timeout"],
  [["probe", "demo-acp", "--workdir", "absent"], "not a folder"],
  [["probe", "demo-acp", "--client-capabilities", "[]"], "JSON object"],
  [["probe", "demo-mcp", "--protocol-version", "1"], "no version of MCP"],
  [["probe", "--exec", "A_KEY=b node x"], "cannot set A_KEY. Use --env"],
  [["probe", "node", "x.js"], "go after `--`"],
  [["prompt", "demo-acp"], "--prompt"],
  [["prompt", "demo-mcp", "--prompt", "x"], "needs an ACP agent"],
  [["prompt", "demo-acp", "--prompt", "x", "--mcp", "demo-acp"], "needs an MCP server"],
  [["session-load", "demo-acp"], "--session-id"],
  [["matrix", "--shard", "3/2"], "I from 1 to N"],
])("%j is bad usage", async ([args, message], { box }) => {
  expect(await box.json(args)).toMatchObject({ code: 2, ok: false, error: expect.stringContaining(message) });
});

test("an error does not repeat a secret argument", async ({ box }) => {
  const { stderr } = await box.run(["probe", "--api-key=abcdefgh1234"]);
  expect(stderr).toContain("Unknown option '--api-key=[redacted:api-key]'");
});

test("flags work on both sides of the name, also as Go spells them", async ({ box }) => {
  const run = await box.json([
    "prompt",
    "-timeout",
    "1m30s",
    "-stderr=false",
    "demo-acp",
    "--verbose=true",
    "-prompt",
    "-model",
  ]);
  expect(run).toMatchObject({ code: 0, text: "You said: -model" });
  expect(run.stderr).toMatch(/^-> .*"initialize".*\n<- /m);
});

test("--exec splits like a shell and runs none, and `--` passes words as they are", async ({ box }) => {
  const [node, script] = box.peer(({ agent }) =>
    agent({ "session/new": () => ({ sessionId: JSON.stringify(process.argv.slice(2)) }) }),
  );
  const words = async (...args) => JSON.parse((await box.json(["probe", ...args])).session_id);
  expect(await words("--exec", `"${node}" '${script}' "a b" '' $HOME;x`)).toEqual(["a b", "", "$HOME;x"]);
  expect(await words("--", node, script, "'a'", "--json", "--")).toEqual(["'a'", "--json", "--"]);
});

test("--log-level writes diagnostics to stderr only", async ({ box }) => {
  const { stderr, ok } = await box.json(["probe", "demo-mcp", "--log-level", "debug"]);
  expect(ok).toBe(true);
  expect(
    stderr
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).msg),
  ).toContain("spawned");
});

const longReply = ({ agent, say }) =>
  agent({
    "session/prompt"() {
      for (let count = 0; count < 500; count++) say("word ".repeat(2000));
      return { stopReason: "end_turn" };
    },
  });

test.for([[[]], [["--json"]]])("a slow reader gets the whole reply with %j", async ([flags], { box }) => {
  const { child, done } = box.start(["prompt", "--prompt", "x", ...flags, "--", ...box.peer(longReply)]);
  child.stdout.pause();
  await delay(1500);
  child.stdout.resume();
  const { stdout, code } = await done;
  expect([code, stdout.includes("word ".repeat(1e6))]).toEqual([0, true]);
});

test("a reader that leaves does not cut the recording", async ({ box }) => {
  const { child, done } = box.start(["prompt", "--prompt", "x", "--file", "run.jsonl", "--", ...box.peer(longReply)]);
  child.stdout.once("data", () => child.stdout.destroy());
  expect(await done).toMatchObject({ code: 0, stderr: "" });
  expect(box.entries("run.jsonl").at(-1).meta.reason).toBe("completed");
});

test("a command line given as one word keeps its secret out of every name and message", async ({ box }) => {
  const run = await box.json(["probe", "--", "node s.js --api-key abc/defgh1234"]);
  expect(run.status).toBe("not_installed");
  expect(run.stdout + box.read(run.jsonl)).not.toMatch(/abc|defgh/);
});

test("a pipe gets no colours, also in CI", async ({ box }) => {
  const { stdout } = await box.run(["probe", "--", "absent"], { env: { CI: "true" } });
  expect(stdout).toContain("\nerror spawn-enoent (peer, line 2)\n");
});

test("a slip on the command line is answered with the next step", async ({ box }) => {
  for (const [args, advice] of [
    [["prob"], "Unknown command 'prob'. Did you mean probe?"],
    [["--verbose", "probe"], "Flags go after the command's name. See `wiredbg --help`."],
    [["prompt", "demo-acp", "hello"], "and a prompt after --prompt."],
    [["status", "a", "b"], "got 2. See `wiredbg status --help`."],
  ]) {
    expect(await box.run(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
  }
});

test("--format json is --json, wherever there is a --format for the result", async ({ box }) => {
  for (const args of [["matrix", "demo-mcp"], ["mcp-test", "demo-mcp"], ["check", "demo-mcp"], ["lint"]]) {
    expect(JSON.parse((await box.run([...args, "--format", "json"])).stdout)).toHaveProperty("ok");
    expect(JSON.parse((await box.run([...args, "--format", "junit", "--json"])).stdout)).toHaveProperty("ok");
  }
});

test("a URL may stand in place of a name", async ({ box }) => {
  const run = await box.json(["probe", "http://127.0.0.1:1/mcp"]);
  expect([run.code, run.meta("start").url]).toEqual([1, "http://127.0.0.1:1/mcp"]);
});

test("an older Node is refused by name", async ({ box }) => {
  const older = box.write("older.cjs", 'Object.defineProperty(process.versions, "node", { value: "24.1.0" });');
  const run = await box.run(["--version"], { env: { NODE_OPTIONS: `--require=${older}` } });
  expect(run).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(/needs Node 26 .* is 24\.1\.0/) });
});
