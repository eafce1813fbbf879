// Seeded, varied traffic for peers/loaded-peer.mjs. Usage: tsx scripts/bench/inputs/loads.ts acp|mcp LOAD SIZE FILE
import fs from "node:fs";

export type Protocol = "acp" | "mcp";
export type Load = "tiny" | "huge" | "unicode" | "secrets" | "requests" | "tools" | "stderr";

export const SESSION_ID = "b7e3a1d0-55c2-4f0e-8a19-6c4d2e9f7b31";

const ENGLISH =
  `if (value) { return "the result"; }\n a b.c path/to/file.ts 42 — error: not found \t && it's done.`.split(" ");
const WORLD = "größer naïve 日本語 の 文章 привет мир مرحبا 안녕 हिन्दी 🙂 👩‍💻 € ½".split(" ");

let seed = 1;
function below(limit: number): number {
  seed = (seed * 48271) % 0x7fffffff;
  return seed % limit;
}
const oneOf = <T>(items: ArrayLike<T>): T => items[below(items.length)] as T;
const times = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, index) => make(index));
const words = (from: string[], length: number): string => times(length, () => `${oneOf(from)} `).join("");
const key = (length: number): string => times(length, () => oneOf("abcdefghijkLMNOPQRSTUV0123456789")).join("");
const line = (message: object): string => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;

const SECRETS = [
  () => `ghp_${key(36)}`,
  () => `sk-ant-${key(40)}`,
  () => `Authorization: Bearer ${key(32)}`,
  () => `postgres://app:${key(16)}@db.example.test/main`,
];
const FIELDS = [
  () => ({ type: "string", description: words(ENGLISH, 8), maxLength: 10 + below(500) }),
  () => ({ type: "integer", minimum: below(10) }),
  () => ({ type: "string", enum: times(2 + below(5), () => key(5)) }),
  () => ({ type: "array", items: { type: "object", properties: { [key(4)]: { type: "boolean" } } } }),
];

function say(protocol: Protocol, text: string): string {
  if (protocol === "mcp") return line({ method: "notifications/message", params: { level: "info", data: text } });
  const sessionUpdate = below(8) === 0 ? "agent_thought_chunk" : "agent_message_chunk";
  const update = { sessionUpdate, content: { type: "text", text } };
  return line({ method: "session/update", params: { sessionId: SESSION_ID, update } });
}

function tool(index: number): object {
  const properties = Object.fromEntries(times(1 + below(6), () => [`p${key(5)}`, oneOf<() => object>(FIELDS)()]));
  const inputSchema = { type: "object", properties, required: index === 0 ? [] : Object.keys(properties).slice(0, 1) };
  return { name: `tool_${index}`, description: words(ENGLISH, 30), inputSchema, annotations: { readOnlyHint: true } };
}

/** `size` is the number of lines or tools; for `huge`, the characters in each of four frames. */
export function writeLoad(protocol: Protocol, load: Load, size: number, file: string): void {
  seed = 1;
  const method = protocol === "mcp" ? "roots/list" : "fs/read_text_file";
  const item = {
    tiny: () => say(protocol, words(ENGLISH, 1 + below(3))),
    huge: () => say(protocol, "".padEnd(size, words(ENGLISH, 20_000))),
    unicode: () => say(protocol, words(WORLD, 1 + below(30))),
    secrets: () => say(protocol, `${words(ENGLISH, 3)}${oneOf(SECRETS)()} ${words(ENGLISH, 2)}`),
    requests: (id: number) => line({ id, method, params: { sessionId: SESSION_ID, path: `/repo/${key(8)}` } }),
    tools: (index: number) => (index > 0 ? "," : "") + JSON.stringify(tool(index)),
    stderr: (index: number) => `[${index}] DEBUG ${words(ENGLISH, 12).replaceAll("\n", "")}\n`,
  }[load];
  fs.writeFileSync(file, times(load === "huge" ? 4 : size, item).join(""));
}

if (process.argv[1] === import.meta.filename) {
  const [protocol, load, size, file = ""] = process.argv.slice(2);
  writeLoad(protocol as Protocol, load as Load, Number(size), file);
}
