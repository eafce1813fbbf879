import type { Scenario } from "../measure.ts";
import { everything, peer, wiredbg } from "../programs.ts";

function check(name: string, ...target: string[]): Scenario {
  return { name: `check: ${name}`, contenders: [{ name: "wiredbg", command: [...wiredbg, "check", ...target] }] };
}

export const SCENARIOS: Scenario[] = [
  check("demo-mcp", "demo-mcp"),
  check("demo-acp, with a turn", "demo-acp", "--prompt", "hi"),
  check("server-everything", "--protocol", "mcp", "--", ...everything),
  check("5,000 tools", "--protocol", "mcp", "--", ...peer("heavy-server.mjs"), "5000"),
];
