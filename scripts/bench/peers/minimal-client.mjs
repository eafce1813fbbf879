// The floor for Node: it runs one turn, parses each line and splices it into a file. No masking, findings or reply.
// Usage: minimal-client.mjs FILE COMMAND...
import { spawn } from "node:child_process";
import fs from "node:fs";

const file = fs.openSync(process.argv[2], "w");
const child = spawn(process.argv[3], process.argv.slice(4), { stdio: ["pipe", "pipe", "ignore"] });
const methods = ["initialize", "session/new", "session/prompt"];
const send = (id) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method: methods[id - 1] })}\n`);
let unfinished = "";
child.stdout.setEncoding("utf8").on("data", (chunk) => {
  const lines = chunk.split("\n");
  lines[0] = unfinished + lines[0];
  unfinished = lines.pop();
  const head = `{"ts":"${new Date().toISOString()}","direction":"received","frame":`;
  if (lines.length > 0) fs.writeSync(file, lines.map((line) => `${head}${line}}\n`).join(""));
  for (const { id } of lines.map((line) => JSON.parse(line))) {
    if (id === methods.length) child.stdin.end();
    else if (id) send(id + 1);
  }
});
send(1);
