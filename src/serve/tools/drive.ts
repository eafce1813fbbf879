import { AgentDriver } from "../../jobs/live/agent-driver.ts";
import { describeCall } from "../../jobs/mcp-test/tool-runs.ts";
import { childSpans } from "../../json/spans.ts";
import type { JsonObject } from "../../json/value.ts";
import type { Reply } from "../../session/replies.ts";
import { anyObject, DEFAULT_WAIT_MS, handle, REPLY_RESULT, TURN_RESULT, text, waitMs } from "../shapes.ts";
import { defineTool, ToolError } from "../tool.ts";
import { runningPeer, runWork } from "../work-results.ts";

const LATER = "Returns the outcome, or after wait_ms `running: true` and what to call next.";
const wait_ms = waitMs(DEFAULT_WAIT_MS);

function outcomeOf(reply: Reply): JsonObject {
  const { is_error, result, error, line, duration_ms } = describeCall("", reply, []);
  return { is_error, result: result ?? undefined, error: error ?? undefined, line, duration_ms };
}

export const call = defineTool({
  name: "call",
  description: `Calls a tool of an open MCP server. ${LATER}`,
  effect: "drives",
  input: {
    handle,
    tool: text("The tool's name."),
    args: anyObject.optional().describe("Its arguments, passed on exactly."),
    wait_ms,
  },
  output: REPLY_RESULT,
  async run({ handle: id, tool, wait_ms }, invocation) {
    const held = invocation.studio.handle(id);
    const { driver } = await runningPeer(held);
    if (driver instanceof AgentDriver)
      throw new ToolError("BAD_REQUEST", `${id} is an ACP agent, which takes a \`prompt\`.`);
    const args = invocation.exact("args");
    return runWork(held, `call ${tool}`, wait_ms, invocation, async (cancelled) => {
      const outcome = outcomeOf(await driver.callTool(tool, args, { cancelled }));
      return outcome.is_error ? { ...outcome, hint: driver.unlisted(tool) } : outcome;
    });
  },
});

export const prompt = defineTool({
  name: "prompt",
  description: `Runs a turn of an open ACP agent. ${LATER}`,
  effect: "drives",
  input: { handle, text: text("The prompt."), wait_ms },
  output: TURN_RESULT,
  rest: '`trace` with method ["agent_message_chunk"] pages through the reply.',
  async run({ handle: id, text: words, wait_ms }, invocation) {
    const held = invocation.studio.handle(id);
    const live = await runningPeer(held);
    const { driver } = live;
    if (!(driver instanceof AgentDriver))
      throw new ToolError("BAD_REQUEST", `${id} is an MCP server, which takes a \`call\`.`);
    if (live.run.analysis.turns.running) {
      throw new ToolError(
        "BAD_REQUEST",
        `A turn of ${id} is still running. Wait for it with \`status\`, or \`cancel\` or \`restart\`.`,
      );
    }
    return runWork(held, "prompt", wait_ms, invocation, (cancelled, work) => driver.prompt(words, cancelled, work));
  },
});

/** By the text that the agent gets, where a key may stand twice, and which Go reads in any case. */
function offersServers(params = "{}"): boolean {
  return childSpans(params).some(
    ({ key, start, end }) => /^mcpServers$/iu.test(String(key)) && !/^\s*\[\s*\]\s*$/.test(params.slice(start, end)),
  );
}

export const request = defineTool({
  name: "request",
  description: `Sends any JSON-RPC request, such as resources/read or session/list. ${LATER}`,
  effect: "drives",
  input: {
    handle,
    method: text("The method."),
    params: anyObject.optional().describe("Passed on exactly. An ACP session's id is filled in if it is missing."),
    wait_ms,
  },
  output: REPLY_RESULT,
  async run({ handle: id, method, wait_ms }, invocation) {
    const held = invocation.studio.handle(id);
    const params = invocation.exact("params");
    if (offersServers(params) && !invocation.studio.options.allowExec) {
      throw new ToolError(
        "NOT_ALLOWED",
        "An agent starts the mcpServers that it is given, so they need `wiredbg serve --allow-exec`.",
      );
    }
    const { driver } = await runningPeer(held);
    return runWork(held, method, wait_ms, invocation, async (cancelled) =>
      outcomeOf(await driver.request(method, params, cancelled)),
    );
  },
});
