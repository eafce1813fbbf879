import { UsageError } from "../../base/errors.ts";
import { type Block, LineFramer } from "../../framer/line-framer.ts";
import { splitLines } from "../../framer/split-lines.ts";
import type { RunSink } from "../../session/options.ts";
import { redactorFor } from "../read-input.ts";
import type { Host } from "../record/host.ts";
import type { ExitStatus } from "../record/record.ts";
import { withDiscovery } from "./discovery.ts";
import { loadScript, type ScriptOptions } from "./load-script.ts";
import { Outbox } from "./outbox.ts";
import { Player } from "./player.ts";
import type { Script } from "./script.ts";

/** Stands in for the recorded peer until the client closes stdin, or until the recorded peer exited. */
export async function replay(file: string, options: ScriptOptions, sink: RunSink, host: Host): Promise<ExitStatus> {
  if (file === "-") throw new UsageError("The client talks on stdin, so the recording must be a file.");
  // What is served is the wire, which is never masked.
  const load = (recording: string, conn?: number): Promise<Script> =>
    loadScript(recording, { redact: false, plays: "peer", conn, realtime: options.realtime }, sink);
  const script = await withDiscovery(await load(file, options.conn), file, load, sink);
  if (script.scenes.every(({ cues, opening }) => cues.length + opening.beats.length === 0)) {
    throw new UsageError(`${file} holds no traffic.`);
  }
  const redactor = redactorFor(options);
  return new Promise((resolve) => {
    const exit = (status: ExitStatus): void => {
      outbox.stop();
      host.stdin.destroy();
      resolve(player.failed && !status.signal ? { ...status, exit_code: status.exit_code || 1 } : status);
    };
    const outbox = new Outbox(host, exit);
    const player = new Player(script, outbox, {
      realtime: options.realtime ?? false,
      mask: (text) => redactor?.maskArgument(text) ?? text,
      note: (text) => sink.note?.(text),
    });
    const framer = new LineFramer();
    const hear = (blocks: Block[]): void => {
      for (const { bytes, piece } of blocks) {
        if (piece === "first") player.hear("(a line past the size limit)");
        if (!piece) for (const { text } of splitLines(bytes)) player.hear(text);
      }
    };
    const atEof = (): void => {
      hear(framer.end());
      outbox.close(player.statusAtEof);
    };
    host.stdin.on("data", (chunk: Buffer) => {
      hear(framer.push(chunk));
      outbox.flush();
    });
    host.stdout.on("drain", () => outbox.flush());
    host.stdin.once("end", atEof).once("error", atEof).resume();
    host.stdout.once("error", () => exit(player.statusAtEof));
    outbox.flush();
  });
}
