// An ACP agent and MCP server that sends one load of varied traffic: in its first turn, session load or list of tools.
// Usage: loaded-peer.mjs acp|mcp LOAD COUNT
import { once } from "node:events";
import readline from "node:readline";

const [protocol, load] = process.argv.slice(2);
const count = Number(process.argv[4]);
const sessionId = "b7e3a1d0-55c2-4f0e-8a19-6c4d2e9f7b31";
const ENGLISH =
  `if (value) { return "the result"; }\n a b.c path/to/file.ts 42 — error: not found \t && it's done.`.split(" ");
const WORLD = "größer naïve 日本語 の 文章 привет мир مرحبا 안녕 हिन्दी 🙂 👩‍💻 € ½".split(" ");

let seed = 1;
function below(limit) {
  seed = (seed * 48271) % 0x7fffffff;
  return seed % limit;
}
const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const words = (from, length) => times(length, () => `${from[below(from.length)]} `).join("");
const key = (length) => times(length, () => "abcdefghijkLMNOPQRSTUV0123456789"[below(32)]).join("");
const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const update = (update) => line({ method: "session/update", params: { sessionId, update } });

function say(text) {
  if (protocol === "mcp") return line({ method: "notifications/message", params: { level: "info", data: text } });
  const sessionUpdate = below(8) === 0 ? "agent_thought_chunk" : "agent_message_chunk";
  return update({ sessionUpdate, content: { type: "text", text } });
}

const SECRETS = [
  () => `ghp_${key(36)}`,
  () => `sk-ant-${key(40)}`,
  () => `Authorization: Bearer ${key(32)}`,
  () => `postgres://app:${key(16)}@db.example.test/main`,
];
const question = protocol === "mcp" ? { method: "roots/list" } : { method: "fs/read_text_file" };

/** The stream of each load, how many items it has, and what makes one. */
const [stream, items, item] = {
  tiny: [process.stdout, count, () => say(words(ENGLISH, 1 + below(3)))],
  huge: [process.stdout, 4, () => say(words(ENGLISH, 20_000).padEnd(count, words(ENGLISH, 20_011)))],
  unicode: [process.stdout, count, () => say(words(WORLD, 1 + below(30)))],
  secrets: [process.stdout, count, () => say(`${words(ENGLISH, 3)}${SECRETS[below(4)]()} ${words(ENGLISH, 2)}`)],
  requests: [process.stdout, count, (id) => line({ id, ...question, params: { sessionId, path: `/repo/${key(8)}` } })],
  stderr: [process.stderr, count, (index) => `[${index}] DEBUG ${words(ENGLISH, 12).replaceAll("\n", "")}\n`],
  tools: [process.stdout, 0],
}[load];

const FIELDS = [
  () => ({ type: "string", description: words(ENGLISH, 8), maxLength: 10 + below(500) }),
  () => ({ type: "integer", minimum: below(10) }),
  () => ({ type: "string", enum: times(2 + below(5), () => key(5)) }),
  () => ({ type: "array", items: { type: "object", properties: { [key(4)]: { type: "boolean" } } } }),
];
const tools = times(load === "tools" ? count : 1, (index) => {
  const properties = Object.fromEntries(times(1 + below(6), () => [`p${key(5)}`, FIELDS[below(4)]()]));
  const inputSchema = { type: "object", properties, required: index === 0 ? [] : Object.keys(properties).slice(0, 1) };
  return { name: `tool_${index}`, description: words(ENGLISH, 30), inputSchema, annotations: { readOnlyHint: true } };
});

let sent = 0;
async function sendLoad() {
  while (sent < items) {
    const text = times(load === "huge" ? 1 : Math.min(300, items - sent), () => item(sent++)).join("");
    if (!stream.write(text)) await once(stream, "drain");
  }
}

const info = { name: "loaded", version: "1" };
const RESULTS = {
  acp: {
    initialize: { protocolVersion: 1, agentInfo: info, agentCapabilities: { loadSession: true } },
    "session/new": { sessionId },
    "session/load": {},
    "session/prompt": { stopReason: "end_turn" },
  },
  mcp: {
    initialize: { protocolVersion: "2025-11-25", serverInfo: info, capabilities: { tools: {}, logging: {} } },
    ping: {},
    "tools/list": { tools },
    "tools/call": { content: [{ type: "text", text: "done" }] },
  },
}[protocol];

async function answer({ id, method }) {
  if (["session/prompt", "session/load", "tools/list"].includes(method)) await sendLoad();
  const result = RESULTS[method];
  process.stdout.write(line(result ? { id, result } : { id, error: { code: -32601, message: "Method not found" } }));
}

let answered = Promise.resolve();
readline.createInterface({ input: process.stdin }).on("line", (text) => {
  // `check` sends lines that are no JSON, and most of the others only answer the load's requests.
  if (!text.includes('"method"')) return;
  answered = answered
    .then(() => JSON.parse(text))
    .then((message) => message.id === undefined || answer(message))
    .catch(() => {});
});
