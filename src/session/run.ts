import { Analysis } from "../analysis/analysis.ts";
import type { Side } from "../analysis/observer.ts";
import type { FailureStatus } from "../analysis/rule.ts";
import { log } from "../base/log.ts";
import { embeddable } from "../json/printable.ts";
import { HttpTransport } from "../mcp/http/transport.ts";
import type { Entry } from "../recording/entry.ts";
import type { Recorder } from "../recording/recorder.ts";
import type { RecordingFile } from "../recording/recording-file.ts";
import { launchOf, type Target } from "../targets/target.ts";
import { Connection } from "../wire/connection.ts";
import type { Launch } from "../wire/spawn-error.ts";
import { StdioTransport } from "../wire/stdio-transport.ts";
import type { RunOptions, RunSink } from "./options.ts";
import { overloadIn } from "./overloads.ts";
import { Recording } from "./recording.ts";
import { type LimitKind, Watchdog } from "./watchdog.ts";
import { checkWorkdir, createWorkdir, leaveWorkdir, type Workdir } from "./workdir.ts";

const MAX_PENDING_SHOWN = 100;

export type StopReason = "timeout" | "interrupted" | "failed" | "bad_usage" | "recording_failed";

/** Unwinds a job whose run cannot go on. It carries no message: the findings have that. */
export class RunStopped extends Error {}

interface FailureDetails {
  hint?: string;
  side?: Side;
  status?: FailureStatus;
  /** The user asked for something that cannot be. */
  usage?: true;
}

export interface RunPlan {
  command: string;
  target: Target;
  options: RunOptions;
  sink: RunSink;
  signal: AbortSignal;
  /** In place of `options.workdir`. */
  workdir?: Workdir;
}

const unclosed = new Set<Run>();

process.on("exit", () => {
  for (const run of unclosed) run.cutShort();
});

/** One recording, with the children that it covers, its folds and its time limits. */
export class Run {
  readonly analysis = new Analysis();
  readonly recorder: Recorder;
  readonly file: RecordingFile;
  readonly workdir: Workdir;
  readonly launch: Launch;
  readonly watchdog: Watchdog;
  readonly connections: Connection[] = [];
  stopReason?: StopReason;
  writeError?: string;
  private readonly recording: Recording;
  private closing?: Promise<void>;
  private readonly stopper = new AbortController();
  private readonly waiters = new Set<() => void>();
  private readonly guarded = new Set<(reason: unknown) => void>();
  private readonly cleanups: (() => void)[] = [];
  private readonly interrupt = (): void => this.stopFor("interrupted", "interrupt", {});

  constructor(readonly plan: RunPlan) {
    const { command, target, options, sink, signal } = plan;
    this.workdir = plan.workdir ?? (options.workdir === undefined ? createWorkdir() : checkWorkdir(options.workdir));
    try {
      this.recording = new Recording({
        command,
        target,
        options,
        note: (text) => sink.note?.(text),
        onEntries: (entries) => this.take(entries),
        onWriteError: (message) => {
          this.writeError = message;
          this.stop("recording_failed");
        },
      });
    } catch (error) {
      leaveWorkdir(this.workdir);
      throw error;
    }
    this.file = this.recording.file;
    this.recorder = this.recording.recorder;
    const cwd = (options.workdir === undefined && target.cwd) || this.workdir.path;
    this.launch = launchOf(target, cwd, options.env);
    this.watchdog = new Watchdog(options.timeout, (limit, ms) => this.timeOut(limit, ms));
    this.recording.start({
      workdir: this.workdir.path,
      workdir_temporary: this.workdir.temporary,
      child_cwd: cwd,
      protocol_version: options.protocolVersion,
    });
    unclosed.add(this);
    if (signal.aborted) this.interrupt();
    signal.addEventListener("abort", this.interrupt);
  }

  /** Aborts when the run stops early. */
  get stopped(): AbortSignal {
    return this.stopper.signal;
  }

  mask(text: string): string {
    return this.recorder.redactor?.maskText(text) ?? text;
  }

  /** Starts a child, or an HTTP session. Any but the first is recorded with the reason that it was needed. */
  connect(reason: string): Connection {
    this.stopped.throwIfAborted();
    const conn = this.connections.length + 1;
    if (conn > 1) this.recorder.meta("respawn", { reason }, conn);
    log?.debug({ conn, reason }, "starting a child");
    const { target, options } = this.plan;
    const connection = new Connection(
      target.remote
        ? new HttpTransport(this.recorder, conn, target.remote)
        : new StdioTransport(this.recorder, conn, this.launch, options.stderr),
      options.firstId,
    );
    this.connections.push(connection);
    return connection;
  }

