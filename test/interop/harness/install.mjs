import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const folderOf = (agent, cache) => join(cache, `${agent.id}-${agent.version}`);

export const commandOf = (agent, cache) => join(folderOf(agent, cache), "node_modules", ".bin", agent.bin);

export function prepareCache() {
  const uid = process.getuid();
  const cache = resolve(process.env.WIREDBG_INTEROP_DIR || join(tmpdir(), `wiredbg-interop-${uid}`));
  mkdirSync(cache, { recursive: true, mode: 0o700 });
  // The default name is predictable, and the suite runs what it finds there.
  if (statSync(cache).uid !== uid) throw new Error(`${cache} is another user's. Set WIREDBG_INTEROP_DIR.`);
  return cache;
}

export function installAgent(agent, cache) {
  const folder = folderOf(agent, cache);
  // Written last, so that an interrupted install is done again.
  const marker = join(folder, "installed");
  if (existsSync(marker)) return;

  const specs = [`${agent.package}@${agent.version}`, ...(agent.alsoInstall ?? [])];
  console.error(`Installing ${specs.join(" and ")} into ${folder}`);
  mkdirSync(folder, { recursive: true });
  // No install scripts: none of an agent's code may run while there is a network and the user's environment.
  const flags = ["--ignore-scripts", "--save-exact", "--no-audit", "--no-fund", "--loglevel=error"];
  const { status } = spawnSync("npm", ["install", "--prefix", folder, ...flags, ...specs], { stdio: "inherit" });
  if (status !== 0) throw new Error(`npm could not install ${specs[0]}.`);
  writeFileSync(marker, "");
}
