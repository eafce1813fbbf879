// Times one use of an MCP server, and prints the median milliseconds and the server's peak MB.
// Usage: serve-client.mjs PLAN COMMAND…
// PLAN is JSON. `timed` is a call as [tool, args], made `times` times, each time after the calls in `each`.
// The calls in `first` are made once. A call with a third member is sent that many times at once.
import { spawn } from "node:child_process";
import readline from "node:readline";
import { peakMbOf } from "./host-kit.mjs";

const [plan, program, ...words] = process.argv.slice(2);
const { first = [], each = [], timed, times = 1 } = JSON.parse(plan);
const child = spawn(program, words, { stdio: ["pipe", "pipe", "inherit"] });
const lines = readline.createInterface({ input: child.stdout })[Symbol.asyncIterator]();
let id = 0;
let handle;

async function request(method, params, copies = 1) {
  for (let n = 0; n < copies; n++) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
  }
  for (let n = 0; n < copies; n++) {
    const { result } = JSON.parse((await lines.next()).value);
    if (!result || result.isError) throw new Error(`${params.name} failed: ${JSON.stringify(result)}`);
    handle = result.structuredContent?.handle ?? handle;
  }
}

/** `handle: true` stands for the latest handle. */
const use = ([name, args = {}, copies]) =>
  request("tools/call", { name, arguments: args.handle ? { ...args, handle } : args }, copies);

await request("initialize", {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "bench", version: "1" },
});
for (const call of first) await use(call);
const taken = [];
for (let n = 0; n < times; n++) {
  for (const call of each) await use(call);
  const started = performance.now();
  await use(timed);
  taken.push(performance.now() - started);
}
console.log(taken.sort((a, b) => a - b)[times >> 1], peakMbOf(child.pid));
child.stdin.end();
