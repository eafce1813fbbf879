// A recording may be anyone's. So only what is known to run and change nothing is repeated unasked.
import { SESSION_OPENERS } from "../../../acp/calls.ts";
import { childSpans, sourceAt } from "../../../json/spans.ts";
import { asObject, asString, isObject } from "../../../json/value.ts";
import { listFor } from "../../../mcp/lists.ts";
import type { Call, Message } from "../../../wire/message.ts";

const METHODS = new Set([
  ...["initialize", "server/discover", "ping", "$/cancel_request"],
  ...["resources/read", "resources/subscribe", "resources/unsubscribe", "subscriptions/listen", "prompts/get"],
  ...["completion/complete", "logging/setLevel", "tasks/get", "tasks/result", "tasks/list", "tasks/cancel"],
  ...["session/new", "session/prompt", "session/cancel", "session/close", "session/list", "session/set_model"],
  ...["session/status", "session/options", "auth/status", "quota/status", "providers/list"],
  ...["tool_call/cancel", "terminal/cancel"],
]);
const PLAIN_MODE = /^(?:default|plan|ask|read[-_]?only)$/i;
const PLAIN_OPTION = /^(?:model|effort|(?:reasoning|thought|thinking)(?:[-_]?(?:effort|level))?)$/i;
const AGENT_PARAMS = new Set([
  ...["protocolVersion", "clientCapabilities", "clientInfo", "capabilities", "info", "methodId"],
  ...["sessionId", "cwd", "cursor", "cursorId", "archived", "replayFrom", "systemPrompt", "title"],
  ...["prompt", "idempotencyKey", "modelId", "modeId", "configId", "type", "value"],
]);

export function isHarmless({ method, params }: Call): boolean {
  if (method === "session/set_mode") return PLAIN_MODE.test(asString(params.modeId) ?? "");
  if (method === "session/set_config_option") {
    const { configId, value } = params;
    return configId === "mode" ? PLAIN_MODE.test(asString(value) ?? "") : PLAIN_OPTION.test(asString(configId) ?? "");
  }
  return METHODS.has(method) || listFor(method) !== undefined || method.startsWith("notifications/");
}

/** The params that may make an agent start or reach anything, such as `mcpServers`, or settings in `_meta`. */
export function riskyParams({ method, params }: Call): string[] {
  const toAgent = /^(?:session\/|auth\/|authenticate$)/.test(method) || typeof params.protocolVersion === "number";
  const isSet = (key: string): boolean => !/^(?:null|\[\]|\{\})$/.test(JSON.stringify(params[key]));
  return toAgent ? Object.keys(params).filter((key) => !AGENT_PARAMS.has(key) && isSet(key)) : [];
}

/**
 * Whether a peer can only read the message as wiredbg does. Parsers differ on which of two keys counts, Go's takes
 * `Name` for `name`, Rust's takes a list for an object, and an agent that gets no folder may pick its own.
 */
export function readsOneWay({ value: { method, params }, source }: Message): boolean {
  if (typeof method !== "string" || method === "" || !isObject(params ?? {})) return false;
  if (SESSION_OPENERS.has(method) && typeof asObject(params).cwd !== "string") return false;
  return [source, sourceAt(source, "params") ?? "{}"].every((object) => {
    const keys = childSpans(object).map(({ key }) => String(key));
    return (
      new Set(keys.map((key) => key.toLowerCase())).size === keys.length && keys.every((key) => /^[\w$./-]+$/.test(key))
    );
  });
}
