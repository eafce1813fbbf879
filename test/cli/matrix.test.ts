import fs from "node:fs";
import { expect } from "vitest";
import { NODE, sdkAgent, sdkServer, test } from "../support/sandbox.ts";

const entry = ([command, ...args], env) => ({ command, args, env });
const statuses = ({ agents }) => Object.fromEntries(agents.map(({ agent_id, status }) => [agent_id, status]));

/** An npx that downloads nothing: it logs its arguments and plays an agent. */
function fakeNpx(box) {
  const [, agent] = box.peer(({ agent, fs }) => [
    fs.appendFileSync(`${process.env.HOME}/npx`, `${process.argv.slice(2)}\n`),
    agent(),
  ]);
  box.write("bin/npx", `#!/bin/sh\nexec "${NODE}" "${agent}" "$@"\n`, 0o755);
}

test("no bad target disturbs another, and the summary has acpdbg's keys", async ({ box }) => {
  box.write("targets.json", {
    agents: {
      good: entry(sdkAgent("v1")),
      login: entry(sdkAgent("v1"), { SDK_AGENT_NEEDS_AUTH: "1" }),
      crash: entry([NODE, "-e", "process.exit(1)"]),
      absent: entry(["no-such-program"]),
      silent: entry(box.peer(({ stayAlive }) => stayAlive())),
      misspelt: { comand: "x" },
      homeless: { command: "node", cwd: "absent" },
    },
    mcpServers: { "a/server": entry(sdkServer("dual")) },
  });
  const { code, stdout } = await box.run(["matrix", "--config", "targets.json", "--timeout", "8s"]);
  const summary = JSON.parse(box.read("recordings/matrix-summary.json"));
  expect(code).toBe(0);
  expect(statuses(summary)).toEqual({
    good: "ok",
    login: "auth_required",
    crash: "failed",
    absent: "not_installed",
    silent: "timeout",
    misspelt: "failed",
    homeless: "failed",
    "a/server": "ok",
  });
  expect(summary.agents[0]).toMatchObject({
    protocol_version: 1,
    models_count: 3,
    current_mode_id: "ask",
    auth_methods_count: 1,
  });
  expect(summary.agents.at(-1)).toMatchObject({ models_count: 0, tools: expect.arrayContaining(["echo"]) });
  expect(box.entries(summary.agents[3].jsonl).at(-1).event).toBe("close");
  expect(stdout).toMatch(/^good +ok +3 +2 +1 /m);
  expect(stdout).toContain("crash: The peer exited with code 1");
});

test("downloads only what is named, or with --install", async ({ box }) => {
  fakeNpx(box);
  box.write("home/.npm/_npx/abc/node_modules/pi-acp/package.json", "{}");
  box.write("wiredbg.json", { agents: { mine: entry(["npx", "-y", "@scope/mine@1.0"]) } });
  const all = statuses(await box.json(["matrix"]));
  expect(Object.keys(all)).toHaveLength(24);
  expect(Object.keys(all).filter((id) => all[id] !== "not_installed")).toEqual(["pi-acp", "demo-acp", "demo-mcp"]);
  expect(box.read("home/npx")).toBe("--offline,-y,pi-acp\n");
  expect(statuses(await box.json(["matrix", "amp-acp"]))).toEqual({ "amp-acp": "ok" });
  expect(statuses(await box.json(["matrix", "--config", "wiredbg.json", "--install"]))).toEqual({ mine: "ok" });
});

test("shards cover each target once, and no summary is overwritten", async ({ box }) => {
  box.write("many.json", { agents: Object.fromEntries([..."edcba"].map((id) => [id, entry(["absent"])])) });
  const shards = [];
  for (const shard of ["1/3", "2/3", "3/3"])
    shards.push(await box.json(["matrix", "--config", "many.json", "--shard", shard]));
  expect(shards.map((summary) => Object.keys(statuses(summary)).join(""))).toEqual(["da", "eb", "c"]);
  expect(fs.readdirSync(box.path("recordings")).filter((file) => file.startsWith("matrix-summary"))).toHaveLength(3);
});

test("--jobs bounds how many run at once", async ({ box }) => {
  const peer = box.peer(({ agent, fs }) => {
    fs.mkdirSync("lock");
    process.on("exit", () => fs.rmdirSync("lock"));
    agent();
  });
  box.write("many.json", { agents: { a: entry(peer), b: entry(peer), c: entry(peer) } });
  const run = await box.json(["matrix", "--config", "many.json", "--jobs", "1", "--all-versions"]);
  expect(run.agents.map(({ status, protocol_versions }) => [status, protocol_versions])).toEqual(
    Array(3).fill(["ok", [1]]),
  );
});

test("a peer's text stays text in Markdown and JUnit, and --strict fails", async ({ box }) => {
  const peer = box.peer(({ agent }) =>
    agent({ "session/new": () => Promise.reject({ code: 1, message: "<img src=x> | [a](http://b) & \x00" }) }),
  );
  box.write("bad.json", { agents: { bad: entry(peer), absent: entry(["absent"]) } });
  const markdown = await box.run(["matrix", "--config", "bad.json", "--format", "md"]);
  expect(markdown.stdout).toContain("&#60;img src=x&#62; \\| \\[a\\](http\\://b) &#38;");
  const junit = await box.run(["matrix", "--config", "bad.json", "--format", "junit", "--strict"]);
  expect(junit.stdout).toContain('tests="2" failures="1" errors="0" skipped="1"');
  expect(junit.stdout).not.toMatch(/<img|\0/);
  expect([markdown.code, junit.code]).toEqual([0, 1]);
});
