// An ACP agent or MCP server that sends a load from inputs/loads.ts: in its first turn, session load or list of tools.
// Usage: loaded-peer.mjs acp|mcp LOAD FILE
import fs from "node:fs";
import readline from "node:readline";
import { pipeline } from "node:stream/promises";

const [protocol, load, file] = process.argv.slice(2);
const info = { name: "loaded", version: "1" };
const tool = { name: "tool_0", description: "A", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } };
const RESULTS = {
  acp: {
    initialize: { protocolVersion: 1, agentInfo: info, agentCapabilities: { loadSession: true } },
    "session/new": { sessionId: "b7e3a1d0-55c2-4f0e-8a19-6c4d2e9f7b31" },
    "session/load": {},
    "session/prompt": { stopReason: "end_turn" },
  },
  mcp: {
    initialize: { protocolVersion: "2025-11-25", serverInfo: info, capabilities: { tools: {}, logging: {} } },
    ping: {},
    "tools/list": { tools: load === "tools" ? JSON.parse(`[${fs.readFileSync(file)}]`) : [tool] },
    "tools/call": { content: [{ type: "text", text: "done" }] },
  },
}[protocol];

let loadIsDue = load !== "tools";

async function answer(line) {
  const { id, method } = JSON.parse(line);
  if (id === undefined) return;
  if (loadIsDue && ["session/prompt", "session/load", "tools/list"].includes(method)) {
    loadIsDue = false;
    await pipeline(fs.createReadStream(file), load === "stderr" ? process.stderr : process.stdout, { end: false });
  }
  const outcome = RESULTS[method] ? { result: RESULTS[method] } : { error: { code: -32601, message: "Not found" } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...outcome })}\n`);
}

let answered = Promise.resolve();
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  // The other lines answer the load's requests. `check` also sends some that are no JSON.
  if (line.includes('"method"')) answered = answered.then(() => answer(line)).catch(() => {});
});
