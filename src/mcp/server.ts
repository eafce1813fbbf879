import { sourceAt } from "../json/spans.ts";
import { asObject, asString, isObject, type JsonObject } from "../json/value.ts";
import { type Answer, refusal } from "../wire/answer.ts";
import type { Connection } from "../wire/connection.ts";
import { ERROR_CODES, type Message, paramsOf } from "../wire/message.ts";
import { listFor } from "./lists.ts";
import { HANDSHAKE_REVISIONS, isStateless, META_PREFIX, revisionAsked, STATELESS_REVISION } from "./revisions.ts";

export interface ServedTool {
  listing: JsonObject & { name: string };
  /** `cancelled` aborts if the client gives the request up. */
  call(args: JsonObject, request: Message, cancelled?: AbortSignal): JsonObject | Promise<JsonObject>;
}

/** A small MCP server of wiredbg's own. */
export interface ServerDefinition {
  info: { name: string; version: string };
  instructions?: string;
  tools: ServedTool[];
  prompts?: { listing: JsonObject & { name: string }; text: string }[];
  resources?: { listing: JsonObject & { uri: string }; text: string }[];
}

/** Serves a client that may cancel its requests, which then get no answer. */
export function serveMcp(server: ServerDefinition, connection: Connection): void {
  const running = new Map<string | undefined, AbortController>();
  connection.onNotification = ({ value, source }) => {
    if (value.method === "notifications/cancelled") running.get(sourceAt(source, "params", "requestId"))?.abort();
  };
  connection.onRequest = async (request) => {
    const id = sourceAt(request.source, "id");
    const controller = new AbortController();
    running.set(id, controller);
    const answer = await answerMcp(server, request, controller.signal).finally(() => running.delete(id));
    return controller.signal.aborted ? null : answer;
  };
}

/** Answers in whichever era the request is written. It keeps no state, so one client may use both. */
export async function answerMcp(
  server: ServerDefinition,
  request: Message,
  cancelled?: AbortSignal,
): Promise<Answer | undefined> {
  const { info, instructions } = server;
  const method = String(request.value.method);
  const params = paramsOf(request);
  const revision = revisionAsked(params) ?? "";
  const capabilities = { tools: {}, prompts: server.prompts && {}, resources: server.resources && {} };
  if (method === "initialize") {
    if (revision === "") return refusal(ERROR_CODES.invalidParams, "protocolVersion must be a string");
    const protocolVersion = HANDSHAKE_REVISIONS.find((known) => known === revision) ?? HANDSHAKE_REVISIONS[0];
    return { result: { protocolVersion, capabilities, serverInfo: info, instructions } };
  }
  if (!isStateless(revision)) return answerFeature(server, request, cancelled);
  const supported = [STATELESS_REVISION];
  if (revision !== STATELESS_REVISION) {
    return refusal(ERROR_CODES.unsupportedVersion, "Unsupported protocol version", { supported, requested: revision });
  }
  const discovery = { result: { supportedVersions: supported, capabilities, instructions } };
  const answer = method === "server/discover" ? discovery : await answerFeature(server, request, cancelled);
  // This era has no ping, which the connection would otherwise answer.
  if (!answer) return refusal(ERROR_CODES.methodNotFound, `Method not found: ${method}`);
  if ("error" in answer) return answer;
  const caching = method === "tools/call" || method === "prompts/get" ? {} : { ttlMs: 0, cacheScope: "private" };
  const _meta = { [`${META_PREFIX}serverInfo`]: info };
  return { result: { ...asObject(answer.result), resultType: "complete", ...caching, _meta } };
}

async function answerFeature(
  server: ServerDefinition,
  request: Message,
  cancelled?: AbortSignal,
): Promise<Answer | undefined> {
  const method = String(request.value.method);
  const params = paramsOf(request);
  const list = listFor(method);
  if (list) {
    if (params.cursor !== undefined) return refusal(ERROR_CODES.invalidParams, "There is only one page");
    const items = list.name === "resource_templates" ? server.resources && [] : server[list.name];
    return items && { result: { [list.key]: items.map(({ listing }) => listing) } };
  }
  const unknown = refusal(ERROR_CODES.invalidParams, `Not found: ${asString(params.name ?? params.uri)}`);
  if (method === "tools/call") {
    const tool = server.tools.find(({ listing }) => listing.name === params.name);
    if (!isObject(params.arguments ?? {})) return refusal(ERROR_CODES.invalidParams, "arguments must be an object");
    return tool ? { result: await tool.call(asObject(params.arguments), request, cancelled) } : unknown;
  }
  if (method === "prompts/get") {
    const text = server.prompts?.find(({ listing }) => listing.name === params.name)?.text;
    return text ? { result: { messages: [{ role: "user", content: { type: "text", text } }] } } : unknown;
  }
  if (method !== "resources/read") return undefined;
  const text = server.resources?.find(({ listing }) => listing.uri === params.uri)?.text;
  return text ? { result: { contents: [{ uri: params.uri, text }] } } : unknown;
}

export function textResult(text: string, isError?: true): JsonObject {
  return { content: [{ type: "text", text }], isError };
}
