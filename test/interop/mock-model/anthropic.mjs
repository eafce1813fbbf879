import { SHELL_COMMAND } from "./script.mjs";
import { uniqueId } from "./unique-id.mjs";

/** The Messages API, as Claude uses it. */
export const anthropic = {
  path: /^\/v1\/messages$/,
  shell: { name: "Bash", input: { command: SHELL_COMMAND, description: "Create the file" } },

  parse: ({ headers, body }) => ({
    key: headers["x-api-key"],
    model: body.model,
    tools: body.tools ?? [],
    inputs: body.messages
      .filter(({ role }) => role === "user")
      .flatMap(({ content }) => (typeof content === "string" ? [{ text: content }] : content))
      .map(({ type, text }) => ({ text, isToolResult: type === "tool_result" })),
  }),

  stream({ text, tool, input }, { model }) {
    const usage = { input_tokens: 10, output_tokens: 5 };
    const message = { id: uniqueId("msg"), type: "message", role: "assistant", model, content: [], usage };
    const block = tool
      ? { type: "tool_use", id: uniqueId("call"), name: tool.name, input: {} }
      : { type: "text", text: "" };
    const delta = tool
      ? { type: "input_json_delta", partial_json: JSON.stringify(input) }
      : { type: "text_delta", text };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};
