import type { Scenario } from "../measure.ts";
import { wiredbg } from "../programs.ts";

const many = <T>(count: number, make: (index: number) => [string, T]): Record<string, T> =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => make(index)));

function list(count: number): Scenario {
  const mcpServers = many(count, (index) => [`server-${index}`, { command: "node", args: [`server-${index}.js`] }]);
  return {
    name: `list: ${count.toLocaleString("en-US")} entries`,
    files: { "wiredbg.json": JSON.stringify({ mcpServers }) },
    contenders: [{ name: "wiredbg", command: [...wiredbg, "list"] }],
  };
}

function prune(count: number): Scenario {
  const entry = (event: string): string =>
    `${JSON.stringify({ ts: "2027-01-01T00:00:00.000Z", t: 0, direction: "meta", event, meta: { agent: "a" } })}\n`;
  return {
    name: `prune: ${count.toLocaleString("en-US")} recordings`,
    files: many(count, (index) => [`run-${index}.jsonl`, entry("start") + entry("close")]),
    contenders: [{ name: "wiredbg", command: [...wiredbg, "prune", "--out", ".", "--older-than", "0"] }],
  };
}

export const SCENARIOS: Scenario[] = [list(500), list(5000), prune(1000), prune(10_000)];
