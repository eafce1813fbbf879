import { setImmediate as nextTurn } from "node:timers/promises";
import type { PeerSchemas } from "../../analysis/schema/peer-schema.ts";
import { unlessAborted } from "../../base/race.ts";
import { clip } from "../../base/wording.ts";
import type { Failure } from "../../flows/judge.ts";
import { asObject, type JsonObject } from "../../json/value.ts";
import { callFailed, type Tool, textOfAnswer } from "../../mcp/tools.ts";
import type { McpSession } from "../../session/mcp-session.ts";
import type { Reply } from "../../session/replies.ts";
import { ERROR_CODES, errorOf } from "../../wire/message.ts";
import { generatedArguments, invalidArguments } from "./made-up-arguments.ts";
import { type CallListener, describeCall, RUN_ENDED } from "./tool-runs.ts";

export interface PlannedCall {
  args: JsonObject;
  /** The arguments are invalid on purpose. */
  deliberate: boolean;
}

/** A call with arguments made from the tool's schema, and one with invalid ones; or else why there can be none. */
export function plannedCalls(tool: Tool, schemas: PeerSchemas): PlannedCall[] | string {
  if (asObject(tool.execution).taskSupport === "required") return "it runs only as a task";
  const valid = generatedArguments(tool.inputSchema, schemas);
  if (typeof valid === "string") return valid;
  const invalid = invalidArguments(tool.inputSchema, valid, schemas);
  return [{ args: valid, deliberate: false }, ...(invalid ? [{ args: invalid, deliberate: true }] : [])];
}

export async function callEachTool(
  session: McpSession,
  tools: Tool[],
  isAllowed: (tool: Tool) => boolean,
  listener: CallListener,
): Promise<void> {
  const { run } = session;
  const skip = ({ name }: Tool, reason: string): void => listener.skipped({ name: run.mask(name), reason });
  const waiting = tools.toReversed();
  try {
    for (let tool = waiting.pop(); tool; tool = waiting.pop()) {
      const plan = isAllowed(tool)
        ? plannedCalls(tool, run.analysis.schemas)
        : "not marked read-only, nor matched by --allow";
      if (typeof plan === "string") {
        skip(tool, plan);
        // Planning takes time too, and a row of skipped tools must not hold off --timeout or Ctrl-C.
        await unlessAborted(nextTurn(), run.stopped);
      } else for (const call of plan) await make(session, tool, call, listener);
    }
  } finally {
    for (const tool of waiting.reverse()) skip(tool, RUN_ENDED);
  }
}

async function make(session: McpSession, tool: Tool, call: PlannedCall, listener: CallListener): Promise<void> {
  const name = session.run.mask(tool.name);
  const input = call.deliberate ? "invalid" : "generated";
  const reply = await session.callTool(tool.name, JSON.stringify(call.args), call).catch((error) => {
    listener.ran({ ...describeCall(name, undefined, []), input }, undefined);
    throw error;
  });
  const { failure, note } = judge(reply, call);
  listener.ran({ ...describeCall(name, reply, failure ? [failure] : []), input, note }, reply);
}

function judge({ wire, shown }: Reply, { args, deliberate }: PlannedCall): { failure?: Failure; note?: string } {
  const failing = (what: string): { failure: Failure } => ({
    failure: { message: `${what}: ${clip(textOfAnswer(shown), 400)}` },
  });
  if (!callFailed(wire)) return deliberate ? failing("It accepted arguments that break its schema") : {};
  const error = errorOf(wire);
  if (error && error.code !== ERROR_CODES.invalidParams) {
    return failing(deliberate ? "Invalid arguments should give isError or -32602" : "The call failed");
  }
  if (deliberate) return {};
  // No such file, no such id: a made-up value may well be refused.
  return Object.keys(args).length > 0 ? { note: "it refused the made-up arguments" } : failing("The call failed");
}
