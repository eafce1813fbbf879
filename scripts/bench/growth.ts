// Times each command under each load, at a tenth of the size and at the full size.
// Usage: npm run bench:growth [-- COMMAND [LOAD]]   runs the cells whose command and load hold these texts.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { measure, type Sample } from "./measure.ts";
import { peer, wiredbg } from "./programs.ts";

type Protocol = "acp" | "mcp";

const LOADS = { tiny: 5e5, huge: 1e7, unicode: 2e5, secrets: 1e5, requests: 1e5, tools: 5000, stderr: 5e5 };
const CLIENTS: Record<Protocol, [method: string, params?: object][]> = {
  acp: [
    ["initialize", { protocolVersion: 1 }],
    ["session/new", { cwd: "/repo", mcpServers: [] }],
    ["session/prompt", { sessionId: "b7e3a1d0-55c2-4f0e-8a19-6c4d2e9f7b31", prompt: [{ type: "text", text: "go" }] }],
  ],
  mcp: [
    ["initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "bench", version: "1" } }],
    ["notifications/initialized"],
    ["tools/list", {}],
    ["tools/call", { name: "tool_0", arguments: {} }],
  ],
};

/** PEER stands for `--` and the peer's command, and FILE for a recording of it. Without a protocol: ACP, unless the load is tools. */
const COMMANDS: [words: string, protocol?: Protocol][] = [
  ["probe --protocol mcp PEER", "mcp"],
  ["prompt --prompt go PEER", "acp"],
  ["session-load --session-id b7e3a1d0-55c2-4f0e-8a19-6c4d2e9f7b31 PEER", "acp"],
  ["mcp-probe --wait 0 --prompt go PEER", "acp"],
  ["mcp-test --tool tool_0 PEER", "mcp"],
  ["send --method tools/list --protocol mcp PEER", "mcp"],
  ["explore --no-llm PEER", "mcp"],
  ["record --out . PEER"],
  ["replay FILE"],
  ["replay FILE --against PEER"],
  ["show FILE"],
  ["status FILE"],
  ["lint FILE"],
  ["diff FILE FILE"],
  ["to-flow FILE", "mcp"],
  ["report FILE"],
];

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "wiredbg-bench-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

function linesOf(protocol: Protocol): string {
  return CLIENTS[protocol]
    .map(([method, params], id) => `${JSON.stringify({ jsonrpc: "2.0", id: params && id, method, params })}\n`)
    .join("");
}

function time(words: string, protocol: Protocol, load: string, size: number): Promise<Sample> {
  const target = ["--", ...peer("loaded-peer.mjs"), protocol, load, String(size)];
  const file = path.join(folder, `${protocol}-${load}-${size}.jsonl`);
  const input = linesOf(protocol);
  if (words.includes("FILE") && !fs.existsSync(file)) {
    // Nobody answers the peer's requests here, so they stay open.
    const [node = "", ...args] = [...wiredbg, "record", "--file", file, ...target];
    spawnSync(node, args, { input, stdio: ["pipe", "ignore", "ignore"] });
  }
  const args = words.split(" ").flatMap((word) => ({ PEER: target, FILE: file })[word] ?? word);
  return measure([...wiredbg, ...args], { input, mayFail: true });
}

const loads = Object.entries(LOADS).filter(([load]) => load.includes(process.argv[3] ?? ""));
console.log(`| Seconds, MB (times those at a tenth) | ${loads.map(([load]) => load).join(" | ")} |`);
console.log(`|---|${"--:|".repeat(loads.length)}`);
for (const [words, only] of COMMANDS.filter(([words]) => words.includes(process.argv[2] ?? ""))) {
  const cells: string[] = [];
  for (const [load, size] of loads) {
    if (load === "tools" && only === "acp") {
      cells.push("-");
      continue;
    }
    const protocol = only ?? (load === "tools" ? "mcp" : "acp");
    const small = await time(words, protocol, load, size / 10);
    const { ms, peakMb } = await time(words, protocol, load, size);
    const growth = `${(ms / small.ms).toFixed(1)}x, ${(peakMb / small.peakMb).toFixed(1)}x`;
    cells.push(`${(ms / 1000).toFixed(2)}, ${peakMb.toFixed(0)} (${growth})`);
  }
  console.log(
    `| \`${words.split(" ")[0]}${words.includes("--against") ? " --against" : ""}\` | ${cells.join(" | ")} |`,
  );
}
