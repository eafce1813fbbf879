// What a scripted peer is given. Its defaults behave well, so a script states only its misbehaviour.
import { spawn } from "node:child_process";
import fs from "node:fs";
import readline from "node:readline";

const write = (bytes) => process.stdout.write(bytes);
const frame = (message) => JSON.stringify({ jsonrpc: "2.0", ...message });
const send = (message) => write(`${frame(message)}\n`);
const updateFrame = (update, sessionId = "s1") => frame({ method: "session/update", params: { sessionId, update } });
const chunkFrame = (text) => updateFrame({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const waiting = new Map();

/** A handler's return value is the result. Returning nothing sends nothing; throwing sends an error. */
function serve(handlers) {
  readline.createInterface({ input: process.stdin }).on("line", async (line) => {
    const message = JSON.parse(line);
    const { id, method, params } = message;
    handlers.line?.(line);
    if (!method) return waiting.get(id)?.(message);
    try {
      if (!handlers[method]) throw { code: -32601, message: "Method not found" };
      const result = await handlers[method](params, id);
      if (result !== undefined) send({ id, result });
    } catch (error) {
      if (id !== undefined) send({ id, error });
    }
  });
}

export const kit = {
  fs,
  spawn,
  write,
  frame,
  send,
  chunkFrame,
  serve,
  update: (update, sessionId) => write(`${updateFrame(update, sessionId)}\n`),
  say: (text) => write(`${chunkFrame(text)}\n`),
  sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
  stayAlive: () => setInterval(() => {}, 1000),
  ask: (method, params) =>
    new Promise((resolve) => {
      const id = `ask-${waiting.size}`;
      waiting.set(id, resolve);
      send({ id, method, params });
    }),
  agent: (handlers = {}) =>
    serve({
      initialize: () => ({ protocolVersion: 1, agentCapabilities: {}, agentInfo: { name: "scripted", version: "1" } }),
      "session/new": () => ({ sessionId: "s1", availableCommands: [] }),
      "session/prompt": () => ({ stopReason: "end_turn" }),
      ...handlers,
    }),
  server: (handlers = {}) =>
    serve({
      initialize({ protocolVersion }) {
        if (typeof protocolVersion !== "string") throw { code: -32602, message: "Invalid params" };
        return {
          protocolVersion: "2025-06-18",
          capabilities: { tools: {} },
          serverInfo: { name: "scripted", version: "1" },
        };
      },
      "tools/list": () => ({ tools: [{ name: "one", inputSchema: { type: "object" } }] }),
      ...handlers,
    }),
};
