import type { JsonObject } from "../json/value.ts";
import type { Call } from "../wire/message.ts";
import type { Agent } from "./initialize.ts";

export const SESSION_OPENERS = new Set(["session/new", "session/load", "session/resume"]);

/** An MCP server to hand to an agent. */
export type McpServerOffer = { name: string } & (
  | { transport: "stdio"; command: string[]; env: Record<string, string> }
  | { transport: "http" | "sse"; url: string; headers: Record<string, string> }
);

export function loginCall(methodId: string, version: number): Call {
  return { method: version >= 2 ? "auth/login" : "authenticate", params: { methodId } };
}

export function newSessionCall(cwd: string, servers: McpServerOffer[], version: number): Call {
  return { method: "session/new", params: { cwd, mcpServers: servers.map((server) => describe(server, version)) } };
}

/** Loads with history where the agent can, and resumes where it can only do that. */
export function reopenCall(opening: Call, sessionId: string, agent: Agent, version: number): Call {
  const params = { sessionId, ...opening.params };
  if (version >= 2) return { method: "session/resume", params: { ...params, replayFrom: { type: "start" } } };
  return { method: agent.canResume && !agent.canLoad ? "session/resume" : "session/load", params };
}

export function promptCall(sessionId: string, text: string): Call {
  return { method: "session/prompt", params: { sessionId, prompt: [{ type: "text", text }] } };
}

function describe(server: McpServerOffer, version: number): JsonObject {
  const { name } = server;
  if (server.transport !== "stdio") {
    return { type: server.transport, name, url: server.url, headers: asPairs(server.headers) };
  }
  const [command, ...args] = server.command;
  return { type: version >= 2 ? "stdio" : undefined, name, command, args, env: asPairs(server.env) };
}

function asPairs(record: Record<string, string>): JsonObject[] {
  return Object.entries(record).map(([name, value]) => ({ name, value }));
}
