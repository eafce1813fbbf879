import { SHELL_COMMAND } from "./script.mjs";
import { uniqueId } from "./unique-id.mjs";

/** The Responses API, as Codex uses it. */
export const openai = {
  path: /^\/v1\/responses$/,
  shell: {
    name: "exec_command",
    // Only a command that wants out of the sandbox makes Codex ask.
    input: { cmd: SHELL_COMMAND, sandbox_permissions: "require_escalated", justification: "Create the file" },
  },

  parse: ({ headers, body }) => ({
    key: headers.authorization?.replace("Bearer ", ""),
    model: body.model,
    tools: (body.tools ?? []).flatMap(unpackNamespace).filter(({ name }) => name),
    inputs: body.input.flatMap((item) => {
      if (item.type === "function_call_output") return [{ isToolResult: true }];
      return item.role === "user" ? item.content : [];
    }),
  }),

  stream(reply) {
    const id = uniqueId("resp");
    const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
    return [
      { type: "response.created", response: { id } },
      ...(reply.tool ? callEvents(reply) : textEvents(reply)),
      { type: "response.completed", response: { id, usage } },
    ];
  },
};

// Each MCP server's tools come in a namespace, which a call has to name.
const unpackNamespace = (tool) => tool.tools?.map(({ name }) => ({ name, namespace: tool.name })) ?? [tool];

function callEvents({ tool: { name, namespace }, input }) {
  const item = { type: "function_call", call_id: uniqueId("call"), name, namespace, arguments: JSON.stringify(input) };
  return [{ type: "response.output_item.done", item }];
}

function textEvents({ text }) {
  const item = { type: "message", id: uniqueId("msg"), role: "assistant", content: [] };
  return [
    { type: "response.output_item.added", item },
    { type: "response.output_text.delta", item_id: item.id, delta: text },
    { type: "response.output_item.done", item: { ...item, content: [{ type: "output_text", text }] } },
  ];
}
