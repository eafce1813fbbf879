// An MCP server on the official SDKs, over stdio: `node mcp-server.mjs legacy|modern|dual`.
const era = process.argv[2];

if (era === "legacy") {
  const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
  const { createLegacyServer } = await import("./mcp/legacy-server.mjs");
  await createLegacyServer().connect(new StdioServerTransport());
} else if (era === "modern" || era === "dual") {
  const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
  const { createModernServer } = await import("./mcp/modern-server.mjs");
  serveStdio(createModernServer, { legacy: era === "dual" ? "serve" : "reject" });
} else {
  console.error("usage: mcp-server.mjs legacy|modern|dual");
  process.exitCode = 2;
}
