import fs from "node:fs";
import * as fc from "fast-check";
import { expect } from "vitest";
import { bugReport } from "../../src/jobs/report/bug-report.ts";
import { HomeFolders } from "../../src/jobs/report/home-folders.ts";
import { runPage } from "../../src/jobs/report/run-page.ts";
import { renderBugReport } from "../../src/render/bug-report.ts";
import { cutAt, SEED } from "../support/recordings.ts";
import { test, until } from "../support/sandbox.ts";
import {
  agentRun,
  chunk,
  entry,
  received,
  said,
  sent,
  serverRun,
  stderr,
  TOKEN,
  toolCall,
} from "../support/written-runs.ts";

const { signal } = new AbortController();
const pageOf = (box, content) => runPage(box.write("run.jsonl", content), {}, signal);
const markdownOf = async (box, content, claim = {}) =>
  renderBugReport(await bugReport(box.write("run.jsonl", content), claim, {}, signal));
const stray = (raw) => entry({ direction: "received", raw });

test("the bug report has the command, versions, findings with their frames, the calls and stderr", async ({ box }) => {
  const call =
    '{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"echo","arguments":{"n":9007199254740993}}}';
  const logs = Array.from({ length: 25 }, (_, index) => stderr(`log ${index}`));
  const content = serverRun([sent(call), stray("Oops"), received({ id: 3, result: said("done") }), ...logs]);
  const text = await markdownOf(box, content, { title: "It prints", expected: "Silence", actual: "Oops\nand more" });
  expect(text).toMatch(/^# It prints\n\n## Expected\n\nSilence\n\n## Actual\n\nOops\\\nand more\n/);
  expect(text).toContain("- Peer: written 1.2.3\n- Outcome: completed, 1 error\n- Protocol: MCP 2025-11-25\n");
  expect(text).toContain("```text\nserver\n```");
  expect(text).toMatch(/### error `stdout-text` \(peer, line 8\).*\n +7 -> [^\n]*\n> +8 <- Oops\n +9 <- /s);
  expect(text.split("## Calls")[1]).toContain(`7 -> ${call}\n`);
  expect(text).toMatch(/```text\nlog 5\n.*log 24\n```\n$/s);
});

test("a run that leaves a request unanswered is not called completed", async ({ box }) => {
  const [call] = toolCall(3, {}, said(""));
  expect(await markdownOf(box, serverRun([call]))).toContain("Outcome: ended, 1 request unanswered");
});

test("a finding that the run overcame keeps its frames and its row", async ({ box }) => {
  const asked = (id, method) => sent({ id, method, params: { sessionId: "gone", cwd: "/work", mcpServers: [] } });
  const content = agentRun([
    asked(4, "session/load"),
    received({ id: 4, error: { code: -32002, message: "Resource not found" } }),
    asked(5, "session/new"),
    received({ id: 5, result: { sessionId: "s2" } }),
  ]);
  expect(await markdownOf(box, content)).toMatch(/### warning `error-response`.*\n> +8 <- [^\n]*not found/s);
  const { page } = await pageOf(box, content);
  expect(page.rows.find(({ line }) => line === 7).findings.map((at) => page.findings[at].severity)).toContain(
    "warning",
  );
});

test("a cancelled call is quoted whole", async ({ box }) => {
  const [call, answer] = toolCall(3, { slow: true }, said("late"));
  const cancel = sent({ method: "notifications/cancelled", params: { requestId: 3 } });
  expect(await markdownOf(box, serverRun([call, cancel, answer]))).toMatch(/7 -> .*"slow":true.*\n +9 <- .*late/);
});

test("what a peer or the author wrote is not read as Markdown", async ({ box }) => {
  const evil = "<img src=x onerror=a()> ![i](http://localhost/i.png) www.example.com @someone\n# h\n- l\n``````\n<b>";
  const content = agentRun([stray(evil), stderr("``````"), stderr(evil)], { name: evil, command: [evil] });
  const text = await markdownOf(box, content, { title: evil, actual: evil });
  const outsideFences = text.replace(/^(`{3,})\w+\n.*?\n\1$/gms, "");
  expect(outsideFences).toContain("&#60;img");
  expect(outsideFences).not.toMatch(/[<@]|(?<!\\)\[|http:\/\/|www\.|^# h|^- l|``/m);
});

test("both forms are masked and have ~ for home, though the recording is not", async ({ box }) => {
  const [late, own] = ["plain-looking-77x", `${box.env.HOME}/notes.txt`];
  const env = [{ name: "DB_PASSWORD", value: late }];
  const steps = [
    stderr(`connecting with ${late} for ${own}`),
    stray(`${TOKEN} ${late} file:///home/ada/x`),
    entry({ direction: "received", raw_base64: Buffer.from(`\xff ${late} /home/ada`, "latin1").toString("base64") }),
    chunk(late.slice(0, 8)),
    chunk(late.slice(8)),
    sent({
      id: 4,
      method: "session/new",
      params: { cwd: own, mcpServers: [{ name: "db", command: "/db", args: [], env }] },
    }),
  ];
  box.write("run.jsonl", agentRun(steps, { command: ["/home/ada/bin/agent", "--token", "hunter2-hunter2"] }));
  for (const format of ["html", "md"]) {
    const { stdout } = await box.run(["report", "run.jsonl", "--format", format, "-o", "-"]);
    const decoded = [...stdout.matchAll(/"base64":"(.*?)"/g)].map(([, bytes]) => atob(bytes)).join("");
    for (const secret of [late.slice(0, 8), late.slice(8), TOKEN, "hunter2", box.env.HOME, "/home/ada"]) {
      expect(stdout + decoded, format).not.toContain(secret);
    }
    expect(stdout).toContain("connecting with [redacted:DB_PASSWORD] for ~/notes.txt");
  }
});

test("a secret that spans chunks is taken out of their frames", async ({ box }) => {
  const text = `Use ${TOKEN} in /home/ada/app, "then" stop.`;
  const property = fc.property(fc.array(fc.nat(), { maxLength: 20 }), async (offsets) => {
    const steps = cutAt(text, offsets).flatMap((piece) => [chunk(piece), stderr("between")]);
    const { page, frames } = await pageOf(box, agentRun(steps, { command: ["/home/ada/agent"] }));
    const pieces = [...new Map(frames).values()].filter((frame) => frame.text.includes("_chunk"));
    const expected = 'Use [redacted:github-token] in ~/app, "then" stop.';
    expect(pieces.map((frame) => JSON.parse(frame.text).params.update.content.text).join("")).toBe(expected);
    expect(page.conversation.find(({ kind }) => kind === "agent").text).toBe(expected);
  });
  await fc.assert(property, { ...SEED, numRuns: 30 });
});

test("only a whole home folder becomes ~, in any spelling", () => {
  const homes = new HomeFolders();
  homes.learnFrom(["/home/ada/bin/x", "C:\\Users\\Zoë K\\x.exe"]);
  const same = "/home/adam /home/ada-2 /home/ada.old /mnt/home/ada";
  expect(homes.shorten(same)).toBe(same);
  expect(homes.shorten(String.raw`/home/ada. "a\n/home/ada/x" \/home\/ada\/x %2Fhome%2Fada`)).toBe(
    String.raw`~. "a\n~/x" ~\/x ~`,
  );
  expect(homes.shorten(String.raw`c:\Users\Zoë K\x "C:\\Users\\Zo\u00eb K\\x" file:///C%3A/Users/Zo%C3%AB%20K/x`)).toBe(
    String.raw`~\x "~\\x" file:///~/x`,
  );
});

test("no file is overwritten, and the recording is not even moved", async ({ box }) => {
  const content = serverRun([]);
  fs.symlinkSync(box.write("run.jsonl", content), box.path("link.html"));
  for (const output of ["run.jsonl", "link.html"]) {
    expect(await box.run(["report", "run.jsonl", "-o", output])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("made from"),
    });
  }
  box.write("run.html", "mine");
  const { report, stderr: notes } = await box.json(["report", "run.jsonl"]);
  expect([report, box.read("run.jsonl"), box.read(/is now (.*)/.exec(notes)[1])]).toEqual([
    "run.html",
    content,
    "mine",
  ]);
  expect(box.read("run.html")).toMatch(/^<!doctype html>/);
});

test("--open starts the user's browser, or says that it cannot", async ({ box }) => {
  box.write("a run.jsonl", serverRun([]));
  box.write(
    "browser.cjs",
    'require("fs").writeFileSync("opening", process.argv[2]); require("fs").renameSync("opening", "opened")',
  );
  await box.run(["report", "a run.jsonl", "--open"], { env: { BROWSER: "node browser.cjs" } });
  await until(() => fs.existsSync(box.path("opened")));
  expect(box.read("opened")).toBe(`file://${box.dir}/a%20run.html`);
  expect(await box.run(["report", "a run.jsonl", "--open"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("Cannot run"),
  });
});

test("summaries are merged, and a missing shard is named", async ({ box }) => {
  const summary = (shard, row) => box.write(`${shard}.json`, { shard: `${shard}/3`, agents: [row] });
  const files = [
    summary(2, { agent_id: "b", status: "failed", error: "it | broke" }),
    summary(1, {
      agent_id: "a",
      status: "ok",
      protocol_version: 1,
      capabilities: { mcpCapabilities: { http: true, sse: false } },
    }),
  ];
  const { stdout } = await box.run(["report", ...files, "--format", "md"]);
  expect(stdout).toMatch(
    /2 targets, 1 failed.*1\/3, 2\/3 of its 3 shards.*\| a \| ok \| acp 1 .*\| mcp\.http \|.*\| b \| failed .*it \\\| broke/s,
  );
});

test("bad input names its cause, and writes nothing", async ({ box }) => {
  box.write("run.jsonl", serverRun([]));
  box.write("other.json", { agents: { a: {} } });
  const cases = [
    [["other.json"], "is not a recording"],
    [["run.jsonl", "other.json"], "run.jsonl is no summary"],
    [["run.jsonl", "--out", "x.html"], "-o names the report"],
    [["run.jsonl", "-o", "home"], "path of a file"],
    [["run.jsonl", "--format", "md", "--open"], "--open needs a file"],
  ];
  for (const [args, cause] of cases) {
    expect(await box.run(["report", ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  }
  expect(fs.readdirSync(box.dir).filter((name) => name.endsWith(".html"))).toEqual([]);
});
