import fs from "node:fs";
import { IDENTITY } from "../base/identity.ts";
import type { JsonObject } from "../json/value.ts";
import { type Entry, FORMAT_VERSION } from "../recording/entry.ts";
import { Recorder } from "../recording/recorder.ts";
import { createRecordingFile, describeWriteError, type RecordingFile } from "../recording/recording-file.ts";
import { thisWriter } from "../recording/writer-state.ts";
import { redactorFor } from "../targets/secrets.ts";
import type { Target } from "../targets/target.ts";
import type { RunOptions } from "./options.ts";

export interface RecordingPlan {
  /** wiredbg's own command. */
  command: string;
  target: Target;
  options: Pick<RunOptions, "out" | "file" | "redact" | "env">;
  note?(text: string): void;
  onEntries?(entries: Entry[]): void;
  /** Called once, with a sentence that names the file and the cause. */
  onWriteError(message: string): void;
}

/** A recording's file and its recorder, from the `start` entry to the `close` entry. */
export class Recording {
  readonly file: RecordingFile;
  readonly recorder: Recorder;
  private closed = false;

  /** Throws a UsageError if the file cannot be made. */
  constructor(private readonly plan: RecordingPlan) {
    const { command, target, options } = plan;
    this.file = createRecordingFile(options.out, `${target.id}-${command}`, options.file);
    if (this.file.movedTo) plan.note?.(`${this.file.path} existed, and is now ${this.file.movedTo}`);
    this.recorder = new Recorder({
      fd: this.file.fd,
      redactor: options.redact ? redactorFor([target], options.env) : undefined,
      onEntries: (entries) => plan.onEntries?.(entries),
      onWriteError: (error) => plan.onWriteError(describeWriteError(this.file.path, error)),
    });
  }

  /** Writes the first entry, with `fields` beside those that every recording has. */
  start(fields: JsonObject): void {
    const { command, target, options } = this.plan;
    const masked = options.redact ? target.masked : undefined;
    this.recorder.meta("start", {
      agent: target.id,
      command: masked?.command ?? target.command,
      url: masked?.url ?? target.remote?.url,
      ...fields,
      format: FORMAT_VERSION,
      wiredbg: { version: IDENTITY.version, command, ...thisWriter(), redact: options.redact },
    });
  }

  /** Writes the last entry, once. `ending` is what the main transport's end gave. */
  close(reason: string, ending: JsonObject = {}): void {
    if (this.closed) return;
    this.closed = true;
    const { exit_code = null, signal = null, ended_by = null, survivors = [] } = ending;
    this.recorder.meta("close", { exit_code, signal, reason, ended_by, survivors });
    this.recorder.finish();
    fs.closeSync(this.file.fd);
  }
}
