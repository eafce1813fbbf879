export const gemini = {
  id: "gemini",
  package: "@google/gemini-cli",
  version: "0.72.0",
  bin: "gemini",
  args: ["--acp"],

  protocolVersions: [1],
  loadsInOtherFolder: false,
  otherModel: "gemini-2.5-pro",
  otherMode: "autoEdit",

  configure: ({ url, key }) => ({
    env: {
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: key,
      GEMINI_MODEL: "gemini-2.5-flash",
      // In an untrusted folder it never contacts MCP servers.
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    },
    files: {
      ".gemini/settings.json": {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false },
      },
    },
  }),
};
