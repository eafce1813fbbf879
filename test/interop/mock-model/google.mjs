import { SHELL_COMMAND } from "./script.mjs";

const PATH = /^\/v1beta\/models\/(.+):streamGenerateContent$/;

/** The Gemini API. */
export const google = {
  path: PATH,
  shell: { name: "run_shell_command", input: { command: SHELL_COMMAND } },

  parse: ({ path, headers, body }) => ({
    key: headers["x-goog-api-key"],
    model: PATH.exec(path)[1],
    tools: (body.tools ?? []).flatMap((group) => group.functionDeclarations ?? []),
    inputs: body.contents
      .filter(({ role }) => role === "user")
      .flatMap(({ parts }) => parts)
      .map(({ text, functionResponse }) => ({ text, isToolResult: functionResponse !== undefined })),
  }),

  stream({ text, tool, input }) {
    const part = tool ? { functionCall: { name: tool.name, args: input } } : { text };
    const usageMetadata = { promptTokenCount: 10, candidatesTokenCount: 5, totalTokenCount: 15 };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }], usageMetadata }];
  },
};
