import { asObject, asString, type JsonObject } from "../json/value.ts";
import { type Answer, refusal } from "../wire/answer.ts";
import { ERROR_CODES, type Message, paramsOf } from "../wire/message.ts";
import { listFor } from "./lists.ts";
import { HANDSHAKE_REVISIONS, isStateless, META_PREFIX, revisionAsked, STATELESS_REVISION } from "./revisions.ts";

/** A small MCP server of wiredbg's own. */
export interface ServerDefinition {
  info: { name: string; version: string };
  tools: { listing: JsonObject & { name: string }; call(args: JsonObject): JsonObject }[];
  prompts?: { listing: JsonObject & { name: string }; text: string }[];
  resources?: { listing: JsonObject & { uri: string }; text: string }[];
}

/** Answers in whichever era the request is written. It keeps no state, so one client may use both. */
export function answerMcp(server: ServerDefinition, request: Message): Answer | undefined {
  const method = String(request.value.method);
  const params = paramsOf(request);
  const revision = revisionAsked(params) ?? "";
  const capabilities = { tools: {}, prompts: server.prompts && {}, resources: server.resources && {} };
  if (method === "initialize") {
    if (revision === "") return refusal(ERROR_CODES.invalidParams, "protocolVersion must be a string");
    const protocolVersion = HANDSHAKE_REVISIONS.find((known) => known === revision) ?? HANDSHAKE_REVISIONS[0];
    return { result: { protocolVersion, capabilities, serverInfo: server.info } };
  }
  if (!isStateless(revision)) return answerFeature(server, method, params);
  const supported = [STATELESS_REVISION];
  if (revision !== STATELESS_REVISION) {
    return refusal(ERROR_CODES.unsupportedVersion, "Unsupported protocol version", { supported, requested: revision });
  }
  const discovery = { result: { supportedVersions: supported, capabilities } };
  const answer = method === "server/discover" ? discovery : answerFeature(server, method, params);
  if (!answer || "error" in answer) return answer;
  const caching = method === "tools/call" || method === "prompts/get" ? {} : { ttlMs: 0, cacheScope: "private" };
  const _meta = { [`${META_PREFIX}serverInfo`]: server.info };
  return { result: { ...asObject(answer.result), resultType: "complete", ...caching, _meta } };
}

function answerFeature(server: ServerDefinition, method: string, params: JsonObject): Answer | undefined {
  const list = listFor(method);
  if (list) {
    const items = list.name === "resource_templates" ? server.resources && [] : server[list.name];
    return items && { result: { [list.key]: items.map(({ listing }) => listing) } };
  }
  const unknown = refusal(ERROR_CODES.invalidParams, `Not found: ${asString(params.name ?? params.uri)}`);
  if (method === "tools/call") {
    const tool = server.tools.find(({ listing }) => listing.name === params.name);
    return tool ? { result: tool.call(asObject(params.arguments)) } : unknown;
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
