import fs from "node:fs";
import path from "node:path";
import pLimit from "p-limit";
import { settlesWithin } from "../base/race.ts";
import { type LiveOptions, LivePeer } from "../jobs/live/live-peer.ts";
import { recordingFolders, stateFolder } from "../recording/folders.ts";
import { Redactor } from "../recording/redaction/redactor.ts";
import type { RunSink } from "../session/options.ts";
import { resolveTarget, type TargetChoice } from "../targets/resolve.ts";
import { ToolError } from "./tool.ts";

// A host waits about four seconds before it kills its server.
const LEAVING_MS = 3000;
const READS_AT_ONCE = 8;

export interface ServeOptions {
  out?: string;
  config?: string;
  redact: boolean;
  allowExec?: boolean;
  readOnly?: boolean;
  maxHandles: number;
}

/** How a handle was opened, which is how it restarts. */
export interface Opening {
  choice: TargetChoice;
  options: Omit<LiveOptions, "out" | "redact">;
}

export interface Handle {
  id: string;
  opening: Opening;
  /** After a restart that failed, the peer that ran before it. */
  live: LivePeer;
  /** The newest recording, also of a restart that failed. */
  jsonl: string;
  busy?: true;
}

/** The state of one `serve`: its handles, and the folders that it may read. */
export class Studio {
  readonly handles = new Map<string, Handle>();
  readonly out: string;
  readonly folders: string[];
  /** Each read of a recording holds a file and its folds, so further ones wait their turn. */
  readonly reads = pLimit(READS_AT_ONCE);
  /** The client's tool calls that have no result yet. */
  callsUnderWay = 0;
  private readonly redactor?: Redactor;
  /** Every peer that has not ended, also one that is starting or that has lost its handle. */
  private readonly lives = new Set<Promise<unknown>>();
  private readonly over = new AbortController();
  private starting = 0;
  private count = 0;

  constructor(readonly options: ServeOptions) {
    this.out = path.resolve(options.out ?? stateFolder());
    this.folders = recordingFolders(options.out).map((folder) => path.resolve(folder));
    this.redactor = options.redact ? new Redactor(process.env) : undefined;
  }

  /** Says whether every peer has ended in the time that a host allows. */
  close(): Promise<boolean> {
    this.over.abort();
    for (const { live } of this.handles.values()) void live.close("hurried");
    return settlesWithin(Promise.all(this.lives), LEAVING_MS);
  }

  mask(text: string): string {
    return this.redactor?.maskArgument(text) ?? text;
  }

  read<Options, Result>(
    job: (options: Options & { redact: boolean }, sink: RunSink, signal: AbortSignal) => Promise<Result>,
    options: Options,
    signal: AbortSignal,
  ): Promise<Result> {
    return this.reads(job, { ...options, redact: this.options.redact }, {}, signal);
  }

  handle(id: string): Handle {
    const handle = this.handles.get(id);
    if (handle) return handle;
    const open = [...this.handles.keys()].join(", ") || "none";
    throw new ToolError("UNKNOWN_HANDLE", `There is no handle "${id}". Open are: ${open}.`);
  }

  async open(opening: Opening, abandoned: AbortSignal): Promise<Handle> {
    const { maxHandles } = this.options;
    if (this.handles.size + this.starting >= maxHandles) {
      throw new ToolError("NOT_ALLOWED", `${maxHandles} handles are open, which is the limit. Close one first.`);
    }
    this.starting++;
    const live = await this.start(opening, abandoned).finally(() => this.starting--);
    const handle = { id: `h${++this.count}`, opening, live, jsonl: live.run.file.path };
    this.handles.set(handle.id, handle);
    return handle;
  }

  /** The target is looked up afresh, since its entry may have changed too. */
  async start({ choice, options }: Opening, abandoned: AbortSignal): Promise<LivePeer> {
    const { config, redact } = this.options;
    const target = await resolveTarget({ ...choice, config });
    const signal = AbortSignal.any([this.over.signal, abandoned]);
    if (signal.aborted) throw new ToolError("BAD_REQUEST", "The client has left.");
    const opened = LivePeer.open(target, { ...options, out: this.out, redact }, signal);
    const life: Promise<void> = opened
      .then(({ ended }) => ended)
      .catch(() => {})
      .then(() => void this.lives.delete(life));
    this.lives.add(life);
    return opened;
  }

  /** The file of a handle, or a recording that lies directly in one of the folders. */
  recordingOf({ handle, recording }: { handle?: string; recording?: string }): string {
    if ((handle === undefined) === (recording === undefined))
      throw new ToolError("BAD_REQUEST", "Give either a handle or a recording.");
    if (recording === undefined) return this.handle(handle ?? "").jsonl;
    const real = (file: string): string => (fs.existsSync(file) ? fs.realpathSync(file) : file);
    const places = path.basename(recording) === recording ? [this.out, ...this.folders] : ["."];
    const candidates = places.map((folder) => path.resolve(folder, recording));
    const file = real(candidates.find((candidate) => fs.existsSync(candidate)) ?? (candidates[0] as string));
    if (!this.folders.map(real).includes(real(path.dirname(file)))) {
      throw new ToolError("NOT_ALLOWED", `Only recordings in ${this.folders.join(" and ")} can be read.`);
    }
    if (!fs.existsSync(file) || !fs.statSync(file).isFile())
      throw new ToolError("BAD_REQUEST", `There is no recording ${file}. \`handles\` lists the newest.`);
    return file;
  }
}
