import { clip } from "../base/wording.ts";
import { asString, type JsonObject, stringsIn } from "../json/value.ts";
import { isStateless, revisionAsked } from "../mcp/revisions.ts";
import { type Call, errorOf, type Message, paramsOf, resultOf } from "../wire/message.ts";
import type { Exchange } from "./observer.ts";

export type Protocol = "acp" | "mcp";
export type Dialect = { protocol: "acp"; version: number } | { protocol: "mcp"; version: string };

export const HANDSHAKE_METHODS = ["initialize", "server/discover"];

export function callOf({ method, request }: Exchange): Call {
  return { method, params: paramsOf(request) };
}

/** What a call offers to speak, if it opens a connection. */
export function dialectOffered({ method, params }: Call): Dialect | undefined {
  if (!HANDSHAKE_METHODS.includes(method)) return undefined;
  const { protocolVersion } = params;
  if (typeof protocolVersion === "number") return { protocol: "acp", version: protocolVersion };
  return { protocol: "mcp", version: revisionAsked(params) ?? "" };
}

/** Some peers accept the other protocol's `initialize`, so an answer is judged by its shape. */
export function protocolOfAnswer(result: JsonObject): Protocol | undefined {
  if (result.serverInfo || result.supportedVersions) return "mcp";
  if (Number.isInteger(result.protocolVersion) || result.agentCapabilities || result.agentInfo) return "acp";
  return typeof result.protocolVersion === "string" || result.capabilities ? "mcp" : undefined;
}

/** What both sides will speak, if this response completes the handshake that `call` opened. */
export function dialectAgreed(call: Call, response: Message): Dialect | undefined {
  const offered = dialectOffered(call);
  const result = resultOf(response);
  if (!offered || errorOf(response)) return undefined;
  if (protocolOfAnswer(result) !== offered.protocol) return undefined;
  const answered = result.protocolVersion;
  if (offered.protocol === "acp") return typeof answered === "number" ? { ...offered, version: answered } : offered;
  if (call.method === "initialize") return { ...offered, version: asString(answered) ?? offered.version };
  const stateless = stringsIn(result.supportedVersions).filter(isStateless);
  const version = stateless.includes(offered.version) ? offered.version : stateless[0];
  return version === undefined ? undefined : { ...offered, version };
}

/** Its method. An `initialize` also says which protocol's it is. */
export function nameOfExchange(exchange: Exchange): string {
  if (exchange.method !== "initialize") return clip(exchange.method, 100);
  return `${dialectOffered(callOf(exchange))?.protocol.toUpperCase()} initialize`;
}

/** "session/new (id 2, line 4)" */
export function describeExchange(exchange: Exchange): string {
  return `${nameOfExchange(exchange)} (id ${clip(exchange.id, 60)}, line ${exchange.entry.line})`;
}

export function isHandshake({ method, owedBy }: Exchange): boolean {
  return owedBy === "peer" && HANDSHAKE_METHODS.includes(method);
}

export function isLogin({ method }: Exchange): boolean {
  return method === "authenticate" || method === "auth/login";
}

/** Other protocols, such as LSP, have an `initialize` too, but name no version in it. */
export function offersVersion(exchange: Exchange): boolean {
  return dialectOffered(callOf(exchange))?.version !== "";
}
