// Times round trips to an instant server through an HTTP proxy, and prints their median and the proxy's peak MB.
// Usage: http-proxy-host.mjs [COMMAND...]   In the command, URL stands for the server and PORT for the proxy's port.
import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { peakMbOf } from "./host-kit.mjs";
import { server, url } from "./http-server.mjs";

const CALLS = 5000;

const spare = net.createServer();
await once(spare.listen(0, "127.0.0.1"), "listening");
const { port } = spare.address();
await once(spare.close(), "close");
const [program, ...args] = process.argv.slice(2).map((word) => (word === "URL" ? url : word.replace(/PORT$/, port)));
const proxy = program && spawn(program, args, { stdio: "ignore" });
await delay(1000);

const times = [];
for (let id = 0; id < CALLS; id++) {
  const started = performance.now();
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const request = http.request(proxy ? `http://127.0.0.1:${port}/mcp` : url, { method: "POST", headers });
  request.end(JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: { name: "tool_0" } }));
  const [response] = await once(request, "response");
  if (JSON.parse(await text(response)).id !== id) throw new Error(`Call ${id} got another's answer.`);
  times.push(performance.now() - started);
}
console.log(times.sort((a, b) => a - b)[CALLS / 2], proxy ? peakMbOf(proxy.pid) : 0);
proxy?.kill();
server.close().closeAllConnections();
