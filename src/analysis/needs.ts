// Which capability each optional method needs.
import { advertises, type Link, predates, speaksAcp2 } from "./links.ts";
import type { Side } from "./observer.ts";

type Needs = Record<Side, Map<string, string>>;

const needs = (peer: Record<string, string>, client: Record<string, string>): Needs => ({
  peer: new Map(Object.entries(peer)),
  client: new Map(Object.entries(client)),
});

const all = (capability: string, ...methods: string[]): Record<string, string> =>
  Object.fromEntries(methods.map((method) => [method, capability]));

const MCP = needs(
  {
    ...all("tools", "tools/list", "tools/call"),
    ...all("prompts", "prompts/list", "prompts/get"),
    ...all("resources", "resources/list", "resources/templates/list", "resources/read"),
    ...all("resources.subscribe", "resources/subscribe", "resources/unsubscribe", "notifications/resources/updated"),
    ...all("logging", "logging/setLevel", "notifications/message"),
    "completion/complete": "completions",
    "tasks/list": "tasks.list",
    "tasks/cancel": "tasks.cancel",
    "notifications/tools/list_changed": "tools.listChanged",
    "notifications/prompts/list_changed": "prompts.listChanged",
    "notifications/resources/list_changed": "resources.listChanged",
  },
  {
    "roots/list": "roots",
    "sampling/createMessage": "sampling",
    "elicitation/create": "elicitation",
    "notifications/roots/list_changed": "roots.listChanged",
  },
);

const ACP_1 = needs(
  {
    "session/load": "loadSession",
    "session/list": "sessionCapabilities.list",
    "session/resume": "sessionCapabilities.resume",
    "session/close": "sessionCapabilities.close",
    "session/delete": "sessionCapabilities.delete",
    logout: "auth.logout",
    "auth/status": "auth.status",
  },
  {
    "fs/read_text_file": "fs.readTextFile",
    "fs/write_text_file": "fs.writeTextFile",
    ...all("terminal", ...["create", "output", "wait_for_exit", "kill", "release"].map((verb) => `terminal/${verb}`)),
    "elicitation/create": "elicitation",
  },
);

const ACP_2 = needs(
  {
    ...all("session", "session/new", "session/list", "session/resume", "session/close"),
    "session/delete": "session.delete",
    "auth/status": "auth.status",
  },
  { "elicitation/create": "elicitation" },
);

/** The capability that `side` must have declared for `method`, if there is one and its capabilities are known. */
export function capabilityFor(
  method: string,
  side: Side,
  link: Link,
): { path: string; advertised: boolean } | undefined {
  const { dialect } = link;
  const path = dialect && (dialect.protocol === "mcp" ? MCP : speaksAcp2(link) ? ACP_2 : ACP_1)[side].get(method);
  if (!path) return undefined;
  // The first revision has no capability for completions. In the stateless era a client declares its own in
  // each request, and tasks are an extension.
  if (path === "completions" && predates(link, "2025-03-26")) return undefined;
  if (link.stateless && (side === "client" || path.startsWith("tasks"))) return undefined;
  const advertised = advertises(link, side, path);
  return advertised === undefined ? undefined : { path, advertised };
}

/** The capability that a client must declare before a server asks it for `method`. */
export function clientCapabilityFor(method: string): string | undefined {
  return MCP.client.get(method);
}
