import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";

fs.rmSync("dist", { recursive: true, force: true });

const common = {
  outdir: "dist",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  metafile: true,
  minifyWhitespace: true,
  minifySyntax: true,
  // Bundled CommonJS packages still require Node's own modules.
  banner: {
    js: 'import{createRequire as __requireFrom}from"node:module";const require=__requireFrom(import.meta.url);',
  },
} satisfies Parameters<typeof build>[0];

const programs = fs.readdirSync("src/programs").map((file) => `src/programs/${file}`);
const builds = await Promise.all([
  build({ ...common, entryPoints: { wiredbg: "src/cli/main.ts" }, splitting: true }),
  // Apart from the command line, so that what they share with it does not cut its chunks smaller.
  build({ ...common, entryPoints: programs }),
]);

const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
const notices = [...packages].sort().map((folder) => {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
  const file = fs.readdirSync(folder).find((candidate) => /^licen[cs]e/i.test(candidate));
  return `${name} ${version} (${license})\n\n${file ? fs.readFileSync(path.join(folder, file), "utf8") : ""}`;
});
fs.writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join(`\n${"-".repeat(80)}\n`));