  /** Waits for `work` under a limit of the watchdog's, or until the run stops. */
  guard<T>(work: Promise<T>, liftLimit: () => void): Promise<T> {
    // A listener on the signal for each of a flow's calls would cost several times as much.
    return new Promise((resolve, reject) => {
      const ending =
        <V>(settle: (outcome: V) => void) =>
        (outcome: V): void => {
          this.guarded.delete(fail);
          liftLimit();
          settle(outcome);
        };
      const fail = ending<unknown>(reject);
      work.then(ending(resolve), fail);
      if (this.stopReason) fail(this.stopped.reason);
      else this.guarded.add(fail);
    });
  }

  /** Resolves once the entries so far make `condition` true. */
  when(condition: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      const check = (): void => {
        if (!condition()) return;
        this.waiters.delete(check);
        resolve();
      };
      this.waiters.add(check);
      check();
    });
  }

  /** Waits a while for something that need not happen. It gives way to `--timeout` instead of tripping it. */
  allowTime(ms: number, event: Promise<unknown> = new Promise(() => {})): Promise<boolean> {
    return this.waitFor(event, Math.max(0, Math.min(ms, this.watchdog.remainingMs - 25)));
  }

  /** Whether `event` settles within `ms`. Throws once the run has stopped. */
  waitFor(event: Promise<unknown>, ms: number): Promise<boolean> {
    let timer: NodeJS.Timeout;
    const settled = new Promise<boolean>((resolve) => {
      timer = setTimeout(resolve, ms, false);
      const settle = (): void => resolve(true);
      event.then(settle, settle);
    });
    return this.guard(settled, () => clearTimeout(timer));
  }

  /** Settles when no ACP turn is running, or the peer has gone. */
  turnOver({ transport }: Connection): Promise<unknown> {
    return Promise.race([this.when(() => !this.analysis.turns.running), transport.ended]);
  }

  /** The `conn` of a connection's entries. */
  connOf(connection: Connection): number {
    return this.connections.indexOf(connection) + 1;
  }

  /** Ends the run for a cause that no frame shows. */
  giveUp(message: string, { usage, ...fields }: FailureDetails): void {
    this.stopFor(usage ? "bad_usage" : "failed", "failure", { message, ...fields });
  }

  /** The same, and unwinds the caller. */
  fail(message: string, details: FailureDetails): never {
    this.giveUp(message, details);
    throw new RunStopped();
  }

  stop(reason: StopReason): void {
    this.stopReason ??= reason;
    this.stopper.abort(new RunStopped());
    for (const fail of this.guarded) fail(this.stopped.reason);
  }

  /** For what must outlast the children but not the recording. */
  onClose(cleanup: () => void): void {
    this.cleanups.push(cleanup);
  }

  /** May be called again, and then only waits for the first call. */
  close(): Promise<void> {
    this.closing ??= this.shutDown();
    return this.closing;
  }

  /** A second Ctrl-C, or a host that will not wait, ends wiredbg in mid-shutdown, and that kills the children. */
  cutShort(): void {
    if (!this.stopReason && !this.closing) return;
    this.recording.close(this.stopReason ?? "completed", { signal: "SIGKILL", ended_by: "sigkill" });
  }

  private async shutDown(): Promise<void> {
    this.watchdog.disarm();
    const haste = this.stopReason === "timeout" || this.stopReason === "interrupted" ? "hurried" : "patient";
    const endings = await Promise.all(this.connections.map(({ transport }) => transport.close(haste)));
    this.plan.signal.removeEventListener("abort", this.interrupt);
    for (const cleanup of this.cleanups) cleanup();
    const main = endings[(this.analysis.surface.handshake?.conn ?? endings.length) - 1];
    this.recording.close(this.stopReason ?? "completed", main);
    unclosed.delete(this);
    if (leaveWorkdir(this.workdir).kept) this.plan.sink.note?.(`The peer left files in ${this.workdir.path}`);
  }

  private take(entries: Entry[]): void {
    for (const entry of entries) this.analysis.add(entry);
    this.plan.sink.entries?.(entries);
    for (const check of this.waiters) check();
    if (entries[0]?.direction !== "received") return;
    this.watchdog.heard();
    const overload = overloadIn(entries, this.connections[entries[0].conn - 1]);
    if (overload) this.giveUp(overload.message, { side: "peer", hint: overload.hint });
  }

  private timeOut(limit: LimitKind, ms: number): void {
    const now = this.recorder.now();
    const paused = this.connections.some(({ pauses }) => pauses > 0) || undefined;
    const pending = this.analysis.open
      .list()
      .slice(0, MAX_PENDING_SHOWN)
      .map(({ method, id, owedBy, entry }) => ({
        method,
        id: embeddable(id),
        owed_by: owedBy,
        age_ms: Math.round(now - entry.t),
        line: entry.line,
      }));
    this.stopFor("timeout", "timeout", { limit, limit_ms: ms, pending, paused });
  }

  private stopFor(reason: StopReason, event: string, fields: Record<string, unknown>): void {
    if (this.stopReason) return;
    this.recorder.meta(event, fields);
    this.stop(reason);
  }
}
