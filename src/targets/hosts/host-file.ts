import path from "node:path";
import { parseEnv } from "node:util";
import type * as z from "zod";
import { UsageError } from "../../base/errors.ts";
import type { UserFile } from "../../json/user-file.ts";
import { asObject, objectsIn } from "../../json/value.ts";
import { httpUrl } from "../../wire/http/headers.ts";
import { hostEntrySchema, sectionSchema } from "../config-schema.ts";
import { asText, brokenEntry, type FileTarget, namesIn } from "../file-target.ts";
import type { Target } from "../target.ts";
import type { HostFile } from "./locations.ts";
import { sectionsOf } from "./sections.ts";
import { Variables } from "./variables.ts";

type HostEntry = z.infer<typeof hostEntrySchema>;

/** The targets in an MCP host's file. */
export function fromHostFile(config: UserFile, place: HostFile): FileTarget[] {
  const content = asObject(config.as(sectionSchema));
  const inputs = objectsIn(content.inputs ?? asObject(content.mcp).inputs);
  return sectionsOf(place, content).flatMap(({ keys, protocol, personal, disables }) =>
    (config.as(sectionSchema, ...keys) ? namesIn(config, ...keys) : []).map((id): FileTarget => {
      const named = { id, protocol, source: place.file, host: place.host, personal };
      try {
        const entry = config.as(hostEntrySchema, ...keys, id);
        const variables = new Variables(place, inputs);
        const launch = launchIn(entry, place, variables);
        const lack = variables.missing[0] ?? lackOf(launch, place);
        return {
          ...named,
          ...launch,
          secrets: variables.secrets,
          disabled: entry.disabled || entry.enabled === false || disables?.(id),
          incomplete: lack !== undefined,
          problem: lack && config.errorAt([...keys, id], `"${id}" cannot run. ${lack}`).message,
        };
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        return brokenEntry(named, error);
      }
    }),
  );
}

type Launching = Pick<Target, "command" | "env" | "cwd" | "remote" | "masked">;

function launchIn(entry: HostEntry, { workspace }: HostFile, variables: Variables): Launching {
  const url = entry.type === "stdio" ? undefined : entry.httpUrl || entry.url || entry.serverUrl;
  if (url) {
    const remote = remoteIn(entry, variables.expand(url), variables);
    return { command: [], env: {}, remote, masked: { command: [], url: variables.masked(url) } };
  }
  // Zed's older form has the whole launch under `command`.
  const command = entry.command ?? [];
  const nested = typeof command === "object" && "path" in command ? command : undefined;
  const program = nested ? [nested.path] : [command].flat();
  const words =
    program.length === 0
      ? []
      : [...program, ...((nested ?? entry).args ?? [])].map((word) => variables.withHome(String(word)));
  const envFile = entry.envFile ? parseEnv(variables.read(variables.expand(entry.envFile), workspace)) : {};
  for (const [name, value = ""] of Object.entries(envFile)) variables.keep(name, value);
  return {
    command: words.map((word) => variables.expand(word)),
    masked: { command: words.map((word) => variables.masked(word)) },
    env: { ...asText(envFile), ...expandAll(nested?.env ?? entry.env ?? entry.environment, variables) },
    cwd: path.resolve(workspace, variables.expand(variables.withHome(entry.cwd ?? "."))),
  };
}

function remoteIn(entry: HostEntry, url: string, variables: Variables): Target["remote"] {
  const headers = expandAll(entry.headers ?? entry.http_headers, variables);
  // Codex names variables in place of expanding them.
  for (const [header, name] of Object.entries(entry.env_http_headers ?? {})) {
    const value = process.env[name];
    if (value) headers[header] = variables.keep(name, value);
  }
  const tokenName = entry.bearer_token_env_var;
  if (tokenName) {
    const token = process.env[tokenName];
    if (token) headers.Authorization = `Bearer ${variables.keep(tokenName, token)}`;
    else variables.missing.push(`It needs a token: set ${tokenName}.`);
  }
  const inferred = !entry.httpUrl && (entry.type ?? "remote") === "remote";
  const sse = inferred ? /\/sse\/?(?:\?|$)/.test(url) : entry.type === "sse";
  return { transport: sse ? "sse" : "http", url, headers };
}

function expandAll(written: HostEntry["env"], variables: Variables): Record<string, string> {
  return Object.fromEntries(Object.entries(asText(written)).map(([name, text]) => [name, variables.expand(text)]));
}

function lackOf({ command, remote }: Launching, { host }: HostFile): string | undefined {
  if (!remote) {
    if (command[0]) return undefined;
    const provided = host === "zed" ? ": Zed gets it from an extension or from the ACP registry" : "";
    return `It has no command and no url${provided}.`;
  }
  return httpUrl(remote.url) ? undefined : "Its url is not an http:// or https:// URL. Is a variable in it unset?";
}
