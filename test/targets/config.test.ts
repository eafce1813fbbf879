import { expect } from "vitest";
import { test } from "../support/sandbox.ts";

const agents = (...ids) => ({ agents: Object.fromEntries(ids.map((id) => [id, { command: "node" }])) });
const byId = ({ targets }) => Object.fromEntries(targets.map((target) => [target.id, target]));

test("lists acpdbg's agents and the demo peers", async ({ box }) => {
  const targets = byId(await box.json(["list"]));
  expect(Object.keys(targets)).toHaveLength(23);
  expect(targets.gemini).toMatchObject({
    protocol: "acp",
    installed: false,
    command: expect.arrayContaining(["--acp"]),
  });
  expect((await box.run(["list"])).stdout).toMatch(/^demo-mcp +mcp +yes +catalogue /m);
});

test("--config beats the user's file, which beats the catalogue, which beats the project", async ({ box }) => {
  box.write("given.json", agents("shared"));
  const user = box.write("home/.config/wiredbg/wiredbg.json", agents("shared", "auggie"));
  box.write("wiredbg.json", agents("gemini", "local"));
  const run = await box.json(["list", "--config", "given.json"]);
  const sources = ["shared", "auggie", "gemini", "local"].map((id) => byId(run)[id].source);
  expect(sources).toEqual(["given.json", user, "catalogue", "wiredbg.json"]);
  expect(run.stderr).toContain('"gemini" in wiredbg.json is hidden');
});

test("an unknown name gets the nearest", async ({ box }) => {
  expect((await box.json(["probe", "claude"])).error).toContain("Did you mean claude-acp?");
  expect((await box.json(["probe", "demo-mpc"])).error).toContain("Did you mean demo-mcp");
});

test("reads a file as people save it, and runs an entry beside it with its env", async ({ box }) => {
  const [, script] = box.peer(({ agent }) =>
    agent({ "session/new": () => ({ sessionId: `${process.cwd()} ${process.env.PORT}` }) }),
  );
  box.write(
    "sub/t.json",
    `\ufeff{ // mine\r\n "agents": {"a": {"command": "node", "args": ["${script}",], "env": {"PORT": 80},},},\r\n}`,
  );
  expect((await box.json(["probe", "a", "--config", "sub/t.json"])).session_id).toBe(`${box.path("sub")} 80`);
});

test.for([
  ['{\n  "agents": {\n    "a": {"command": "x" "args": []}}}', "t.json:3:26: not valid JSON: comma expected"],
  ['{"agents": {"a": {"command": "x",\n "arg": []}}}', 't.json:2:9: agents.a: Unrecognized key: "arg"'],
  ['{"agents": {"a": {"command": "x", "args": "-v"}}}', "t.json:1:43: agents.a.args: Invalid input: expected array"],
  ['{"agents": {"a": {}}}', "needs either a command or a url"],
  ['{"agent": {}}', 'Unrecognized key: "agent"'],
  [Buffer.from('\ufeff{"agents": {}}', "utf16le"), "it is not UTF-8. Windows PowerShell's > writes UTF-16"],
  ["{“agents”: {}}", 't.json:1:2: not valid JSON: invalid symbol "“". Keys and text go in straight double quotes.'],
  ['{"agents": {"a": {"command": "C:\\Users\\me.exe"}}}', "In a Windows path, write each backslash twice."],
])("a broken file names the place and the cause: %j", async ([text, message], { box }) => {
  box.write("t.json", text);
  expect(await box.json(["probe", "a", "--config", "t.json"])).toMatchObject({
    code: 2,
    error: expect.stringContaining(message),
  });
});

test("a broken project file stops neither the catalogue nor its listing", async ({ box }) => {
  box.write("wiredbg.json", "{");
  expect((await box.json(["probe", "demo-acp"])).ok).toBe(true);
  const run = await box.json(["list"]);
  expect([run.code, run.targets.length, run.problems]).toEqual([2, 23, [expect.stringContaining("wiredbg.json:1:2")]]);
});

test("reads the ACP registry's index", async ({ box }) => {
  const binary = { cmd: "./bin/three", args: ["acp"], archive: "x" };
  const platforms = ["linux", "darwin"].flatMap((system) => [`${system}-x86_64`, `${system}-aarch64`]);
  box.write("registry.json", {
    version: "1.0.0",
    agents: [
      { id: "one", name: "One", icon: "x", distribution: { npx: { package: "one@1", args: ["--acp"] } } },
      { id: "two", distribution: { uvx: { package: "two" } } },
      { id: "three", distribution: { binary: Object.fromEntries(platforms.map((platform) => [platform, binary])) } },
    ],
  });
  const { targets } = await box.json(["list", "--config", "registry.json"]);
  expect(targets.slice(0, 3).map(({ command }) => command.join(" "))).toEqual([
    "npx --yes one@1 --acp",
    "uvx two",
    "three acp",
  ]);
});

test("list masks the secrets in commands and urls", async ({ box }) => {
  box.write("wiredbg.json", {
    mcpServers: {
      a: { command: "x", args: ["--password", "hunter2"] },
      b: { url: "https://h.test/mcp?token=abcdefgh12" },
    },
  });
  expect((await box.run(["list"])).stdout).not.toMatch(/hunter2|abcdefgh12/);
  expect((await box.run(["list", "--no-redact"])).stdout).toMatch(/hunter2[\s\S]*abcdefgh12/);
});
