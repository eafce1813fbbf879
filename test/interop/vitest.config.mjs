import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  cacheDir: "../../node_modules/.vite",
  test: {
    root: fileURLToPath(new URL(".", import.meta.url)),
    include: ["*.interop.mjs"],
    globalSetup: "harness/global-setup.mjs",
    // One command at a time, so that any new process in the namespace is that command's.
    fileParallelism: false,
    testTimeout: 180_000,
    reporters: "verbose",
  },
});
