import { sourceAt } from "../json/spans.ts";
import { RawJson, stringify } from "../json/stringify.ts";
import { ERROR_CODES, type Message, type RpcError } from "./message.ts";

export type Answer = { result: unknown } | { error: RpcError };

/** Undefined for a method that is not served; null for a request that was cancelled, and so gets no response. */
type Handled = Answer | undefined | null;

export type RequestHandler = (request: Message) => Handled | Promise<Handled>;

export function refusal(code: number, message: string, data?: unknown): Answer {
  return { error: { code, message, data } };
}

/** The response line for a request. The id goes back character for character. */
export async function respond(request: Message, handler: RequestHandler | undefined): Promise<string | undefined> {
  const { method } = request.value;
  const handled = await handler?.(request);
  if (handled === null) return undefined;
  const answer =
    handled ??
    (method === "ping" ? { result: {} } : refusal(ERROR_CODES.methodNotFound, `Method not found: ${method}`));
  return stringify({ jsonrpc: "2.0", id: new RawJson(sourceAt(request.source, "id") ?? "null"), ...answer });
}
