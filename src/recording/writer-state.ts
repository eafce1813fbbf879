// Whether the process that writes a recording still runs.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { codeOf } from "../base/errors.ts";
import { asObject, asString, type JsonObject } from "../json/value.ts";

/** `elsewhere` is another machine or container, where a pid means nothing; `unknown` names no process, as acpdbg. */
export type WriterState = "alive" | "dead" | "elsewhere" | "unknown";

const TICKS_PER_SECOND = 100;
// Node notes its start a little after the system does, and `ps` gives whole seconds.
const START_LAG_MS = { least: -2000, most: 30_000 };

/** What `start` says of its writer. The time tells it from a later process that got the same pid. */
export function thisWriter(): { pid: number; started: string; host: string } {
  return { pid: process.pid, started: new Date(performance.timeOrigin).toISOString(), host: thisHost() };
}

/** `start` is the fields of the recording's `start` entry. */
export function writerState(start: JsonObject | undefined, file: string): WriterState {
  const { pid, started, host } = asObject(start?.wiredbg);
  if (typeof pid !== "number" || !Number.isInteger(pid) || pid < 1) return "unknown";
  if (host !== undefined && host !== thisHost()) return "elsewhere";
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) !== "EPERM") return "dead";
  }
  if (process.platform === "win32") return "alive";
  const lag = Date.parse(asString(started) ?? "") - (orNothing(() => startOf(pid)) ?? Number.NaN);
  // The clock may have been set since, which shifts the start that the system reports.
  const same = (lag >= START_LAG_MS.least && lag <= START_LAG_MS.most) || orNothing(() => holdsOpen(pid, file));
  return same ? "alive" : "dead";
}

/** A hash, so that a shared recording does not name the machine. It is FNV-1a, and stored recordings hold it. */
function thisHost(): string {
  const name = os.hostname() + (orNothing(() => fs.readlinkSync("/proc/self/ns/pid")) ?? "");
  const hash = Buffer.from(name).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

/** Undefined for a zombie. */
function startOf(pid: number): number | undefined {
  if (process.platform !== "linux") {
    const row = execFileSync("/bin/ps", ["-o", "state=,lstart=", "-p", String(pid)], {
      env: { LC_ALL: "C", TZ: "UTC" },
    });
    const [state = "", ...date] = String(row).trim().split(/\s+/);
    return state.startsWith("Z") ? undefined : Date.parse(`${date.join(" ")} UTC`);
  }
  const stat = fs.readFileSync(`/proc/${pid}/stat`, "utf8");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields[0] === "Z" ? undefined : Date.now() - (os.uptime() - Number(fields[19]) / TICKS_PER_SECOND) * 1000;
}

function holdsOpen(pid: number, file: string): boolean {
  const real = fs.realpathSync(file);
  const folder = `/proc/${pid}/fd`;
  return (
    pid !== process.pid &&
    fs.readdirSync(folder).some((fd) => orNothing(() => fs.readlinkSync(`${folder}/${fd}`)) === real)
  );
}

/** A process may vanish, or be hidden from this user, at any moment. */
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
