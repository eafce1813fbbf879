// Installs the real agents, then runs the suite with no network. Arguments go to vitest.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { AGENTS } from "./agents/index.mjs";
import { installAgent, prepareCache } from "./harness/install.mjs";
import { assertCanIsolate, runIsolated } from "./harness/namespace.mjs";
import { installSdkServer, SDK_SERVERS } from "./sdk-servers/index.mjs";

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

function main() {
  assertCanIsolate();
  if (spawnSync(process.execPath, [pathOf("../../bin/wiredbg.js"), "--version"]).status !== 0) {
    throw new Error("bin/wiredbg.js does not start. Run `npm run build` first.");
  }

  const cache = prepareCache();
  for (const agent of AGENTS) installAgent(agent, cache);
  for (const server of SDK_SERVERS) installSdkServer(server, cache);

  const scratch = mkdtempSync(join(tmpdir(), "wiredbg-run-"));
  const vitest = [pathOf("../../node_modules/vitest/vitest.mjs"), "run", "--config", pathOf("vitest.config.mjs")];
  const exitCode = runIsolated([...vitest, ...process.argv.slice(2)], { cache, scratch });
  if (exitCode === 0 && process.env.WIREDBG_INTEROP_KEEP !== "1") rmSync(scratch, { recursive: true });
  else console.error(`The recordings and agent homes of this run are in ${scratch}`);
  return exitCode;
}

try {
  process.exitCode = main();
} catch (error) {
  console.error(`interop: ${error.message}`);
  process.exitCode = 2;
}
