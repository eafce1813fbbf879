import type { Scenario } from "../measure.ts";
import { everything, peer, tool, wiredbg } from "../programs.ts";

function turn(name: string, count: number, size: number, kind: string, runs?: number): Scenario {
  const agent = [...peer("flood-agent.mjs"), String(count), String(size), kind];
  const flags = ["prompt", "--prompt", "go", "--timeout", "10m", "--file", "run.jsonl", "--exec", agent.join(" ")];
  return {
    name: `prompt: ${name}`,
    runs,
    contenders: [
      { name: "wiredbg", command: [...wiredbg, ...flags] },
      { name: "minimal script", command: [...peer("minimal-client.mjs"), "run.jsonl", ...agent] },
      { name: "acpdbg", command: count > 1e6 ? undefined : tool("ACPDBG", flags) },
    ],
  };
}

function matrix(targets: number): Scenario {
  const [command, ...args] = [...peer("flood-agent.mjs"), "1", "1", "prose"];
  const agents = Object.fromEntries(
    Array.from({ length: targets }, (_, index) => [`agent-${index}`, { command, args }]),
  );
  return {
    name: `matrix: ${targets} instant agents`,
    files: { "agents.json": JSON.stringify({ agents }) },
    contenders: [{ name: "wiredbg", command: [...wiredbg, "matrix", "--config", "agents.json"] }],
  };
}

const instantProbe = ["probe", "--exec", [...peer("flood-agent.mjs"), "1", "1", "prose"].join(" ")];

export const SCENARIOS: Scenario[] = [
  turn("1 chunk", 1, 20, "prose", 21),
  turn("1,000,000 chunks", 1e6, 20, "prose"),
  turn("1,000,000 chunks, non-ASCII", 1e6, 20, "unicode"),
  turn("1,000,000 chunks of code", 1e6, 20, "code"),
  turn("1,000,000 chunks that also differ in a counter", 1e6, 20, "varied"),
  turn("100,000 chunks, each with a secret", 1e5, 60, "secrets"),
  turn("10,000,000 chunks", 1e7, 20, "prose", 1),
  turn("50 frames of 4 MB", 50, 4e6, "prose"),
  turn("50 frames of 4 MB of code", 50, 4e6, "code"),
  turn("50 frames of 4 MB, a URL every 90 bytes", 50, 4e6, "urls"),
  {
    name: "probe: an instant agent",
    runs: 21,
    contenders: [
      { name: "wiredbg", command: [...wiredbg, ...instantProbe] },
      { name: "acpdbg", command: tool("ACPDBG", instantProbe) },
    ],
  },
  {
    name: "probe: server-everything",
    contenders: [
      { name: "wiredbg", command: [...wiredbg, "probe", "--protocol", "mcp", "--", ...everything] },
      { name: "MCP Inspector", command: tool("MCP_INSPECTOR", ["--cli", ...everything, "--method", "tools/list"]) },
    ],
  },
  matrix(20),
  matrix(200),
];
