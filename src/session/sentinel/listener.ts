import type net from "node:net";
import type { McpServerOffer } from "../../acp/calls.ts";
import type { RequestHandler } from "../../wire/answer.ts";

/** One transport of the sentinel. It serves only clients that know `key`. */
export type Listener = (
  key: string,
  handlerFor: (client: unknown) => RequestHandler,
) => {
  server: net.Server;
  offer(name: string, port: number, transport: McpServerOffer["transport"]): McpServerOffer;
};
