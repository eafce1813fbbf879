import { mcpPage } from "../../../analysis/rules/spec-pages.ts";
import { didYouMean } from "../../../base/nearest.ts";
import { formatDuration } from "../../../base/wording.ts";
import { pluck } from "../../../json/value.ts";
import { TOOLS_LIST } from "../../../mcp/lists.ts";
import { awaitWork } from "../../../session/request.ts";
import { errorOf } from "../../../wire/message.ts";
import type { Probe } from "../channel.ts";
import type { Examiner } from "../examiner.ts";
import { type Asked, latencyOf, linesOf } from "../ledger.ts";
import { type Check, Decided, fail, MCP, pass, skip, type Verdict, warn } from "../verdict.ts";

// Long enough for a subprocess of the tool's to have started reading.
const UNDER_WAY_MS = 300;
const DEAF_MS = 5000;
const MIN_CANCELLABLE_MS = 200;

/** The call that the user asked for. No check makes any other. */
function allowedCall({ run, ledger, options: { tool, toolArgs }, listings }: Examiner): Probe {
  if (tool === undefined) throw new Decided(skip("Needs --tool."));
  const listing = listings.get(TOOLS_LIST);
  const names = pluck(listing?.items, "name");
  if (listing && !names.includes(tool)) {
    run.fail(`The server lists no tool "${tool}".${didYouMean(tool, names)}`, { usage: true });
  }
  const _meta = { progressToken: `check-${ledger.asked.length}` };
  return { method: "tools/call", params: { name: tool, arguments: toolArgs ?? {}, _meta } };
}

const toolCall: Check = {
  id: "tool-call",
  spec: [mcpPage("server/tools")],
  hint: "Give a tool's subprocesses their own stdin, such as /dev/null. One that inherits the server's eats its requests.",
  rules: ["stdin-stolen", "output-schema-broken"],
  eras: MCP,
  async run(examiner) {
    const { run, channel } = examiner;
    const { connection } = channel.peer;
    const call = channel.send(allowedCall(examiner));
    const quick = await run.waitFor(call.over, UNDER_WAY_MS);
    const meanwhile = quick || !channel.echo ? undefined : channel.send(channel.echo);
    const deaf = meanwhile && !(await run.waitFor(Promise.race([call.over, meanwhile.over]), DEAF_MS));
    if (deaf && !run.plan.target.remote) {
      // A subprocess that reads the server's stdin ends at EOF. A server that is only busy then answers both.
      await connection.transport.close("patient");
      const evidence = linesOf(channel.recordOf(call) as Asked);
      const silence = `During the call, the server answered nothing for ${formatDuration(DEAF_MS)}`;
      throw new Decided(
        call.wire && !meanwhile.wire
          ? fail(
              `stdin-stolen: ${silence}. It finished once stdin was closed, and never saw the request between.`,
              evidence,
            )
          : warn(`${silence}, not even ${examiner.echo.method}: it blocks while a tool works.`, evidence),
      );
    }
    await awaitWork(run, connection, call.over);
    const answer = await channel.answerTo(call);
    if (meanwhile) await channel.answerTo(meanwhile);
    if (answer.error || answer.result.isError)
      return skip(`The tool reports an error. Check --tool-args: ${answer.said}`, answer);
    examiner.workMs = latencyOf(answer.asked);
    return pass(`The call took ${formatDuration(examiner.workMs)}, and no request was lost to it.`, answer);
  },
};

async function cancelCall(examiner: Examiner, id?: string): Promise<Verdict> {
  const { run, channel, workMs } = examiner;
  const probe = { ...allowedCall(examiner), id };
  if (workMs === undefined) return skip("Needs a tool call that works.");
  if (workMs < MIN_CANCELLABLE_MS) return skip(`The tool takes ${formatDuration(workMs)}, too little to cancel.`);
  const call = channel.send(probe);
  if (await run.waitFor(call.over, Math.min(workMs / 4, UNDER_WAY_MS)))
    return skip("This time the call ended too soon to cancel.");
  channel.cancel(call);
  const cancel = { lines: [examiner.ledger.lastSent] };
  // Only the time that the call would have taken shows that its answer is not coming.
  await run.waitFor(call.over, 1.25 * workMs + MIN_CANCELLABLE_MS);
  const evidence = linesOf(channel.recordOf(call) as Asked);
  if (call.wire && !errorOf(call.wire))
    return warn(`The call with id ${call.id} gave its result after the cancel.`, evidence, cancel);
  return pass(`The call with id ${call.id} gave no result after the cancel.`, evidence, cancel);
}

const cancelling = { spec: [mcpPage("basic/utilities/cancellation")], eras: MCP };

const cancelTool: Check = {
  ...cancelling,
  id: "cancel-call",
  hint: "Stop the work on notifications/cancelled, and send no response.",
  run: (examiner) => cancelCall(examiner),
};

const cancelIdZero: Check = {
  ...cancelling,
  id: "cancel-id-zero",
  hint: "Test requestId for presence, not for truth. Many clients give their first request the id 0.",
  async run(examiner) {
    allowedCall(examiner);
    if (!examiner.passed.has(cancelTool.id)) return skip(`Needs ${cancelTool.id} to pass.`);
    const verdict = await cancelCall(examiner, "0");
    // No id may be used twice on a connection, and a later check needs 0.
    await examiner.channel.peer.connection.transport.close("hurried");
    throw new Decided(verdict);
  },
};

export const TOOL_CHECKS: Check[] = [toolCall, cancelTool, cancelIdZero];
