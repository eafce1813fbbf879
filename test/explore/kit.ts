import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { buildSync } from "esbuild";
import { afterAll, beforeAll } from "vitest";
import { startApp } from "../../examples/state-machine/app/server.ts";
import { parseBugs } from "../../examples/state-machine/bugs.ts";
import { test as base, NODE, ROOT } from "../support/sandbox.ts";
import { scriptedOllama } from "./scripted-ollama.ts";

export const EXAMPLE = path.join(ROOT, "examples/state-machine");
export const MACHINE = path.join(EXAMPLE, "machine.json");
// Unpinned, a bridge that takes 3 s to start is raced by a second one, and may be blamed for its silence.
export const PINNED = ["--protocol-version", "2026-07-28"];
export const HARNESS = [...PINNED, "--allow", "trigger_event", "--machine", MACHINE];

/** The environment in which `skipHours` works. */
export const SKIPPING = { NODE_OPTIONS: `--import=${new URL("skip-time.mjs", import.meta.url)}` };
export const skipHours = (box, hours) => box.write("skip-hours", String(hours));

/** The example's bridge as one file, which starts faster than its source does. */
export function bundledBridge() {
  const outfile = path.join(fs.mkdtempSync(path.join(os.tmpdir(), "wiredbg-test-")), "bridge.cjs");
  const entryPoints = [path.join(EXAMPLE, "bridge/main.ts")];
  beforeAll(() => void buildSync({ entryPoints, outfile, bundle: true, minify: true, platform: "node" }));
  afterAll(() => fs.rmSync(path.dirname(outfile), { recursive: true }));
  return [NODE, outfile];
}

function stoppedAfterwards(start) {
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  return async ({}, use) => {
    const started = [];
    await use(async (...args) => started[started.push(await start(...args)) - 1]);
    for (const { stop } of started) stop();
  };
}

export const test = base.extend({
  ollama: stoppedAfterwards(async (play) => {
    const ollama = await scriptedOllama(play);
    return { ...ollama, flags: ["--ollama-url", ollama.url] };
  }),
  /** With `hurry`, a sandbox, two hours pass there whenever the bridge meets its planted hang. */
  pet: stoppedAfterwards(async ({ bugs = "", speed = 0, hurry } = {}) => {
    const app = await startApp({ port: 0, bugs: parseBugs(bugs), speed });
    const log = app.pet.log.bind(app.pet);
    app.pet.log = (level, message) => {
      if (hurry && /pomodoro.start does not apply while the cat is focusing/.test(message)) skipHours(hurry, 2);
      log(level, message);
    };
    return { ...app, env: { SUDO_MEOW_DEBUG_URL: app.url, SUDO_MEOW_BUGS: bugs, ...(hurry && SKIPPING) } };
  }),
}).concurrent;

export const force = (state) => ["trigger_event", { eventName: "cat.forceTransition", payload: { state } }];
export const reachedBy = ({ items }) => Object.fromEntries(items.map((item) => [item.name, item.reached_by]));
export const kindsOf = ({ anomalies }) => anomalies.map(({ kind, rule }) => rule ?? kind).sort();
export const callsIn = ({ sent }) => sent.filter((frame) => frame?.method === "tools/call").map(({ params }) => params);

/** Runs an anomaly's flow as the report says to. */
export function rerun(box, { flow }, server, { flags = [], env } = {}) {
  return box.json(["mcp-test", "--strict", "--calls", JSON.stringify(flow), ...flags, "--", ...server], { env });
}
