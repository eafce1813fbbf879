import { fileURLToPath } from "node:url";

/** The command for one of the small programs that the build puts beside every chunk. */
export function bundledCommand(program: "demo-acp" | "demo-mcp" | "sentinel-bridge"): string[] {
  return [process.execPath, fileURLToPath(new URL(`./${program}.js`, import.meta.url))];
}
