import type { Scenario } from "../measure.ts";
import { peer, tool, wiredbg } from "../programs.ts";

const hosted = (command: string[] | undefined): string[] | undefined =>
  command && [...peer("http-host.mjs"), ...command];
const proxied = (command: string[] | undefined): string[] | undefined =>
  command && [...peer("http-proxy-host.mjs"), ...command];

export const SCENARIOS: Scenario[] = [
  {
    name: "HTTP: list an instant server's tools",
    runs: 5,
    selfTimed: true,
    contenders: [
      { name: "wiredbg", command: hosted([...wiredbg, "mcp-test", "--url", "URL"]) },
      { name: "MCP Inspector", command: hosted(tool("MCP_INSPECTOR", ["--cli", "URL", "--method", "tools/list"])) },
    ],
  },
  {
    name: "HTTP: a flow of 10,000 steps",
    selfTimed: true,
    files: { "flow.jsonl": '{"tool":"tool_0"}\n'.repeat(10_000) },
    contenders: [
      { name: "wiredbg", command: hosted([...wiredbg, "mcp-test", "--url", "URL", "--calls", "@flow.jsonl"]) },
    ],
  },
  {
    name: "record --url: one round trip of 5,000",
    selfTimed: true,
    contenders: [
      { name: "wiredbg", command: proxied([...wiredbg, "record", "--url", "URL", "--listen", "PORT"]) },
      {
        name: "mcpsnoop",
        command: proxied(tool("MCPSNOOP", ["http", "--target", "URL", "--listen", "127.0.0.1:PORT"])),
      },
      { name: "no proxy", command: proxied([]) },
    ],
  },
];
