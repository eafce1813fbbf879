export const codex = {
  id: "codex-acp",
  package: "@agentclientprotocol/codex-acp",
  version: "2.14.1",
  // The adapter accepts a range of the program that does the work.
  alsoInstall: ["@openai/codex@0.177.4"],
  bin: "codex-acp",
  args: [],

  protocolVersions: [1, 2],
  loadsInOtherFolder: true,
  replaysInOtherFolder: [1, 2],
  otherModel: "gpt-6.3-astra",
  otherMode: "workspace-write",

  configure: ({ url, key }) => ({
    env: { MOCK_API_KEY: key, INITIAL_AGENT_MODE: "read-only" },
    files: {
      ".codex/config.toml": `
model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
# By default a turn starts without the MCP servers that take more than a second.
mcp_optional_startup_grace_ms = 30000
chatgpt_base_url = "${url}/chatgpt"
model_providers.mock = { name = "mock", base_url = "${url}/v1", wire_api = "responses", env_key = "MOCK_API_KEY" }
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { plugins = false, apps = false }
`,
    },
  }),
};
