import { SESSION_OPENERS } from "../acp/calls.ts";
import { clip, quote } from "../base/wording.ts";
import { sourceAt } from "../json/spans.ts";
import { listFor } from "../mcp/lists.ts";
import type { Entry } from "../recording/entry.ts";
import { ERROR_CODES, type Message, type RpcError } from "../wire/message.ts";
import { callOf, describeExchange, dialectOffered, isHandshake, isLogin } from "./handshake.ts";
import type { Link } from "./links.ts";
import { asksForLogin, soundsBusy } from "./login-errors.ts";
import { capabilityFor } from "./needs.ts";
import type { Exchange } from "./observer.ts";

/** Which rule an error is for. `expected` is for none: it answers a cancel, or what was wrong on purpose. */
export type ErrorCategory = "expected" | "refused" | "unimplemented" | "no ping" | "login" | "failure";

export interface ErrorAnswer {
  exchange: Exchange;
  response: Message;
  entry: Entry;
  error: RpcError;
  category: ErrorCategory;
}

export function categoryOf(exchange: Exchange, response: Message, error: RpcError, link: Link): ErrorCategory {
  const { method, entry } = exchange;
  if ((entry.deliberate && !isHandshake(exchange)) || exchange.withdrawn) return "expected";
  if (error.code === ERROR_CODES.cancelled && link.dialect?.protocol === "acp") return "expected";
  if (exchange.owedBy === "client") return "refused";
  const protocol = dialectOffered(callOf(exchange))?.protocol ?? link.dialect?.protocol;
  if (error.code === ERROR_CODES.methodNotFound) {
    if (protocol !== "mcp") return "failure";
    if (method === "ping" && !link.stateless) return "no ping";
    return capabilityFor(method, "peer", link)?.advertised ? "unimplemented" : "failure";
  }
  if (!isStepOfRun(exchange)) return "failure";
  // While the protocol is a guess, -32000 may be an MCP server's general error.
  const codeCounts = protocol === "acp" && !entry.deliberate && !soundsBusy(error.message);
  return asksForLogin(error.code, `${clip(error.message, 2000)} ${dataOf(error, response)}`, codeCounts)
    ? "login"
    : "failure";
}

/** Whether wiredbg cannot go on without a result. */
export function isStepOfRun(exchange: Exchange): boolean {
  const { method } = exchange;
  const isOfSession = SESSION_OPENERS.has(method) || /^session\/(?:prompt|set_\w+)$/.test(method);
  return isHandshake(exchange) || isLogin(exchange) || isOfSession || !!listFor(method);
}

function dataOf(error: RpcError, response: Message): string {
  return error.data === undefined ? "" : clip(sourceAt(response.source, "error", "data") ?? "", 600);
}

export function describeError({ exchange, error, response }: ErrorAnswer): string {
  const data = dataOf(error, response);
  const text = quote(error.message.slice(0, 4000).replace(/\s+/g, " "), 400);
  return `${describeExchange(exchange)} failed with ${error.code ?? "no code"}: ${text}${data && `, data: ${data}`}`;
}
