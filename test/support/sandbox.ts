import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { test as base } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const NODE = process.execPath;
export const WIREDBG = path.join(ROOT, "bin/wiredbg.js");
const MEMORY_CAP = new URL("memory-cap.mjs", import.meta.url);

export const sdkAgent = (version) => [NODE, path.join(ROOT, "test/peers/sdk/acp-agent.mjs"), version];
export const sdkServer = (era) => [NODE, path.join(ROOT, "test/peers/sdk/mcp-server.mjs"), era];
export const referenceServer = (name) => [
  NODE,
  path.join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`),
];

/** A scratch folder with its own HOME, and a PATH that holds only Node, so that no real agent can start. */
class Sandbox {
  dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "wiredbg-test-")));
  env = { HOME: this.folder("home"), PATH: this.folder("bin"), TMPDIR: this.folder("tmp") };
  private scripts = 0;

  constructor() {
    fs.symlinkSync(NODE, this.path("bin/node"));
  }

  path(name) {
    return path.resolve(this.dir, name);
  }

  folder(name) {
    fs.mkdirSync(this.path(name), { recursive: true });
    return this.path(name);
  }

  write(name, content, mode = 0o644) {
    this.folder(path.dirname(name));
    const isText = typeof content === "string" || Buffer.isBuffer(content);
    fs.writeFileSync(this.path(name), isText ? content : JSON.stringify(content, null, 2), { mode });
    return this.path(name);
  }

  read(name) {
    return fs.readFileSync(this.path(name), "utf8");
  }

  entries(name) {
    return this.read(name).trimEnd().split("\n").map(JSON.parse);
  }

  /** The command of a peer that runs `script`, which can use only its arguments and Node's globals. */
  peer(script, data = null) {
    const kit = new URL("../peers/script-kit.mjs", import.meta.url);
    const source = `import { kit } from "${kit}";\nawait (${script})(kit, ${JSON.stringify(data)});`;
    return [NODE, this.write(`peer-${++this.scripts}.mjs`, source)];
  }

  /** With `capMb`, a run that needs more memory dies or exits with 99. Its peer is not capped. */
  start(args, { env = {}, input = "", capMb = 0 } = {}) {
    const cap = capMb ? [`--max-old-space-size=${capMb}`, `--import=${MEMORY_CAP}?mb=${capMb}`] : [];
    const child = spawn(NODE, [...cap, WIREDBG, ...args], { cwd: this.dir, env: { ...this.env, ...env } });
    if (input !== null) child.stdin.end(input);
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        output[stream] += text;
      });
    }
    return { child, output, done: once(child, "close").then(([code]) => ({ code, ...output })) };
  }

  run(args, options) {
    return this.start(args, options).done;
  }

  /** Runs with `--json`, and adds the result's keys and its recording. */
  async json([command, ...args], options) {
    const ended = await this.run([command, "--json", ...args], options);
    const result = JSON.parse(ended.stdout);
    const entries = result.jsonl ? this.entries(result.jsonl) : [];
    return {
      ...ended,
      ...result,
      entries,
      rules: result.findings?.map(({ rule }) => rule),
      finding: (id) => result.findings.find(({ rule }) => rule === id),
      sent: entries.filter(({ direction }) => direction === "sent").map(({ frame }) => frame),
      meta: (name) => entries.findLast(({ event }) => event === name)?.meta,
    };
  }
}

export const sequentialTest = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  box: async ({}, use) => {
    const box = new Sandbox();
    await use(box);
    fs.rmSync(box.dir, { recursive: true, force: true });
  },
});

export const test = sequentialTest.concurrent;

export async function until(condition) {
  while (!condition()) await delay(20);
}

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    // Without an init that reaps, as in a container, the dead stay as zombies.
    return process.platform !== "linux" || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
