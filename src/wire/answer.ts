import { sourceAt } from "../json/spans.ts";
import { RawJson, stringify } from "../json/stringify.ts";
import { ERROR_CODES, type Message, type RpcError } from "./message.ts";

export type Answer = { result: unknown } | { error: RpcError };

/** Answers a request, or returns undefined for a method that it does not serve. */
export type RequestHandler = (request: Message) => Answer | undefined | Promise<Answer | undefined>;

export function refusal(code: number, message: string, data?: unknown): Answer {
  return { error: { code, message, data } };
}

/** The response line for a request. The id goes back character for character. */
export async function respond(request: Message, handler: RequestHandler | undefined): Promise<string> {
  const { method } = request.value;
  const answer =
    (await handler?.(request)) ??
    (method === "ping" ? { result: {} } : refusal(ERROR_CODES.methodNotFound, `Method not found: ${method}`));
  return stringify({ jsonrpc: "2.0", id: new RawJson(sourceAt(request.source, "id") ?? "null"), ...answer });
}
