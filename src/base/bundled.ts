import path from "node:path";

/** The command for one of the small programs that the build puts beside wiredbg itself. */
export function bundledCommand(program: "demo-acp" | "demo-mcp" | "sentinel-bridge"): string[] {
  return [process.execPath, path.join(import.meta.dirname, `${program}.cjs`)];
}
