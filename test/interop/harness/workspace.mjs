import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { MOCK_KEY } from "../mock-model/script.mjs";
import { commandOf } from "./install.mjs";
import { assertIsolated } from "./namespace.mjs";

// Without these the agents spend their start-up trying hosts that they cannot reach.
const OFFLINE_ENV = {
  DO_NOT_TRACK: "1",
  METADATA_SERVER_DETECTION: "none",
  AWS_EC2_METADATA_DISABLED: "true",
  npm_config_offline: "true",
};

/** A fresh HOME with the agents' settings, two empty project folders, and a wiredbg config that names the agents. */
export function createWorkspace(agents, modelUrl) {
  assertIsolated();
  const home = mkdtempSync(join(tmpdir(), "home-"));
  const [project, otherProject, recordings] = ["project", "other-project", "recordings"].map((name) => {
    mkdirSync(join(home, name));
    return join(home, name);
  });

  const entries = {};
  for (const agent of agents) {
    const { env, files } = agent.configure({ url: modelUrl, key: MOCK_KEY });
    for (const [name, content] of Object.entries(files)) writeFile(join(home, name), content);
    entries[agent.id] = { command: commandOf(agent, process.env.WIREDBG_INTEROP_DIR), args: agent.args, env };
  }
  const config = join(home, "agents.json");
  writeFile(config, { agents: entries });

  const env = { ...OFFLINE_ENV, HOME: home, PATH: process.env.PATH, TMPDIR: tmpdir() };
  return { home, project, otherProject, recordings, config, env };
}

function writeFile(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content, null, 2));
}
