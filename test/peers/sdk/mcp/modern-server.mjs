import { Server } from "@modelcontextprotocol/server";
import { CAPABILITIES, HANDLERS, SERVER_INFO } from "./definition.mjs";

/** The server on SDK 2.x. Whatever serves it decides which eras it speaks. */
export function createModernServer() {
  const server = new Server(SERVER_INFO, { capabilities: CAPABILITIES });
  for (const [method, handle] of Object.entries(HANDLERS)) {
    server.setRequestHandler(method, ({ params }) => handle(params));
  }
  return server;
}
