import { setTimeout as sleep } from "node:timers/promises";
import { AGENT_INFO } from "./identity.mjs";

const era = process.env.SDK_AGENT_MCP ?? "legacy";
const opened = [];

/** One promise of `{client, tools}` per server. Like a real agent, it never fails the session over one. */
export function connectAll(servers) {
  if (era === "ignore") return [];
  return servers.map((server) => {
    const connection = connect(server);
    connection.catch((error) => console.error(`MCP server ${server.name}: ${error.message}`));
    return connection;
  });
}

export async function disconnectAll() {
  await Promise.allSettled(opened.map((client) => client.close()));
}

async function connect(server) {
  // Lets the answer to session/new go out first.
  await sleep(5);
  const sdk = await (era === "modern" ? loadModernSdk() : loadLegacySdk());
  const client = new sdk.Client(AGENT_INFO, sdk.clientOptions);
  opened.push(client);
  await client.connect(createTransport(sdk, server));
  const { tools } = await client.listTools();
  return { client, tools };
}

function createTransport(sdk, { type, command, args, env, url, headers }) {
  if (type !== "http" && type !== "sse") return new sdk.StdioClientTransport({ command, args, env: toObject(env) });
  const Transport = type === "http" ? sdk.StreamableHTTPClientTransport : sdk.SSEClientTransport;
  return new Transport(new URL(url), { requestInit: { headers: toObject(headers) } });
}

const toObject = (pairs = []) => Object.fromEntries(pairs.map(({ name, value }) => [name, value]));

// The clients load on demand: most tests give no server, and should not wait for them.
async function loadLegacySdk() {
  return {
    ...(await import("@modelcontextprotocol/sdk/client/index.js")),
    ...(await import("@modelcontextprotocol/sdk/client/stdio.js")),
    ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
    ...(await import("@modelcontextprotocol/sdk/client/sse.js")),
  };
}

async function loadModernSdk() {
  return {
    ...(await import("@modelcontextprotocol/client")),
    ...(await import("@modelcontextprotocol/client/stdio")),
    clientOptions: { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  };
}
