import http from "node:http";
import { text } from "node:stream/consumers";
import { isObject, parseJson } from "../../json/value.ts";
import { respond } from "../../wire/answer.ts";
import { kindOf, type Message } from "../../wire/message.ts";
import type { Listener } from "./listener.ts";

/** Streamable HTTP without sessions, which suits both eras, and the older HTTP+SSE. */
export const httpListener: Listener = (key, handlerFor) => {
  const streams = new Map<string, http.ServerResponse>();

  async function serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<unknown> {
    const { url = "", method } = request;
    if (method === "GET" && url === `/${key}/sse`) {
      const endpoint = `/${key}/messages/${streams.size}`;
      streams.set(endpoint, response);
      return response
        .writeHead(200, { "content-type": "text/event-stream" })
        .write(`event: endpoint\ndata: ${endpoint}\n\n`);
    }
    const stream = streams.get(url);
    if (!stream && url !== `/${key}/mcp`) return response.writeHead(404).end();
    if (method !== "POST") return response.writeHead(405, { allow: "POST" }).end();
    const body = parseJson(await text(request));
    if (!isObject(body?.value)) return response.writeHead(400).end();
    if (kindOf(body.value) !== "request") return response.writeHead(202).end();
    const answer = await respond(body as Message, handlerFor(stream ?? request.socket));
    if (!stream) return response.writeHead(200, { "content-type": "application/json" }).end(answer);
    stream.write(`event: message\ndata: ${answer}\n\n`);
    return response.writeHead(202).end();
  }

  return {
    server: http.createServer((request, response) => serve(request, response).catch(() => response.destroy())),
    offer: (name, port, transport) => ({
      name,
      transport: transport === "sse" ? "sse" : "http",
      url: `http://127.0.0.1:${port}/${key}/${transport === "sse" ? "sse" : "mcp"}`,
      headers: {},
    }),
  };
};
