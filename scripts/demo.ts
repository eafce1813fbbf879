import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "shlex";
import { clip } from "../src/base/wording.ts";

function wiredbg(...args: string[]): string {
  const output = execFileSync(process.execPath, ["bin/wiredbg.js", ...args], { encoding: "utf8" });
  console.log(`$ wiredbg ${join(args)}\n${output}`);
  return output;
}

wiredbg("probe", "demo-mcp");
wiredbg("probe", "demo-acp");
const file = /^jsonl: +(.+)$/m.exec(wiredbg("prompt", "demo-acp", "--prompt", "hello, wire"))?.[1] ?? "";
console.log(`The recording, with long lines cut: ${file}`);
for (const line of fs.readFileSync(file, "utf8").trimEnd().split("\n")) console.log(clip(line, 200));
