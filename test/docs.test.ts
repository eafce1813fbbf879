import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import Ajv from "ajv/dist/2020.js";
import { parse } from "jsonc-parser";
import { split } from "shlex";
import { expect } from "vitest";
import { NODE, ROOT, test } from "./support/sandbox.ts";

const page = (name) => fs.readFileSync(path.join(ROOT, "docs", name), "utf8");
const blocks = (name, language) =>
  [...page(name).matchAll(new RegExp(`\`\`\`${language}\n(.*?)\n\`\`\``, "gs"))].map(([, code]) => code);
const hasJq = !spawnSync("jq", ["--version"]).error;

test("the examples of the commands run", async ({ box }) => {
  const lines = ["commands.md", "mcp-test.md"]
    .flatMap((name) => blocks(name, "sh"))
    .flatMap((block) => block.split("\n"));
  box.write("flow.json", blocks("mcp-test.md", "jsonc")[0]);
  lines.push("wiredbg mcp-test demo-mcp --calls @flow.json");
  expect(lines.length).toBeGreaterThan(5);
  for (const line of lines) expect((await box.run(split(line).slice(1))).code, line).toBe(0);
});

test("every command's help has examples and a manual page, and every flag is documented", async ({ box }) => {
  const pages = fs.readdirSync(path.join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
  const manual = pages.map(page).join("");
  const commands = [...(await box.run(["--help"])).stdout.matchAll(/^ {2}([a-z][a-z-]+) {2}/gm)];
  expect(commands.length).toBe(20);
  for (const [, command] of commands) {
    const { stdout } = await box.run([command, "--help"]);
    expect(stdout).toContain(`Examples:\n  wiredbg ${command}`);
    expect(fs.existsSync(/^Manual: (.*)/m.exec(stdout)[1]), command).toBe(true);
    const flags = stdout.match(/(?<=^ {2}(?:-\w, )?)--[a-z-]+/gm);
    expect(
      flags.filter((flag) => !manual.includes(`\`${flag}`)),
      command,
    ).toEqual([]);
  }
});

test.skipIf(!hasJq)("the jq recipes, and acpdbg's, work on a recording full of odd lines", async ({ box }) => {
  const peer = box.peer(({ agent, write, say, ask }) =>
    agent({
      "session/new": () => ({
        sessionId: "s1",
        configOptions: [{ id: "model", category: "model", options: [{ group: "g", options: [{ value: "new" }] }] }],
        models: { availableModels: [{ modelId: "old" }] },
      }),
      async "session/prompt"() {
        write(`banner\n[]\n42\n{"s":"\\ud800"}\n${'{"a":'.repeat(300)}1${"}".repeat(300)}\n`);
        write(Buffer.from([0xff, 0x0a]));
        await ask("x/custom");
        say("hel");
        say("lo");
        return { stopReason: "end_turn" };
      },
    }),
  );
  await box.run(["prompt", "--prompt", "x", "--file", "run.jsonl", "--", ...peer]);
  const acpdbgRecipes = [
    `jq -r 'select(.direction == "received") | .frame.result.models.availableModels[]?.modelId' run.jsonl`,
    `jq -c 'select(.direction == "received" and .frame.id == 1) | .frame.result.protocolVersion' run.jsonl`,
    `jq -c 'select(.direction == "meta" and .event == "close") | [.meta.exit_code, .meta.reason]' run.jsonl`,
  ];
  const outputs = [...blocks("recordings.md", "sh"), ...acpdbgRecipes].map((recipe) => {
    const { stdout, stderr } = spawnSync("jq", split(recipe).slice(1), { cwd: box.dir, encoding: "utf8" });
    return stderr || stdout;
  });
  expect(outputs).toEqual([
    expect.stringContaining('"agentInfo":{"name":"scripted"'),
    "new\nold\n",
    "hello",
    "x/custom\n",
    expect.stringMatching(/^initialize \d+\nsession\/new \d+\nsession\/prompt \d+\n$/),
    expect.stringMatching(/^banner\n42\n.*Method not found: x\/custom\n$/s),
    expect.stringContaining('"reason":"completed"'),
    "old\n",
    "1\n",
    '[0,"completed"]\n',
  ]);
});

test("the published schemas are current, and fit a real recording and the example config", async ({ box }) => {
  execFileSync(NODE, ["--import", "tsx", "scripts/schemas.ts", box.dir], { cwd: ROOT });
  const [entrySchema, configSchema] = ["entry", "config", "flow", "machine"].map((name) => {
    expect(page(`schemas/${name}.schema.json`)).toBe(box.read(`${name}.schema.json`));
    return new Ajv({ strict: false, validateFormats: false }).compile(JSON.parse(box.read(`${name}.schema.json`)));
  });
  const { entries } = await box.json(["probe", "demo-mcp", "--all-versions"]);
  expect(entries.filter((entry) => !entrySchema(entry))).toEqual([]);
  const [config] = blocks("targets.md", "jsonc");
  expect([configSchema(parse(config)), configSchema({ agents: { a: { comand: "x" } } })]).toEqual([true, false]);
  box.write("wiredbg.json", config);
  expect((await box.json(["list"])).problems).toEqual([]);
});

test("the demo runs", ({ box }) => {
  fs.symlinkSync(path.join(ROOT, "bin"), path.join(box.folder("clone"), "bin"));
  const demo = [path.join(ROOT, "node_modules/tsx/dist/cli.mjs"), path.join(ROOT, "scripts/demo.ts")];
  const output = execFileSync(NODE, demo, { cwd: box.path("clone"), env: box.env, encoding: "utf8" });
  expect(output).toMatch(/You said: hello, wire.*"event":"close"/s);
});
