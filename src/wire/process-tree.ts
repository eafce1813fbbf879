import { spawnSync } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { openProcessTable, type ProcessInfo } from "./process-table.ts";

const WATCH_MS = 1000;
const POLL_MS = 10;
const MARKER = "WIREDBG_TREE_";

export interface Survivor {
  pid: number;
  command: string[];
}

const unreleased = new Set<ProcessTree>();

// The last resort, for a crash or a second Ctrl-C.
process.on("exit", () => {
  for (const tree of unreleased) tree.signal("SIGKILL");
});

/** Whether this process is itself in a tree with that tag. */
export function descendsFrom(tag: string): boolean {
  return Object.keys(process.env).some((name) => name.startsWith(MARKER) && name.endsWith(`_${tag}`));
}

/**
 * A child and all that descends from it. A descendant may leave the child's group and lose its parent, so
 * it is also known by a variable that it inherits, and by the child's pipes if it holds them.
 */
export class ProcessTree {
  /** Goes into the child's environment. Each name is unique, so nested runs keep each other's. */
  readonly marker: string;
  private readonly table = openProcessTable();
  private root?: number;
  private pipes: string[] = [];
  private members: ProcessInfo[] = [];
  private groups = new Set<number>();
  private watcher?: NodeJS.Timeout;

  constructor(tag = "") {
    this.marker = `${MARKER}${process.pid}_${Math.random().toString(36).slice(2).toUpperCase()}_${tag}`;
  }

  /** Starts to follow `root`, which leads a session of its own. */
  adopt(root: number): void {
    this.root = root;
    this.groups.add(root);
    this.pipes = this.table?.pipes(root) ?? [];
    this.watcher = setInterval(() => this.scan(), WATCH_MS).unref();
    unreleased.add(this);
  }

  release(): void {
    clearInterval(this.watcher);
    unreleased.delete(this);
  }

  /** The members that are alive now. */
  scan(): ProcessInfo[] {
    const members: ProcessInfo[] = [];
    let others = this.table?.newcomers() ?? [];
    // A pid can be lower than its parent's, so one pass may not reach everyone.
    for (let before = -1; before < members.length;) {
      before = members.length;
      others = others.filter((candidate) => {
        if (!this.belongs(candidate, members)) return true;
        members.push(candidate);
        this.groups.add(candidate.group);
        return false;
      });
    }
    this.members = members;
    // The number of an empty group can be given to a stranger.
    this.groups = new Set(members.map(({ group }) => group));
    return members;
  }

  /** Live members other than the child itself. */
  descendants(): Survivor[] {
    return this.scan()
      .filter(({ pid }) => pid !== this.root)
      .map(({ pid }) => ({ pid, command: this.table?.command(pid) ?? [] }));
  }

  signal(signal: "SIGTERM" | "SIGKILL"): void {
    if (this.root === undefined) return;
    if (!this.table) spawnSync("taskkill", ["/pid", String(this.root), "/T", ...(signal === "SIGKILL" ? ["/F"] : [])]);
    for (const { pid } of this.scan()) {
      try {
        process.kill(pid, signal);
      } catch {
        // It has just exited, or runs as another user.
      }
    }
  }

  async emptiesWithin(ms: number): Promise<boolean> {
    const deadline = performance.now() + ms;
    while (this.scan().length > 0) {
      if (performance.now() >= deadline) return false;
      await delay(POLL_MS);
    }
    return true;
  }

  private belongs({ pid, parent, group, started }: ProcessInfo, found: ProcessInfo[]): boolean {
    return (
      this.groups.has(group) ||
      found.some((member) => member.pid === parent) ||
      this.members.some((member) => member.pid === pid && member.started === started) ||
      this.table?.environment(pid).includes(this.marker) === true ||
      this.table?.pipes(pid).some((pipe) => this.pipes.includes(pipe)) === true
    );
  }
}
