// Runs a command against an instant MCP server on HTTP, and prints its milliseconds. Its argument URL is the server's.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { server, url } from "./http-server.mjs";

const [program, ...args] = process.argv.slice(2).map((word) => (word === "URL" ? url : word));
const started = performance.now();
[process.exitCode] = await once(spawn(program, args, { stdio: ["ignore", "ignore", "inherit"] }), "exit");
console.log(`${performance.now() - started} 0`);
server.close();
