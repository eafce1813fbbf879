import * as z from "zod";
import { UsageError } from "../base/errors.ts";
import { formatCount } from "../base/wording.ts";
import { PeerFailed } from "../jobs/live/live-peer.ts";
import { compactJson } from "../json/printable.ts";
import { sourceAt } from "../json/spans.ts";
import { RawJson } from "../json/stringify.ts";
import type { JsonObject } from "../json/value.ts";
import type { ServedTool } from "../mcp/server.ts";
import { holdsMask } from "../recording/redaction/secret.ts";
import { UnknownTarget } from "../targets/registry.ts";
import { shortened } from "./shorten.ts";
import type { Studio } from "./studio.ts";

const MAX_CALLS_UNDER_WAY = 10_000;

const ERROR_CODES = ["BAD_REQUEST", "UNKNOWN_HANDLE", "UNKNOWN_TARGET", "NOT_ALLOWED", "PEER_FAILED"] as const;

export class ToolError extends Error {
  constructor(
    readonly code: (typeof ERROR_CODES)[number],
    message: string,
  ) {
    super(message);
  }
}

export interface Invocation {
  studio: Studio;
  /** The client has given the request up. */
  signal: AbortSignal;
  /** An argument's JSON text as it was sent, for passing on to a peer. */
  exact(name: string): string | undefined;
  shorten(result: JsonObject): JsonObject;
}

/** What a tool does to the world, which decides its annotations. */
const EFFECTS = {
  reads: { readOnlyHint: true, openWorldHint: false },
  writes: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  /** It makes a peer act, and a peer may do anything. */
  drives: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
  stops: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
};

interface Definition<Input extends z.ZodRawShape> {
  name: string;
  description: string;
  effect: keyof typeof EFFECTS;
  input: Input;
  output: z.ZodRawShape;
  /** How to get what a result had to leave out. */
  rest?: string;
  run(args: z.infer<z.ZodObject<Input>>, invocation: Invocation): object | Promise<object>;
}

export interface StudioTool {
  readOnly: boolean;
  serve(studio: Studio): ServedTool;
}

// Clients check an error's structuredContent against the schema too, so no key can be required.
const IN_EVERY_RESULT = {
  code: z.enum(ERROR_CODES).describe("On an error."),
  message: z.string().describe("On an error: its cause."),
  omitted: z.string().describe("What was left out to keep the result short, and how to get it."),
};

export function defineTool<Input extends z.ZodRawShape>(definition: Definition<Input>): StudioTool {
  const { name, description, effect, rest = "`trace` with a `line` gives any frame whole." } = definition;
  const input = z.strictObject(definition.input);
  const listing = {
    name,
    description,
    inputSchema: jsonSchema(input),
    outputSchema: jsonSchema(z.looseObject({ ...definition.output, ...IN_EVERY_RESULT }).partial()),
    annotations: EFFECTS[effect],
  };
  const shorten = (result: JsonObject): JsonObject => shortened(result, rest);
  const serve = (studio: Studio): ServedTool => ({
    listing,
    async call(args, request, signal = new AbortController().signal) {
      const exact = (key: string): string | undefined => unmasked(sourceAt(request.source, "params", "arguments", key));
      try {
        if (++studio.callsUnderWay > MAX_CALLS_UNDER_WAY) {
          throw new ToolError(
            "NOT_ALLOWED",
            `${formatCount(MAX_CALLS_UNDER_WAY)} calls are waiting, which is the limit.`,
          );
        }
        const parsed = input.safeParse(args);
        if (!parsed.success) throw new ToolError("BAD_REQUEST", z.prettifyError(parsed.error));
        return resultOf(await definition.run(parsed.data, { studio, signal, exact, shorten }), rest);
      } catch (error) {
        return { ...resultOf(describeError(error, studio), rest), isError: true };
      } finally {
        studio.callsUnderWay--;
      }
    },
  });
  return { readOnly: effect === "reads", serve };
}

/** Some hosts refuse a schema that names its dialect, and the limits of a safe integer are only noise. */
function jsonSchema(schema: z.ZodObject): JsonObject {
  const text = JSON.stringify(z.toJSONSchema(schema, { io: "input" }), (key, value) =>
    key === "$schema" || key === "propertyNames" || Math.abs(value) === Number.MAX_SAFE_INTEGER ? undefined : value,
  );
  return JSON.parse(text);
}

function unmasked(source: string | undefined): string | undefined {
  if (source === undefined || !holdsMask(source)) return source;
  throw new ToolError(
    "BAD_REQUEST",
    "A [redacted:…] mask stands for a secret that you were not shown. The peer would get only the mask.",
  );
}

function resultOf(result: object, rest: string): JsonObject {
  const text = compactJson(shortened(result, rest));
  return { content: [{ type: "text", text }], structuredContent: new RawJson(text) };
}

export function describeError(error: unknown, studio: Studio): JsonObject {
  if (error instanceof PeerFailed) {
    const { jsonl, status, findings, close_reason } = error.result;
    const code = close_reason === "bad_usage" ? "BAD_REQUEST" : "PEER_FAILED";
    return { code, message: error.message, status, jsonl, findings };
  }
  const message = studio.mask(
    error instanceof UsageError || error instanceof ToolError
      ? error.message
      : `internal error: ${(error as Error).stack}`,
  );
  return {
    code: error instanceof ToolError ? error.code : error instanceof UnknownTarget ? "UNKNOWN_TARGET" : "BAD_REQUEST",
    message,
  };
}
