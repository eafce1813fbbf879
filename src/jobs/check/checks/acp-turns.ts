import { promptCall, reopenCall } from "../../../acp/calls.ts";
import { readAgent } from "../../../acp/initialize.ts";
import { HISTORY_KINDS, updateIn } from "../../../acp/updates.ts";
import { acpPage } from "../../../analysis/rules/spec-pages.ts";
import { counted, formatDuration, quote } from "../../../base/wording.ts";
import { awaitWork } from "../../../session/request.ts";
import type { Answer } from "../channel.ts";
import type { Examiner, Session } from "../examiner.ts";
import { type Check, Decided, fail, pass, skip } from "../verdict.ts";
import { openingOfSession, refuseWithoutLogin, sessionOf } from "./acp-sessions.ts";

const MIN_CANCELLABLE_MS = 200;
const LATEST_CANCEL_MS = 500;
const STOP_WITHIN_MS = 10_000;
// Some agents answer a load first and replay afterwards.
const LATE_REPLAY_MS = 250;

interface Ending extends Answer {
  stopReason?: string;
  ms: number;
}

function promptOf({ options }: Examiner, index: 0 | -1): string {
  const text = options.prompts.at(index);
  if (text === undefined) throw new Decided(skip("Needs --prompt, since it spends tokens."));
  return text;
}

/** Starts a turn. `over` settles at its end, in either version, and `ending` then says what that was. */
function startTurn({ run }: Examiner, session: Session, text: string) {
  const { channel, id } = session;
  const started = run.recorder.now();
  const pending = channel.send(promptCall(id, text));
  const turn = run.analysis.turns.current;
  session.turns++;
  const over = Promise.race([run.when(() => !!turn?.ended), channel.peer.connection.transport.ended]);
  const ending = async (): Promise<Ending> => {
    const ms = run.recorder.now() - started;
    if (!turn?.ended) throw channel.death(turn?.prompt.entry.line);
    const answer = await channel.answerTo(pending);
    const lines = [...answer.lines, ...(turn.endedAt ? [turn.endedAt.line] : [])];
    return { ...answer, lines, stopReason: turn.stopReason, ms };
  };
  return { over, ending };
}

function describeEnding({ error, said, stopReason }: Ending): string {
  return error ? said : `it stopped with ${stopReason === undefined ? "no reason" : quote(stopReason, 40)}.`;
}

const turn: Check = {
  id: "turn",
  spec: [acpPage("prompt-turn")],
  hint: "End every turn with a stop reason. If the error is the model's, the agent's stderr may say more.",
  eras: ["acp"],
  rules: ["acp-error-as-end-turn", "turn-error", "acp-prompt-never-settles"],
  async run(examiner) {
    const text = promptOf(examiner, 0);
    const session = await sessionOf(examiner);
    const started = startTurn(examiner, session, text);
    await awaitWork(examiner.run, session.channel.peer.connection, started.over);
    const ending = await started.ending();
    refuseWithoutLogin(examiner, ending);
    if (ending.error) return fail(ending.said, ending);
    examiner.workMs = ending.ms;
    return pass(`After ${formatDuration(ending.ms)} ${describeEnding(ending)}`, ending);
  },
};

const cancelTurn: Check = {
  id: "cancel-turn",
  spec: [acpPage("prompt-turn")],
  hint: "On session/cancel, stop the work, catch the abort, and end the turn with the stop reason `cancelled`.",
  eras: ["acp"],
  rules: ["acp-cancel-wrong"],
  async run(examiner) {
    const { run, ledger, options, workMs } = examiner;
    const text = promptOf(examiner, -1);
    const expectedMs = options.prompts.length > 1 ? Number.POSITIVE_INFINITY : workMs;
    if (expectedMs === undefined) return skip("Needs a turn that works.");
    const tooQuick = skip("The turn is over too soon to cancel. A second --prompt can ask for longer work.");
    if (expectedMs < MIN_CANCELLABLE_MS) return tooQuick;
    const session = await sessionOf(examiner);
    const { channel } = session;
    const started = startTurn(examiner, session, text);
    // By the clock: at an update the turn's own end is likely to be near, and would cross the cancel.
    if (await run.waitFor(started.over, Math.min(expectedMs / 4, LATEST_CANCEL_MS))) return tooQuick;
    channel.notify("session/cancel", { sessionId: session.id });
    const [cancel, cancelledAt] = [{ lines: [ledger.lastSent] }, run.recorder.now()];
    if (!(await run.waitFor(started.over, STOP_WITHIN_MS))) {
      channel.wedged = true;
      return fail(`The turn was still running ${formatDuration(STOP_WITHIN_MS)} after the cancel.`, cancel);
    }
    const took = formatDuration(run.recorder.now() - cancelledAt);
    const ending = await started.ending();
    return (ending.stopReason === "cancelled" ? pass : fail)(
      `${took} after the cancel, ${describeEnding(ending)}`,
      cancel,
      ending,
    );
  },
};

const load: Check = {
  id: "session-load",
  spec: [acpPage("session-setup")],
  hint: "Replay the whole conversation as session/update notifications, and answer only then.",
  eras: ["acp"],
  rules: ["acp-load-broken"],
  async run(examiner) {
    const { run, dialect, channel } = examiner;
    const version = Number(dialect.version);
    const agent = readAgent(channel.peer.greeting, version);
    if (!(version === 1 ? agent.canLoad : agent.canResume)) return skip("Not advertised.");
    promptOf(examiner, 0);
    const { session, workMs } = examiner;
    if (!session?.turns || workMs === undefined) return skip("Needs a turn that works.");
    const replayed: number[] = [];
    run.analysis.attach({
      notification: (message, { line }) =>
        HISTORY_KINDS.has(updateIn(message, session.id)?.sessionUpdate) && replayed.push(line),
    });
    const answer = await channel.ask(reopenCall(openingOfSession(examiner), session.id, agent, version), "work");
    if (answer.error) return fail(`For the session of the turn just run, ${answer.said}`, answer);
    await run.waitFor(channel.peer.connection.transport.ended, LATE_REPLAY_MS);
    const late = replayed.filter((line) => line > Math.max(...answer.lines));
    if (late.length > 0)
      return fail(`${counted(late.length, "update")} of the history came after the answer.`, answer, {
        lines: late.slice(0, 1),
      });
    if (replayed.length === 0) return fail("The answer came with no replay of the turn just run.", answer);
    return pass(`${counted(replayed.length, "update")} came before the answer.`, answer);
  },
};

export const ACP_TURN_CHECKS: Check[] = [turn, load, cancelTurn];
