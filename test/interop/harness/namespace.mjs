// Real agents take credentials from the environment and call home. Here they have neither one to take nor a way out.
import { spawnSync } from "node:child_process";
import { mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";

const SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin";

export const networkNamespaceOf = (pid) => readlinkSync(`/proc/${pid}/ns/net`);

function unshare(command, options) {
  const flags = process.getuid() === 0 ? ["-n"] : ["-r", "-n"];
  return spawnSync("unshare", [...flags, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...command], options);
}

/** Fails before the long install rather than after it. */
export function assertCanIsolate() {
  if (process.platform !== "linux") throw new Error("The suite needs Linux, for its network namespace.");
  const { status, stderr, error } = unshare(["true"], { env: { PATH: SYSTEM_PATH }, encoding: "utf8" });
  if (status === 0) return;
  const cause = error?.message ?? stderr.trim();
  throw new Error(`Cannot make a network namespace (${cause}). It takes unshare, ip, and root or user namespaces.`);
}

/** Runs Node with only loopback and nothing of this process's environment. Returns the exit code. */
export function runIsolated(nodeArgs, { cache, scratch }) {
  // Node's own folder stays off the PATH: globally installed agents live there.
  const bin = join(scratch, "bin");
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, "node"));
  const env = {
    PATH: `${bin}:${SYSTEM_PATH}`,
    HOME: scratch,
    TMPDIR: scratch,
    WIREDBG_INTEROP_DIR: cache,
    WIREDBG_INTEROP_OUTER_NETWORK: networkNamespaceOf("self"),
    ...(!process.stdout.isTTY && { NO_COLOR: "1" }),
  };
  return unshare([process.execPath, ...nodeArgs], { env, stdio: "inherit" }).status ?? 1;
}

export function assertIsolated() {
  const refuse = (reason) => {
    throw new Error(`Refusing to run real agents: ${reason}. Use \`npm run test:interop\`.`);
  };
  const external = Object.keys(networkInterfaces()).filter((name) => name !== "lo");
  if (external.length > 0) refuse(`the network is visible (${external.join(", ")})`);
  // A host with only loopback may still have a proxy listening on it.
  const outer = process.env.WIREDBG_INTEROP_OUTER_NETWORK;
  if (!outer || outer === networkNamespaceOf("self")) refuse("this is not the suite's own network namespace");
}
