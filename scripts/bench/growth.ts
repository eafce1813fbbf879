// Times each command under each load, at a tenth of the size and at the full size.
// Usage: npm run bench:growth [-- COMMAND [LOAD]]   runs the cells whose command and load hold these texts.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type Load, type Protocol, SESSION_ID, writeLoad } from "./inputs/loads.ts";
import { measure, median, type Sample } from "./measure.ts";
import { peer, tool, wiredbg } from "./programs.ts";

const RUNS = 3;
const SIZES: Record<Load, number> = {
  tiny: 5e5,
  huge: 4e6,
  unicode: 2e5,
  secrets: 1e5,
  requests: 1e5,
  tools: 5000,
  stderr: 5e5,
};
const CLIENTS: Record<Protocol, [method: string, params?: object][]> = {
  acp: [
    ["initialize", { protocolVersion: 1 }],
    ["session/new", { cwd: "/repo", mcpServers: [] }],
    ["session/prompt", { sessionId: SESSION_ID, prompt: [{ type: "text", text: "go" }] }],
  ],
  mcp: [
    ["initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "bench", version: "1" } }],
    ["notifications/initialized"],
    ["tools/list", {}],
    ["tools/call", { name: "tool_0", arguments: {} }],
  ],
};

/** In `args`, PEER stands for the peer's command, EXEC for the same as one word, and FILE for a recording of it. */
interface Row {
  name: string;
  program: string[] | undefined;
  args: string;
  /** Without one, ACP for all loads but `tools`. */
  protocol?: Protocol;
}

const own = (args: string, protocol?: Protocol): Row => ({
  name: `\`${args.split(" ")[0]}\``,
  program: wiredbg,
  args,
  protocol,
});

const ROWS: Row[] = [
  own("prompt --prompt go -- PEER", "acp"),
  {
    name: "acpdbg",
    program: tool("ACPDBG", []),
    args: "prompt --prompt go --timeout 10m --exec EXEC",
    protocol: "acp",
  },
  own(`session-load --session-id ${SESSION_ID} -- PEER`, "acp"),
  own("mcp-probe --wait 0 --prompt go -- PEER", "acp"),
  own("probe --protocol mcp -- PEER", "mcp"),
  own("mcp-test --tool tool_0 -- PEER", "mcp"),
  own("send --method tools/list --protocol mcp -- PEER", "mcp"),
  own("explore --no-llm -- PEER", "mcp"),
  own("record --out . -- PEER"),
  { name: "mcpsnoop", program: tool("MCPSNOOP", []), args: "--trace-file trace.jsonl -- PEER" },
  own("replay FILE"),
  { ...own("replay FILE --against -- PEER"), name: "`replay --against`" },
  own("to-flow FILE", "mcp"),
  own("show FILE"),
  own("status FILE"),
  own("lint FILE"),
  own("diff FILE FILE"),
  own("report FILE"),
  { name: "one jq select", program: ["jq", "-c", "select(.frame.id == 1)"], args: "FILE" },
];

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "wiredbg-bench-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

async function time({ program = [], args }: Row, protocol: Protocol, load: Load, size: number): Promise<Sample> {
  const traffic = path.join(folder, `${protocol}-${load}-${size}`);
  const target = [...peer("loaded-peer.mjs"), protocol, load, traffic];
  const recording = `${traffic}.jsonl`;
  const input = CLIENTS[protocol]
    .map(([method, params], id) => `${JSON.stringify({ jsonrpc: "2.0", id: params && id, method, params })}\n`)
    .join("");
  if (!fs.existsSync(traffic)) {
    writeLoad(protocol, load, size, traffic);
    // Nobody answers the peer's requests here, so they stay open.
    const [node = "", ...rest] = [...wiredbg, "record", "--file", recording, "--", ...target];
    spawnSync(node, rest, { input, stdio: ["pipe", "ignore", "ignore"] });
  }
  const words = args
    .split(" ")
    .flatMap((word) => ({ PEER: target, EXEC: target.join(" "), FILE: recording })[word] ?? word);
  const samples: Sample[] = [];
  while (samples.length < RUNS) samples.push(await measure([...program, ...words], { input, mayFail: true }));
  return { ms: median(samples.map(({ ms }) => ms)), peakMb: Math.max(...samples.map(({ peakMb }) => peakMb)) };
}

async function cell(row: Row, load: Load): Promise<string> {
  if (load === "tools" && row.protocol === "acp") return "-";
  const protocol = row.protocol ?? (load === "tools" ? "mcp" : "acp");
  const small = await time(row, protocol, load, SIZES[load] / 10);
  const { ms, peakMb } = await time(row, protocol, load, SIZES[load]);
  const growth = `${(ms / small.ms).toFixed(1)}x, ${(peakMb / small.peakMb).toFixed(1)}x`;
  return `${(ms / 1000).toFixed(2)} s, ${peakMb.toFixed(0)} MB (${growth})`;
}

const [wantedRow = "", wantedLoad = ""] = process.argv.slice(2);
const loads = (Object.keys(SIZES) as Load[]).filter((load) => load.includes(wantedLoad));
console.log(`| Time and memory (growth from a tenth) | ${loads.join(" | ")} |\n|---|${"--:|".repeat(loads.length)}`);
for (const row of ROWS.filter(({ name, program }) => program && name.includes(wantedRow))) {
  const cells: string[] = [];
  for (const load of loads) cells.push(await cell(row, load));
  console.log(`| ${row.name} | ${cells.join(" | ")} |`);
}
