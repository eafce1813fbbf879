import { bundledCommand } from "../base/bundled.ts";
import type { Target } from "./target.ts";

const NPX = "npx --yes --prefer-offline";

// The ids and commands that acpdbg users already type.
const AGENTS: [id: string, name: string, command: string][] = [
  ["amp-acp", "Amp", "npx -y amp-acp"],
  ["auggie", "Auggie", "auggie --acp --allow-indexing"],
  ["claude-acp", "Claude", `${NPX} @agentclientprotocol/claude-agent-acp`],
  ["codex-acp", "Codex", `${NPX} @agentclientprotocol/codex-acp`],
  ["copilot-acp", "Copilot", `${NPX} @github/copilot --acp`],
  ["cursor-acp", "Cursor", "cursor-agent acp"],
  ["devin-acp", "Devin", "devin acp"],
  ["droid-acp", "Droid", "npx -y droid exec --output-format acp"],
  ["gemini", "Gemini", `${NPX} @google/gemini-cli --acp`],
  ["grok-acp", "Grok", "grok --no-auto-update agent stdio"],
  ["hermes-acp", "Hermes", "hermes acp"],
  ["iflow-acp", "iFlow (beta)", "npx -y @iflow-ai/iflow-cli --experimental-acp"],
  ["kilocode-acp", "Kilocode", "npx -y @kilocode/cli acp"],
  ["kimi-acp", "Kimi", "kimi acp"],
  ["kiro-acp", "Kiro", "kiro-cli-chat acp"],
  ["omp-acp", "omp", "omp acp"],
  ["opencode-acp", "OpenCode", `${NPX} opencode-ai acp --print-logs --log-level ERROR`],
  ["pi-acp", "Pi", "npx -y pi-acp"],
  ["qoder-acp", "Qoder", "qodercli --acp"],
  ["qwen-acp", "Qwen", "npx -y @qwen-code/qwen-code --acp"],
  ["trae-acp", "Trae", "traecli acp serve"],
];

export function catalogue(): Target[] {
  const common = { source: "catalogue", env: {}, protocol: "acp" } as const;
  return [
    ...AGENTS.map(([id, displayName, command]) => ({ ...common, id, displayName, command: command.split(" ") })),
    { ...common, id: "demo-acp", displayName: "Demo agent", command: bundledCommand("demo-acp") },
    { ...common, id: "demo-mcp", displayName: "Demo server", command: bundledCommand("demo-mcp"), protocol: "mcp" },
  ];
}
