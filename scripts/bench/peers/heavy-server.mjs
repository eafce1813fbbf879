// An MCP server with TOOLS tools, each with a schema of its own. Usage: heavy-server.mjs TOOLS [JOB]
// A call's arguments, or else the JSON in JOB, say what to do: return `rows`, log `noise`, `ask` questions, or `hang`.
import ndjson from "ndjson";

const WORDS = ["ledger", "Übergröße", "file", "日本語", "query", "привет", "branch", "🙂", "ticket"];
const many = (length, item) => Array.from({ length }, (_, index) => item(index));
const prose = (seed, words) => many(words, (index) => WORDS[(seed + index * index) % WORDS.length]).join(" ");
const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;

const tools = many(Number(process.argv[2]), (index) => ({
  name: `tool_${index}`,
  description: prose(index, 5 + (index % 40)),
  inputSchema: {
    type: "object",
    properties: { [`text_${index}`]: { type: "string", maxLength: 10 + index }, limit: { type: "integer" } },
    required: [`text_${index}`],
  },
  annotations: { readOnlyHint: true },
}));
const usualJob = JSON.parse(process.argv[3] ?? "{}");
const question = { message: "Go on?", requestedSchema: { type: "object", properties: {} } };
let asker;

function call({ arguments: args }, id) {
  const { rows = 1, noise = 0, ask = 0, hang } = { ...usualJob, ...args };
  process.stderr.write(many(noise, (index) => `worker ${index}: ${prose(index, 4)}\n`).join(""));
  process.stdout.write(
    many(ask, (n) => line({ id: `${id}-${n}`, method: "elicitation/create", params: question })).join(""),
  );
  if (ask) asker = id;
  if (ask || hang) return undefined;
  const structuredContent = { rows: many(rows, (index) => ({ id: index, title: prose(index, 6) })) };
  return { content: [{ type: "text", text: `${rows} rows` }], structuredContent };
}

const serverInfo = { name: "heavy", version: "1" };
const methods = {
  initialize: () => ({ protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo }),
  ping: () => ({}),
  "tools/list": ({ cursor = 0 } = {}) => {
    const end = Number(cursor) + 100;
    return { tools: tools.slice(Number(cursor), end), nextCursor: end < tools.length ? String(end) : undefined };
  },
  "tools/call": call,
};

// `check` sends a line that is no JSON, and one with a U+2028, at which readline would cut it.
for await (const { id, method, params } of process.stdin.pipe(ndjson.parse({ strict: false }))) {
  if (!method && asker) {
    process.stdout.write(line({ id: asker, result: { content: [] } }));
    asker = undefined;
  }
  if (!method || id === undefined) continue;
  const answer = methods[method]
    ? { result: methods[method](params, id) }
    : { error: { code: -32601, message: "Not found" } };
  if (answer.result ?? answer.error) process.stdout.write(line({ id, ...answer }));
}
