import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";

export interface Contender {
  name: string;
  /** Undefined for a peer tool whose path is not in the environment. */
  command: string[] | undefined;
}

export interface Scenario extends Setup {
  name: string;
  contenders: Contender[];
  runs?: number;
  /** Makes a large input once, and returns what removes it. */
  prepare?(): Promise<() => void>;
}

interface Setup {
  /** Files to put in the folder that each run starts in. */
  files?: Record<string, string>;
  /** For its stdin. */
  input?: string;
  /** Exit code 1, with which a command says that it found a fault, is as good as 0. */
  mayFail?: boolean;
  /** The command times itself, such as one round trip of many, and prints the milliseconds and perhaps the peak MB. */
  selfTimed?: boolean;
}

export interface Sample {
  ms: number;
  /** Of the tool's own process. Zero where there is no /proc. */
  peakMb: number;
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

function peakMbOf(pid: number | undefined): number {
  try {
    return Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1000;
  } catch {
    return 0;
  }
}

/** Times one whole process in a scratch folder, with its stdout discarded. */
export async function measure([program = "", ...args]: string[], setup: Setup): Promise<Sample> {
  const { files = {}, input, mayFail, selfTimed } = setup;
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "wiredbg-bench-"));
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(path.join(cwd, name), content);
  const stderr = fs.openSync(path.join(cwd, "stderr"), "w");
  const started = performance.now();
  const child = spawn(program, args, {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd },
    stdio: [input ? "pipe" : "ignore", selfTimed ? "pipe" : "ignore", stderr],
  });
  child.stdin?.on("error", () => {}).end(input);
  const printed = child.stdout && text(child.stdout);
  let peakMb = 0;
  const sampler = setInterval(() => {
    peakMb = Math.max(peakMb, peakMbOf(child.pid));
  }, 20);
  const [code] = await once(child, "exit");
  const ms = performance.now() - started;
  clearInterval(sampler);
  fs.closeSync(stderr);
  if (code !== 0 && !(mayFail && code === 1))
    throw new Error(`${program} ${args.join(" ")} exited with ${code}; see ${cwd}`);
  fs.rmSync(cwd, { recursive: true });
  const [ownMs = ms, ownMb = peakMb] = printed ? (await printed).trim().split(" ").map(Number) : [];
  return { ms: ownMs, peakMb: ownMb };
}
