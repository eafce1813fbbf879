import fs from "node:fs";
import { expect } from "vitest";
import { isAlive, sdkAgent, test, until } from "../support/sandbox.ts";

const probe = (box, peer, ...flags) => box.json(["probe", "--protocol", "acp", ...flags, "--", ...peer]);

test.for([
  ["sigterm", ({ agent, stayAlive }) => [agent(), stayAlive()]],
  ["sigkill", ({ agent, stayAlive }) => [agent(), stayAlive(), process.on("SIGTERM", () => {})]],
])("a peer that outstays EOF is ended by %s", async ([step, script], { box }) => {
  const run = await probe(box, box.peer(script));
  expect(run).toMatchObject({ code: 0, rules: ["orphans"] });
  expect(run.meta("close")).toMatchObject({ ended_by: step, signal: step.toUpperCase() });
  expect(isAlive(run.meta("exit").pid)).toBe(false);
});

// The middle process exits at once, so the descendant has lost its parent before wiredbg looks.
function leavesDescendant({ agent, spawn }, options) {
  const stay =
    'process.on("SIGTERM", () => {}); require("fs").writeFileSync("pid", String(process.pid)); setInterval(() => {}, 1000)';
  const middle = `require("child_process").spawn(process.execPath, ["-e", ${JSON.stringify(stay)}], ${JSON.stringify(options)}).unref();
    const wait = setInterval(() => require("fs").existsSync("pid") && clearInterval(wait), 10)`;
  spawn(process.execPath, ["-e", middle], { stdio: ["ignore", "inherit", "inherit"] }).on("exit", () => agent());
}

test.for([
  ["in the child's group", { stdio: "ignore", env: {} }],
  ["in a session of its own", { stdio: "ignore", detached: true }],
  ["in a session of its own, with no environment, holding the pipes", { stdio: "inherit", detached: true, env: {} }],
])("an orphaned descendant %s is found and ended", async ([, options], { box }) => {
  const run = await probe(box, box.peer(leavesDescendant, options));
  const pid = Number(box.read("pid"));
  expect(isAlive(pid)).toBe(false);
  expect(run.meta("close").survivors.map(({ pid }) => pid)).toEqual([pid]);
  expect(run.finding("orphans").message).toContain(String(pid));
});

test.for([
  ["SIGINT", 130],
  ["SIGHUP", 129],
  ["SIGQUIT", 131],
])("%s cancels the turn, then shuts down in order", async ([signal, exitCode], { box }) => {
  const { child, done } = box.start([
    "prompt",
    "--json",
    "--prompt",
    "hang",
    "--file",
    "run.jsonl",
    "--",
    ...sdkAgent("dual"),
  ]);
  await until(() => fs.existsSync(box.path("run.jsonl")) && box.read("run.jsonl").includes("working"));
  child.kill(signal);
  const { code, stdout } = await done;
  expect(code).toBe(exitCode);
  expect(JSON.parse(stdout)).toMatchObject({ ok: false, stop_reason: "cancelled", text: "working" });
  expect(box.entries("run.jsonl").at(-1).meta.reason).toBe("interrupted");
});

test("a second Ctrl-C kills the tree at once", async ({ box }) => {
  const peer = box.peer(({ agent, stayAlive, fs }) => {
    process.on("SIGTERM", () => {});
    stayAlive();
    agent({
      "session/prompt": () => fs.writeFileSync("pid", String(process.pid)),
    });
  });
  const { child, done } = box.start(["prompt", "--prompt", "x", "--file", "run.jsonl", "--", ...peer]);
  await until(() => fs.existsSync(box.path("pid")));
  const impatience = setInterval(() => child.kill("SIGINT"), 100);
  await done.finally(() => clearInterval(impatience));
  expect(box.entries("run.jsonl").slice(-2)).toMatchObject([
    { frame: { method: "session/cancel" } },
    { event: "close", meta: { reason: "interrupted", ended_by: "sigkill" } },
  ]);
  expect((await done).code).toBe(130);
  await until(() => !isAlive(Number(box.read("pid"))));
});

test("an answer that came while wiredbg was suspended is read before its limit is judged", async ({ box }) => {
  const peer = box.peer(({ agent, fs, sleep }) =>
    agent({
      async "session/prompt"() {
        process.kill(process.ppid, "SIGSTOP");
        // It started after wiredbg did.
        await sleep(5500 - process.uptime() * 1000);
        setImmediate(() => fs.writeFileSync("answered", ""));
        return { stopReason: "end_turn" };
      },
    }),
  );
  const { child, done } = box.start(["prompt", "--json", "--prompt", "x", "--timeout", "5s", "--", ...peer]);
  await until(() => fs.existsSync(box.path("answered")) || child.exitCode !== null);
  child.kill("SIGCONT");
  expect(JSON.parse((await done).stdout)).toMatchObject({ status: "ok", stop_reason: "end_turn" });
});
