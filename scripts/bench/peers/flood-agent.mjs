// An ACP agent that answers a prompt with COUNT chunks of SIZE characters, as fast as it is read.
// Usage: flood-agent.mjs COUNT SIZE KIND
import { once } from "node:events";
import fs from "node:fs";
import readline from "node:readline";

const SAMPLES = {
  prose: "the quick brown fox reads a file and then writes down what it found there. ",
  code: fs.readFileSync(new URL("../../../node_modules/commander/lib/command.js", import.meta.url), "utf8"),
  urls: 'if (task.key === "a") {\n  fetch("https://example.test/x?page=2", { headers: [] });\n}\n',
  unicode: "Übergröße, 日本語のテキスト, привет и 🙂 together. ",
  secrets: `the key sk-ant-${"Ab1".repeat(10)} leaks. `,
};

const [count, size] = process.argv.slice(2, 4).map(Number);
const sample = SAMPLES[process.argv[4]] ?? SAMPLES.prose;
const sessionId = "3f6fdc7f-2930-45ad-a7ed-e92322849607";
const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;

function chunk(index) {
  const start = (index * size) % sample.length;
  const text = sample.repeat(Math.ceil(size / sample.length) + 1).slice(start, start + size);
  const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: text.toWellFormed() } };
  if (process.argv[4] === "varied") update._meta = { sequence: index };
  return line({ method: "session/update", params: { sessionId, update } });
}

async function flood() {
  const perWrite = Math.min(count, size > 10_000 ? 1 : 500);
  const bytes = Buffer.from(Array.from({ length: perWrite }, (_, index) => chunk(index)).join(""));
  for (let sent = 0; sent < count; sent += perWrite) {
    if (!process.stdout.write(bytes)) await once(process.stdout, "drain");
  }
}

const RESULTS = {
  initialize: { protocolVersion: 1, agentCapabilities: {} },
  "session/new": { sessionId },
  "session/prompt": { stopReason: "end_turn" },
};

for await (const request of readline.createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(request);
  if (method === "session/prompt") await flood();
  process.stdout.write(line({ id, result: RESULTS[method] }));
  if (method === "session/new") {
    const update = { sessionUpdate: "available_commands_update", availableCommands: [] };
    process.stdout.write(line({ method: "session/update", params: { sessionId, update } }));
  }
}
