import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { ClientRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { CAPABILITIES, HANDLERS, SERVER_INFO } from "./definition.mjs";

/** The server on SDK 1.x, not yet connected to a transport. */
export function createLegacyServer() {
  const server = new Server(SERVER_INFO, { capabilities: CAPABILITIES });
  // This SDK registers a handler under its request's schema, not its method name.
  for (const schema of ClientRequestSchema.options) {
    const handle = HANDLERS[schema.shape.method.value];
    if (handle) server.setRequestHandler(schema, ({ params }) => handle(params));
  }
  return server;
}
