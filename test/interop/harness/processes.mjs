import { readdirSync, readFileSync } from "node:fs";
import { assertIsolated, networkNamespaceOf } from "./namespace.mjs";

/** Pid to command line. A process can leave its parent, group and session behind, but not the namespace. */
export function processesInNamespace() {
  assertIsolated();
  const ours = networkNamespaceOf("self");
  const found = new Map();
  for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    try {
      if (networkNamespaceOf(pid) !== ours) continue;
      found.set(Number(pid), readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim());
    } catch {
      // It has exited, or is another user's.
    }
  }
  return found;
}

/** Kills what has appeared since `before`, so that one leak fails one test, and returns the command lines. */
export function killNewProcesses(before) {
  const left = [...processesInNamespace()].filter(([pid]) => !before.has(pid));
  for (const [pid] of left) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has exited since.
    }
  }
  return left.map(([, commandLine]) => commandLine);
}
