// Starts the command line from the bytecode that the build stored, which is faster than Node's compile cache.
import fs from "node:fs";
import path from "node:path";
import { bytecodeFileOf, chunkScript } from "../base/chunk-script.ts";

const folder = import.meta.dirname;
const modules = new Map<string, { exports: unknown }>();

function load(name: string): unknown {
  if (!name.startsWith("./")) return process.getBuiltinModule(name);
  const known = modules.get(name);
  if (known) return known.exports;
  const module = { exports: {} };
  modules.set(name, module);
  const chunk = path.join(folder, "chunks", name);
  chunkScript(chunk, fs.readFileSync(bytecodeFileOf(chunk))).runInThisContext()(module.exports, load, module, folder);
  return module.exports;
}

load("./main.cjs");
