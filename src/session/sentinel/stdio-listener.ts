import net from "node:net";
import { bundledCommand } from "../../base/bundled.ts";
import { serveLines } from "../../wire/serve-lines.ts";
import type { Listener } from "./listener.ts";

/** The agent starts a bridge, which sends the key and then joins its stdio to this socket. */
export const stdioListener: Listener = (key, handlerFor) => ({
  server: net.createServer((socket) => {
    const connection = serveLines(socket, socket);
    connection.onNotification = ({ value }) => {
      if (value.method === key) connection.onRequest = handlerFor(socket);
    };
  }),
  offer: (name, port) => ({
    name,
    transport: "stdio",
    command: [...bundledCommand("sentinel-bridge"), String(port), key],
    env: {},
  }),
});
