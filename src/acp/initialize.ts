import { IDENTITY } from "../base/identity.ts";
import { asObject, asString, type JsonObject, objectsIn } from "../json/value.ts";

export const ACP_VERSIONS = [1, 2];

export type FsAccess = "read" | "write";

/** What an agent says of itself, the same for both versions. */
export interface Agent {
  name?: string;
  version?: string;
  /** The key of the result under which its capabilities stand. */
  capabilitiesKey: string;
  authMethods: { id: string; interactive: boolean }[];
  canLoad: boolean;
  canResume: boolean;
  mcpTransports: { stdio: boolean; http: boolean; sse: boolean };
}

export function initializeParams(version: number, fs?: FsAccess, capabilities?: unknown): JsonObject {
  const v1 = {
    protocolVersion: version,
    clientInfo: IDENTITY,
    clientCapabilities: capabilities ?? {
      fs: { readTextFile: fs !== undefined, writeTextFile: fs === "write" },
      terminal: false,
      // Without this an agent may leave its boolean options out.
      session: { configOptions: { boolean: {} } },
    },
  };
  // Both spellings, so that an agent that speaks only version 1 can still answer with it.
  return version < 2 ? v1 : { ...v1, info: IDENTITY, capabilities: capabilities ?? {} };
}

export function readAgent(result: JsonObject, version: number): Agent {
  const v2 = version >= 2;
  const info = asObject(v2 ? result.info : result.agentInfo);
  const capabilitiesKey = v2 ? "capabilities" : "agentCapabilities";
  const capabilities = asObject(result[capabilitiesKey]);
  const mcp = asObject(v2 ? asObject(capabilities.session).mcp : capabilities.mcpCapabilities);
  return {
    name: asString(info.name),
    version: asString(info.version),
    capabilitiesKey,
    authMethods: objectsIn(result.authMethods).flatMap((method) => {
      const id = asString(method.id ?? method.methodId);
      return id === undefined ? [] : { id, interactive: method.type === "terminal" };
    }),
    canLoad: !v2 && capabilities.loadSession === true,
    canResume: Boolean(v2 ? capabilities.session : asObject(capabilities.sessionCapabilities).resume),
    mcpTransports: { stdio: !v2 || Boolean(mcp.stdio), http: Boolean(mcp.http), sse: Boolean(mcp.sse) },
  };
}
