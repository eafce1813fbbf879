import { compareSnapshots, type RunDifferences } from "../../../analysis/diff/comparison.ts";
import { UsageError } from "../../../base/errors.ts";
import { clip } from "../../../base/wording.ts";
import { asString } from "../../../json/value.ts";
import type { Entry } from "../../../recording/entry.ts";
import { holdsMask } from "../../../recording/redaction/secret.ts";
import type { RunOptions, RunSink } from "../../../session/options.ts";
import type { Target } from "../../../targets/target.ts";
import { redactorFor } from "../../read-input.ts";
import { talk } from "../../talk.ts";
import { describeRun, type TalkResult } from "../../talk-result.ts";
import { tooLarge } from "../line-store.ts";
import { loadScript, noteOtherWork, refuseIfTooMany, type ScriptOptions } from "../load-script.ts";
import { type Cue, callIn, dialectOf, opensConnection, sourceOf } from "../script.ts";
import { RecordedClient } from "./client.ts";
import { EntryLog } from "./entry-log.ts";
import { Guard, type GuardOptions } from "./guard.ts";
import { LiveHandles } from "./live-handles.ts";
import { recordedAnswers } from "./recorded-answers.ts";
import { Secrets } from "./secrets.ts";
import { liveSide, recordedSide, snapshotOf } from "./sides.ts";

// wiredbg's own requests go beside the recorded ones, which keep their ids.
const FIRST_OWN_ID = 1_000_000_001;

export interface AgainstOptions extends RunOptions, GuardOptions, Pick<ScriptOptions, "conn" | "realtime"> {
  ignore?: string[];
}

/** The differences are absent if the run was refused or interrupted. */
export type AgainstResult = TalkResult & { recording: string } & Partial<RunDifferences>;

/** Plays the recorded client to a live peer, and says what changed. */
export async function replayAgainst(
  file: string,
  target: Target,
  options: AgainstOptions,
  sink: RunSink,
  signal: AbortSignal,
): Promise<AgainstResult> {
  const [recorded, live] = [new EntryLog(), new EntryLog()];
  const redactor = redactorFor(options);
  const script = await loadScript(file, { ...options, redactor, signal, plays: "client" }, sink, (entry) =>
    recorded.add(entry),
  );
  if (recorded.isFull) throw tooLarge(file);
  noteOtherWork(script, sink);
  const { main } = script;
  const handshake = main.cues.find(dialectOf);
  // A peer that now accepts an earlier guess would refuse the handshake that followed it.
  const isGuess = (cue: Cue): boolean => cue.line < (handshake?.line ?? 0) && opensConnection(cue);
  const cues = main.cues.filter((cue) => !isGuess(cue));
  refuseIfTooMany(file, cues);
  if (!cues.some(({ id }) => id !== undefined)) throw new UsageError(`${file} holds no request to repeat.`);
  const handles = new LiveHandles(cues);
  const guard = new Guard(cues, handles, options);
  const withheld = [...new Set(cues.flatMap((cue) => guard.withheld(cue)))].join(", ");
  if (withheld) sink.note?.(`Not passed to the agent, unless --allow names them: ${clip(withheld, 200)}.`);
  const secrets = new Secrets(
    cues
      .filter((cue) => holdsMask(sourceOf(cue)))
      .map((cue) => [cue.line, guard.strip(cue, handles.withoutHandles(cue))]),
    { ...process.env, ...target.env, ...options.env },
  );
  if (secrets.needed.size > 0) sink.note?.(`Filling masks from: ${[...secrets.needed.keys()].join(", ")}`);
  const entries = (written: Entry[]): void => {
    for (const entry of written) live.add(entry);
    sink.entries?.(written);
  };
  const only = handshake && dialectOf(handshake)?.protocol;
  const plan = { command: "replay", target, options: { ...options, firstId: FIRST_OWN_ID }, signal, only };
  let client: RecordedClient | undefined;
  const run = await talk({ ...plan, sink: { ...sink, entries } }, (run) => {
    void run.when(() => live.isFull).then(() => run.giveUp(tooLarge("The live run").message, { side: "peer" }));
    for (const [name, value] of secrets.needed) run.recorder.redactor?.keepSecret(name, value);
    guard.checkMethods(run);
    const connection = run.connect("the recorded client connects");
    connection.onRequest = recordedAnswers(run, only, main.questions, secrets, foldersIn(cues, run.workdir.path));
    client = new RecordedClient(run, connection, { cues, handles, secrets, guard, realtime: options.realtime });
    return client.play();
  });
  const result = { ...describeRun(run), recording: file };
  const isComparable = !live.isFull && [undefined, "failed", "timeout"].includes(run.stopReason);
  if (!client || !isComparable) return result;
  const mask = (text: string): string => run.mask(redactor?.maskText(text) ?? text);
  const leftOut = main.cues.filter((cue) => isGuess(cue) || client?.skips(cue));
  const before = snapshotOf(recordedSide(recorded, main.conn, leftOut), mask);
  const differences = compareSnapshots(before, snapshotOf(liveSide(live, client.sent, handles), mask), options.ignore);
  return { ...result, ...differences, ok: result.ok && differences.same };
}

/** Where the folders of the recorded sessions are now. */
function foldersIn(cues: Cue[], workdir: string): Map<string, string> {
  return new Map(
    cues.flatMap(({ message }) => asString(callIn(message).params.cwd) || []).map((cwd) => [cwd, workdir]),
  );
}
