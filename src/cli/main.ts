import { Command } from "commander";
import { IDENTITY } from "../base/identity.ts";
import { enableLog } from "../base/log.ts";
import { prepareArguments } from "./arguments.ts";
import type { Invocation } from "./command.ts";
import { COMMAND_GROUPS } from "./commands/index.ts";
import { HELP_STYLE, helpFooter } from "./help.ts";
import { interruptSignal } from "./interrupts.ts";

const EXAMPLES = [
  "probe demo-acp            # try it on a bundled agent",
  "probe -- node server.js   # what does it advertise, or why does it fail?",
  "record -- node server.js  # in a host's config: capture a real client",
  "lint                      # what went wrong in the newest recording?",
  "mcp-test --help           # a command's flags and examples",
];

function buildProgram([first, second]: string[], invocation: Invocation): Command {
  const program = new Command(IDENTITY.name)
    .usage("<command> [options]")
    .description("Record and probe the raw JSON-RPC of MCP servers and ACP agents.")
    .version(IDENTITY.version, "-V, --version", "print the version")
    .enablePositionalOptions()
    .exitOverride()
    .configureHelp(HELP_STYLE)
    .configureOutput({ outputError: () => {} })
    .addHelpText("after", () => helpFooter(EXAMPLES, "README.md"))
    .hook("preAction", async (_program, command) => {
      const { logLevel } = command.opts();
      if (logLevel) await enableLog(logLevel);
    });
  for (const [heading, specs] of Object.entries(COMMAND_GROUPS)) {
    for (const { name, summary, page, examples, define } of specs) {
      const command = program.command(name).description(summary).helpGroup(heading);
      if (name !== (first === "help" ? second : first)) continue;
      define(command.addHelpText("after", helpFooter(examples, `docs/${page}`)), invocation);
    }
  }
  return program;
}

const typed = process.argv.slice(2);
const invocation: Invocation = { signal: interruptSignal() };
const program = buildProgram(typed, invocation);
const command = program.commands.find((candidate) => candidate.name() === typed[0]);
const { words, argv } = prepareArguments(typed, command?.options ?? []);
invocation.argv = argv;
const asksForJson = words.some((word, at) => word === "--json" || (word === "--format" && words[at + 1] === "json"));
// Nothing calls process.exit, so a slow reader still gets all of stdout.
program
  .parseAsync(words, { from: "user" })
  .catch(async (error) => (await import("./failure.ts")).reportFailure(error, command, invocation.json ?? asksForJson));
