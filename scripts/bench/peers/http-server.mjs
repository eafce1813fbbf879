// An instant MCP server on HTTP, in the process that imports it.
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";

const serverInfo = { name: "instant", version: "1" };
const results = {
  initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo },
  "tools/list": { tools: [{ name: "tool_0", description: "Does nothing.", inputSchema: { type: "object" } }] },
  "tools/call": { content: [] },
};

export const server = http.createServer(async (request, response) => {
  if (request.method !== "POST") return response.writeHead(405).end();
  const { id, method } = await json(request);
  if (id === undefined || !results[method]) return response.writeHead(id === undefined ? 202 : 400).end();
  response.setHeader("content-type", "application/json");
  return response.end(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] }));
});
await once(server.listen(0, "127.0.0.1"), "listening");

export const url = `http://127.0.0.1:${server.address().port}/mcp`;
