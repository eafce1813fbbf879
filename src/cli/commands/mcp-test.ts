import { bundledCommand } from "../../base/bundled.ts";
import { UsageError } from "../../base/errors.ts";
import type { McpTestOptions, McpTestSink } from "../../jobs/mcp-test/mcp-test.ts";
import { resolveTarget } from "../../targets/resolve.ts";
import type { Target } from "../../targets/target.ts";
import type { CommandSpec } from "../command.ts";
import { addFormat, addTarget, type RunFlags } from "../flags.ts";
import { note, printToStderr, progress } from "../output.ts";
import { conclude, runSink } from "../run-sink.ts";
import { jsonObject, repeated } from "../values.ts";

interface Flags extends RunFlags, McpTestOptions {
  root?: string[];
  format?: "text" | "json" | "junit";
  serverCommand?: string;
  serverArg?: string[];
}

const PROGRESS_EVERY_MS = 50;
const OWN_SMOKE = '[{"tool":"ping","expect_exists":["structuredContent.version"]},{"tool":"handles"}]';

export const MCP_TEST: CommandSpec = {
  name: "mcp-test",
  summary: "test an MCP server: list its tools, call one, or run a flow",
  page: "mcp-test.md",
  examples: [
    "mcp-test -- node server.js",
    `mcp-test demo-mcp --tool add --tool-args '{"a":1,"b":2}'`,
    "mcp-test my-server --calls @flow.json --format junit",
  ],
  define(command, invocation) {
    command
      .optionsGroup("Calls:")
      .option("--tool <name>", "call this tool")
      .option("--tool-args <json>", "its arguments, sent as typed", jsonObject)
      .option("--calls <json|@file>", "run a flow of calls on one connection")
      .option("--each-tool", "call each read-only tool with made-up arguments, and with invalid ones")
      .option("--allow <glob>", "let --each-tool call these tools too (repeatable)", repeated)
      .option("--read-only", "refuse to call any tool that is not marked read-only")
      .option("--no-smoke", "leave out the target's smoke flow")
      .option("--save-media <dir>", "write images, audio and blobs to files")
      .optionsGroup("Answers to the server:")
      .option("--root <dir>", "offer this root (repeatable)", repeated)
      .option("--elicit <json>", "accept elicitations with this content (default: decline)", jsonObject)
      .option("--sample <text>", "answer sampling requests with this text");
    addTarget(command, { only: "mcp" })
      .optionsGroup("Target:")
      .option("--server-command <program>", "the program to run, in place of a name")
      .option("--server-arg <word>", "an argument for it (repeatable)", repeated);
    addFormat(command, ["junit"], "text on a terminal, else json").action(
      async (name: string | undefined, flags: Flags) => {
        const format = flags.json ? "json" : (flags.format ?? (process.stdout.isTTY ? "text" : "json"));
        invocation.json = format === "json";
        const [{ mcpTest }, { renderMcpTest, renderMcpTestJunit }] = await Promise.all([
          import("../../jobs/mcp-test/mcp-test.ts"),
          import("../../render/tool-runs.ts"),
        ]);
        const given = await targetOf(name, flags, invocation.argv);
        const target = given ?? ownServer();
        if (!given) note("No target is given, so this tests wiredbg's own server.");
        const options = { ...flags, roots: flags.root, smokeCalls: given ? undefined : OWN_SMOKE };
        progress(`testing ${target.id}…`);
        const result = await mcpTest(target, options, await sinkFor(flags), invocation.signal);
        const render = format === "junit" ? renderMcpTestJunit : renderMcpTest;
        conclude(result, { ...flags, json: invocation.json }, () => render(result));
      },
    );
  },
};

async function targetOf(
  name: string | undefined,
  flags: Flags,
  argv: string[] | undefined,
): Promise<Target | undefined> {
  const { serverCommand, serverArg = [] } = flags;
  if (serverCommand === undefined && serverArg.length > 0) throw new UsageError("--server-arg needs --server-command.");
  if (serverCommand !== undefined && argv) throw new UsageError("Give --server-command or -- cmd args, not both.");
  if ([name, argv, serverCommand, flags.exec, flags.url, flags.config].every((way) => way === undefined))
    return undefined;
  return resolveTarget({
    ...flags,
    nameOrUrl: name,
    argv: serverCommand === undefined ? argv : [serverCommand, ...serverArg],
  });
}

/** With no target, wiredbg tests itself. */
function ownServer(): Target {
  const command = [...bundledCommand("wiredbg"), "serve"];
  return { id: "wiredbg-serve", protocol: "mcp", source: "catalogue", command, env: {}, cwd: process.cwd() };
}

async function sinkFor(flags: Flags): Promise<McpTestSink> {
  const { renderServerTalk } = await import("../../render/server-talk.ts");
  const sink = await runSink(flags);
  let calls = 0;
  let shownAt = 0;
  return {
    ...sink,
    toolRun: ({ name }) => {
      calls++;
      // A terminal takes longer to draw a line than a quick server takes to answer.
      if (performance.now() - shownAt < PROGRESS_EVERY_MS) return;
      shownAt = performance.now();
      progress(`call ${calls}: ${name}`);
    },
    entries:
      sink.entries ??
      ((entries) => {
        const talk = entries.map(renderServerTalk).join("");
        if (talk) printToStderr(talk);
      }),
  };
}
