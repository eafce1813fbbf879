import fs from "node:fs";
import path from "node:path";
import type { McpServerOffer } from "../acp/calls.ts";
import { UsageError } from "../base/errors.ts";
import { findProgram } from "../wire/spawn-error.ts";
import { launchOf, type Target } from "./target.ts";

/** A registered MCP server, in the form in which an agent can start it. */
export function offerOf(server: Target): McpServerOffer {
  const { id: name, remote, command, env } = server;
  if (server.problem) throw new UsageError(server.problem);
  if (server.protocol !== "mcp") throw new UsageError(`--mcp needs an MCP server, and ${name} is an ACP agent.`);
  if (remote) return { name, ...remote };
  const cwd = server.cwd ?? process.cwd();
  // An agent never says that a server's program is missing, and ACP wants its absolute path.
  const program = findProgram(launchOf(server, cwd));
  if (!program) throw new UsageError(`The command of the MCP server ${name} was not found: "${command[0]}".`);
  return { name, transport: "stdio", command: [program, ...command.slice(1).map((word) => anchored(word, cwd))], env };
}

/** ACP has no folder for a server, so a relative path to a file would break in the agent's. */
function anchored(argument: string, cwd: string): string {
  const [, flag = "", value = ""] = /^(--[\w-]+=)?(.*)$/s.exec(argument) ?? [];
  const full = path.resolve(cwd, value);
  // A bare word is more often a subcommand than the folder of the same name.
  return /[./\\]/.test(value) && fs.existsSync(full) && !path.isAbsolute(value) ? flag + full : argument;
}
