import fs from "node:fs";
import path from "node:path";
import v8 from "node:v8";
import { build } from "rolldown";
import { bytecodeFileOf, chunkScript } from "../src/base/chunk-script.ts";

/** Each `import()` starts a chunk. CommonJS, since it loads faster. Returns the files that went in. */
async function bundle(entry: string, dir: string): Promise<string[]> {
  const { output } = await build({
    input: entry,
    platform: "node",
    resolve: { mainFields: ["module", "main"] },
    transform: { target: "node26" },
    output: {
      dir,
      format: "cjs",
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name].cjs",
      dynamicImportInCjs: false,
      externalLiveBindings: false,
      // Names stay, for stack traces and profiles.
      minify: { compress: true, mangle: false },
    },
  });
  return output.flatMap((file) => (file.type === "chunk" ? file.moduleIds : []));
}

function storeBytecode(chunk: string): void {
  // By itself V8 compiles a function on its first call. The flag must be back before the bytecode is stamped with it.
  v8.setFlagsFromString("--no-lazy");
  const script = chunkScript(chunk);
  v8.setFlagsFromString("--lazy");
  fs.writeFileSync(bytecodeFileOf(chunk), script.createCachedData());
}

const filesIn = (folder: string): string[] =>
  fs
    .readdirSync(folder, { withFileTypes: true })
    .flatMap((item) => (item.isFile() ? path.resolve(folder, item.name) : []));

fs.rmSync("dist", { recursive: true, force: true });
fs.mkdirSync("dist");
const inputs: string[] = [];
// Each of these writes to dist/, and returns the files that it built from, for their licences.
for (const file of filesIn("scripts/generate")) {
  inputs.push(...(await (await import(`./generate/${path.basename(file)}`)).generate()));
}
// The schema compiler is loaded by a fold, which cannot wait for an `import()`.
for (const entry of [...filesIn("src/programs"), "src/analysis/schema/compile.chunk.ts"])
  inputs.push(...(await bundle(entry, "dist")));
inputs.push(...(await bundle("src/cli/main.ts", "dist/chunks")));
for (const chunk of filesIn("dist/chunks")) storeBytecode(chunk);

const packages = new Set(
  inputs.flatMap(
    (input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(fs.existsSync(input) ? fs.realpathSync(input) : "") ?? [],
  ),
);
const notices = [...packages].sort().map((folder) => {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
  const file = fs.readdirSync(folder).find((candidate) => /^licen[cs]e/i.test(candidate));
  return `${name} ${version} (${license})\n\n${file ? fs.readFileSync(path.join(folder, file), "utf8") : ""}`;
});
fs.writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join(`\n${"-".repeat(80)}\n`));
