// The flags that several commands share, each defined once.
import { type Command, Option } from "commander";
import type { Protocol } from "../analysis/handshake.ts";
import { LOG_LEVELS } from "../base/log.ts";
import type { RunOptions } from "../session/options.ts";
import type { TargetChoice } from "../targets/resolve.ts";
import { assignment, count, duration, jsonObject, positiveDuration, protocolVersion, repeated } from "./values.ts";

export interface RunFlags extends RunOptions, Pick<TargetChoice, "exec" | "config" | "url" | "header"> {
  json?: boolean;
  verbose?: boolean;
}

type Parser = (text: string) => unknown;
type Flag = [flags: string, description: string, values?: Parser | readonly string[], preset?: unknown];

const GROUPS = {
  "Session:": {
    prompt: ["--prompt <text>", "a turn's prompt, or - for stdin (repeatable)", repeated],
    model: ["--model <id>", "choose this model first"],
    mode: ["--mode <id>", "choose this mode first"],
    set: ["--set <ID=VALUE>", "set another config option (repeatable)", assignment],
    mcp: ["--mcp <name>", "hand the agent this registered MCP server (repeatable)", repeated],
    linger: ["--linger <duration>", "keep recording this long after the last turn", duration],
  },
  "Target:": {
    exec: ["--exec <command>", "the command to run, with shell-style quotes but no shell"],
    url: ["--url <url>", "an MCP server on HTTP, in place of a command"],
    header: ["--header <NAME: VALUE>", "send this HTTP header (repeatable)", repeated],
    config: ["--config <file>", "a file of targets, searched first"],
    env: ["--env <NAME=VALUE>", "add to the child's environment (repeatable)", assignment],
    workdir: ["--workdir <dir>", "the child's folder, and the ACP cwd in place of a temporary one"],
  },
  "Client:": {
    timeout: ["--timeout <duration>", "limit for the whole run, as 45s or 1m30s", positiveDuration],
    protocol: ["--protocol <name>", "what the peer speaks (default: find out)", ["acp", "mcp"]],
    protocolVersion: ["--protocol-version <version>", "offer only this version", protocolVersion],
    clientCapabilities: ["--client-capabilities <json>", "send these in place of wiredbg's own", jsonObject],
    auth: ["--auth <method>", "log in to an agent with this auth method first"],
    permission: ["--permission <answer>", "answer permission requests (default: refuse)", ["allow", "reject", "ask"]],
    fs: ["--fs <access>", "serve an agent files, inside the workdir only", ["read", "write"]],
  },
  "Recording:": {
    out: ["--out <dir>", "the folder for recordings", undefined, "recordings"],
    stateOut: ["--out <dir>", "the folder for recordings (default: the state folder)"],
    file: ["--file <path>", "the recording's exact path"],
    stderr: ["--stderr", "record the child's stderr (the default)", undefined, true],
    noStderr: ["--no-stderr", "leave it out of the recording"],
  },
  "Input:": {
    searchIn: ["--out <dir>", "where to look for the newest (default: ./recordings and the state folder)"],
    conn: ["--conn <n>", "the recording's connection to take (default: the busiest)", count],
  },
  "Output:": {
    json: ["--json", "print the result as one JSON object"],
    strict: ["--strict", "also fail on any error or warning finding"],
    noRedact: ["--no-redact", "leave secrets unmasked"],
    verbose: ["--verbose", "mirror the recording to stderr"],
    logLevel: ["--log-level <level>", "own diagnostics on stderr: error to trace", LOG_LEVELS],
  },
} satisfies Record<string, Record<string, Flag>>;

type Groups = typeof GROUPS;
export type FlagName = { [Heading in keyof Groups]: keyof Groups[Heading] }[keyof Groups];
/** Descriptions that differ for one command. */
export type Reworded = { [Name in FlagName]?: string };

export const SESSION: FlagName[] = ["prompt", "model", "mode", "set"];
export const OUTPUT: FlagName[] = ["json", "noRedact", "logLevel"];
/** For commands that start peers. */
export const RUN: FlagName[] = [
  ...OUTPUT,
  "strict",
  "verbose",
  "header",
  "config",
  "env",
  "workdir",
  "timeout",
  "protocol",
  "protocolVersion",
  "clientCapabilities",
  "out",
  "stderr",
  "noStderr",
];
const ONE_PEER: FlagName[] = [...RUN, "exec", "url", "auth", "permission", "fs", "file"];
// Accepted, so that a misuse gets a better error than "unknown option".
const POINTLESS: Record<Protocol, string[]> = {
  acp: ["protocol", "url", "header"],
  mcp: ["protocol", "auth", "permission", "fs"],
};

export function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices);
}

/** Adds them under their headings, in the order above. */
export function addFlags(command: Command, names: FlagName[], reworded: Reworded = {}): Command {
  for (const [heading, group] of Object.entries<Record<string, Flag>>(GROUPS)) {
    for (const [name, [flags, description, values, preset]] of Object.entries(group)) {
      if (!names.includes(name as FlagName)) continue;
      const option = new Option(flags, reworded[name as FlagName] ?? description).default(preset).helpGroup(heading);
      command.addOption(
        typeof values === "object" ? option.choices(values) : values ? option.argParser(values) : option,
      );
    }
  }
  return command;
}

/** For commands that talk to one peer, perhaps `only` of one protocol. */
export function addTarget(command: Command, { only, more = [] }: { only?: Protocol; more?: FlagName[] } = {}): Command {
  command
    .usage(`[options] <name | --exec 'cmd args'${only === "acp" ? "" : " | --url URL"} | -- cmd args>`)
    .argument("[name]", `a target from \`wiredbg list\`${only === "acp" ? "" : ", or a URL"}`);
  return hideFlags(addFlags(command, [...ONE_PEER, ...more]), only ? POINTLESS[only] : []);
}

/** `--format json` is another way to say `--json`, which wins over any other format. */
export function addFormat(command: Command, others: string[], preset = "text"): Command {
  const option = choice("--format <name>", `the form of the result (default: ${preset})`, ["text", "json", ...others]);
  return command.addOption(option.helpGroup("Output:")).hook("preAction", () => {
    if (command.opts().format === "json") command.setOptionValue("json", true);
  });
}

export function hideFlags(command: Command, attributes: string[]): Command {
  for (const option of command.options) if (attributes.includes(option.attributeName())) option.hideHelp();
  return command;
}
