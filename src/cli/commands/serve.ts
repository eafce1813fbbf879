import type { ServeOptions } from "../../serve/studio.ts";
import type { CommandSpec } from "../command.ts";
import { addFlags } from "../flags.ts";
import { note } from "../output.ts";
import { count } from "../values.ts";

export const SERVE: CommandSpec = {
  name: "serve",
  summary: "be an MCP server through which a coding agent drives targets",
  page: "serve.md",
  examples: ["serve", "serve --config wiredbg.json --out recordings"],
  define(command, invocation) {
    command
      .optionsGroup("What the client may do:")
      .option("--allow-exec", "let the client start any command or URL, not only registered targets")
      .option("--read-only", "offer only the tools that read")
      .option("--max-handles <n>", "how many peers may be open at once", count, 8);
    addFlags(command, ["config", "stateOut", "noRedact", "logLevel"]).action(async (flags: ServeOptions) => {
      const { serve } = await import("../../serve/serve.ts");
      if (process.stdin.isTTY)
        note("Serving MCP on stdin and stdout. This command belongs in a host's config; Ctrl-D ends it.");
      const allEnded = await serve(flags, process.stdin, process.stdout, invocation.signal);
      // The exit hook kills what is left, which it could not do once the host had killed wiredbg.
      if (!allEnded) process.exit();
    });
  },
};
