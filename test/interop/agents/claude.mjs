export const claude = {
  id: "claude-acp",
  package: "@agentclientprotocol/claude-agent-acp",
  version: "0.117.1",
  bin: "claude-agent-acp",
  args: [],

  protocolVersions: [1, 2],
  loadsInOtherFolder: true,
  // Over ACP 2 it resumes there too, but with an empty replay.
  replaysInOtherFolder: [1],
  otherModel: "haiku",
  otherMode: "acceptEdits",

  configure: ({ url, key }) => ({
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: key,
      // Tool search would hide MCP tools from the model.
      ENABLE_TOOL_SEARCH: "false",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_ERROR_REPORTING: "1",
      DISABLE_AUTOUPDATER: "1",
    },
    // Left alone it starts in `auto`, which runs commands without asking.
    files: { ".claude/settings.json": { permissions: { defaultMode: "default" } } },
  }),
};
