import fs from "node:fs";
import { expect } from "vitest";
import { test, until } from "../support/sandbox.ts";

test("a recording is private, named after its run, and in a folder that git ignores", async ({ box }) => {
  const runs = await Promise.all([1, 2, 3].map(() => box.json(["probe", "demo-acp"])));
  expect(new Set(runs.map(({ jsonl }) => jsonl)).size).toBe(3);
  const [{ jsonl, entries }] = runs;
  expect(jsonl).toMatch(/^recordings\/demo-acp-probe-\d{8}-\d{6}(-\d)?\.jsonl$/);
  expect(fs.statSync(box.path(jsonl)).mode & 0o777).toBe(0o600);
  expect(box.read("recordings/.gitignore")).toBe("*\n");
  expect(entries[0]).toMatchObject({ event: "start", meta: { agent: "demo-acp", format: 1 } });
  expect(entries[1]).toMatchObject({ direction: "sent", frame: { id: 1, method: "initialize" } });
  expect(entries.at(-1)).toMatchObject({
    event: "close",
    meta: { exit_code: 0, reason: "completed", ended_by: "stdin_eof" },
  });
});

test("an existing --file is moved aside, with a note", async ({ box }) => {
  box.write("run.jsonl", "precious");
  const { stderr, code } = await box.json(["probe", "demo-acp", "--file", "run.jsonl"]);
  expect(code).toBe(0);
  expect(box.read(/is now (.*)/.exec(stderr)[1])).toBe("precious");
});

test.skipIf(!fs.existsSync("/dev/full"))("a full disk is a clear error, and no peer starts", async ({ box }) => {
  const peer = box.peer(({ fs }) => fs.writeFileSync("started", ""));
  const { code, stdout } = await box.run(["probe", "--json", "--file", "/dev/full", "--", ...peer]);
  expect([code, JSON.parse(stdout).error]).toEqual([2, expect.stringContaining("the disk is full")]);
  expect(fs.existsSync(box.path("started"))).toBe(false);
});

test("an output folder that cannot be made is a usage error, which leaves nothing behind", async ({ box }) => {
  box.write("file", "");
  const { code, error } = await box.json(["probe", "demo-acp", "--out", "file/below"]);
  expect([code, error]).toEqual([2, expect.stringContaining("Cannot write file/below")]);
  expect(fs.readdirSync(box.env.TMPDIR)).toEqual([]);
});

test.for(["--out", "--file"])("%s in a folder that takes no new one is refused", async (flag, { box }) => {
  const { code, error } = await box.json(["probe", "demo-acp", flag, "/proc/x/y"]);
  expect([code, error]).toEqual([2, expect.stringContaining("Cannot write /proc/x/y")]);
});

test("what was shown is in the file after SIGKILL", async ({ box }) => {
  const peer = box.peer(({ agent, say }) => agent({ "session/prompt": () => void say("seen by the user ") }));
  const { child, output, done } = box.start(["prompt", "--prompt", "x", "--file", "run.jsonl", "--", ...peer]);
  await until(() => output.stdout.includes("seen by the user"));
  child.kill("SIGKILL");
  await done;
  expect(box.entries("run.jsonl").at(-1).frame.params.update.content.text).toBe("seen by the user ");
});

test("secrets reach the peer, but no recording or output, unless --no-redact", async ({ box }) => {
  const secret = "opaque-credential-42";
  const peer = box.peer(({ agent, say, fs }) =>
    agent({
      "session/prompt"({ prompt }) {
        fs.writeFileSync("wire", prompt[0].text);
        console.error(`key=${process.env.MY_API_KEY}`);
        say(`it is ${process.env.MY_API_KEY} ok`);
        throw { code: -32603, message: "failed", data: { used: process.env.MY_API_KEY } };
      },
    }),
  );
  const args = [
    "--verbose",
    "--log-level",
    "debug",
    "--env",
    `MY_API_KEY=${secret}`,
    "--prompt",
    secret,
    "--",
    ...peer,
    "--token",
    "argument-secret",
  ];
  const [json, text] = [await box.json(["prompt", ...args]), await box.run(["prompt", ...args])];
  expect(box.read("wire")).toBe(secret);
  expect(json.text).toBe("it is [redacted:MY_API_KEY] ok");
  expect(json.entries.find(({ line }) => line)).toMatchObject({ line: "key=[redacted:MY_API_KEY]", redacted: true });
  expect([json.stdout, json.stderr, text.stdout, text.stderr, box.read(json.jsonl)].join()).not.toMatch(
    /opaque-cred|argument-secret/,
  );
  expect((await box.json(["prompt", "--no-redact", ...args])).text).toBe(`it is ${secret} ok`);
});

test("a secret split over chunks is masked once joined, though its first part alone looks like one", async ({
  box,
}) => {
  const peer = box.peer(({ agent, say, sleep }) =>
    agent({
      async "session/prompt"() {
        say(`key: ghp_${"A1".repeat(12)}`);
        await sleep(50);
        say("TAILTAIL done");
        return { stopReason: "end_turn" };
      },
    }),
  );
  const args = ["prompt", "--prompt", "x", "--", ...peer];
  expect((await box.run(args)).stdout).toContain("key: [redacted:github-token] done");
  expect((await box.json(args)).text).toBe("key: [redacted:github-token] done");
});
