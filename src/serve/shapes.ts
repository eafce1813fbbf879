// Arguments and results that several tools share.
import * as z from "zod";

export const DEFAULT_WAIT_MS = 20_000;

export const text = (description: string) => z.string().min(1).describe(description);
export const anyObject = z.record(z.string(), z.unknown());
export const objects = z.array(anyObject);

export const handle = text("From `open`.");
export const work = z.int().optional().describe("The `work` number of a call, prompt or request.");
export const waitMs = (otherwise: number) =>
  z
    .int()
    .min(0)
    .max(600_000)
    .default(otherwise)
    .describe("How long to wait for the outcome. Over 55000, many hosts give up.");

export const SOURCE = {
  handle: handle.optional(),
  recording: text("In place of a handle: a recording's path or file name, as `handles` lists it.").optional(),
};

export const WORK_RESULT = {
  handle: z.string(),
  work: z.int(),
  running: z.boolean().describe("True if there is no outcome yet."),
  next: z.string().describe("While it runs: what to call next."),
  questions: objects.describe("Permission requests and elicitations that wait for `answer`."),
  cancelled: z.boolean(),
  line: z.int().describe("Its line in the recording."),
};

export const REPLY_RESULT = {
  ...WORK_RESULT,
  is_error: z.boolean().describe("The peer answered with an error, or with a result that has isError."),
  result: z.unknown().describe("The peer's own result."),
  error: z.unknown().describe("The peer's own JSON-RPC error."),
  duration_ms: z.number(),
};

export const TURN_RESULT = {
  ...WORK_RESULT,
  text: z.string(),
  stop_reason: z.string().nullable(),
  tool_calls: objects,
};

export const SURFACE_RESULT = {
  handle: z.string(),
  jsonl: z.string().nullable().describe("The recording's path."),
  protocol: z.enum(["acp", "mcp"]),
  tools: z.array(z.string()),
  tool_details: objects.describe("Each tool as the server lists it."),
  session_id: z.string().nullable(),
  models: z.array(z.string()),
  modes: z.array(z.string()),
  findings: objects,
};
