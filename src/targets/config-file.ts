import path from "node:path";
import type * as z from "zod";
import type { Protocol } from "../analysis/handshake.ts";
import { UsageError } from "../base/errors.ts";
import { UserFile } from "../json/user-file.ts";
import { readUserText } from "../json/user-text.ts";
import { asObject } from "../json/value.ts";
import { entrySchema, outlineSchema, registeredAgentSchema } from "./config-schema.ts";
import { asText, brokenEntry, type FileTarget, namesIn } from "./file-target.ts";
import { fromHostFile } from "./hosts/host-file.ts";
import { hostAt } from "./hosts/locations.ts";
import { recogniseHost } from "./hosts/recognise.ts";
import type { Target } from "./target.ts";

const CODEX_TABLE = /^[ \t]*\[?[ \t]*mcp_servers\b/m;

/** The targets in a `wiredbg.json`, in an MCP host's file, or in the ACP registry's index. */
export async function readConfigFile(file: string, place = hostAt(file)): Promise<FileTarget[]> {
  const text = readUserText(file);
  const workspace = path.resolve(path.dirname(file));
  if (place ? place.host === "codex" : file.endsWith(".toml") || CODEX_TABLE.test(text)) {
    const { TomlFile } = await import("./hosts/toml-file.ts");
    return fromHostFile(new TomlFile(file, text), place ?? { host: "codex", file, workspace });
  }
  const config = new UserFile(file, text, { bigIntegersAsText: true });
  if (place) return fromHostFile(config, place);
  const content = asObject(config.value);
  if (Array.isArray(content.agents)) return fromRegistry(config, file);
  const host = recogniseHost(file, content);
  return host ? fromHostFile(config, { host, file, workspace }) : fromOwnFile(config, file);
}

function fromOwnFile(config: UserFile, file: string): Target[] {
  const { agents = {} } = config.as(outlineSchema);
  const read = (section: string, protocol: Protocol, id: string): Target => {
    try {
      if (protocol === "mcp" && Object.hasOwn(agents, id))
        throw new UsageError(`${file}: "${id}" names both an agent and a server`);
      const entry = config.as(entrySchema, section, id);
      return { ...fromEntry(id, entry, protocol, file), smoke: smokeOf(entry, file, [section, id, "smoke"]) };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return brokenEntry({ id, protocol, source: file }, error);
    }
  };
  return [
    ...namesIn(config, "agents").map((id) => read("agents", "acp", id)),
    ...namesIn(config, "mcpServers").map((id) => read("mcpServers", "mcp", id)),
  ];
}

function smokeOf({ smoke }: z.infer<typeof entrySchema>, file: string, keys: string[]): Target["smoke"] {
  if (typeof smoke === "string") return { file: path.resolve(path.dirname(file), smoke), keys: [] };
  return smoke && { file, keys };
}

function fromEntry(id: string, entry: z.infer<typeof entrySchema>, protocol: Protocol, source: string): Target {
  const { command, args = [], url, type } = entry;
  return {
    id,
    protocol,
    source,
    command: command === undefined ? [] : [command, ...args.map(String)],
    env: asText(entry.env),
    cwd: path.resolve(path.dirname(source), entry.cwd ?? "."),
    remote:
      url === undefined
        ? undefined
        : { transport: type === "sse" ? type : "http", url, headers: asText(entry.headers) },
  };
}

function fromRegistry(config: UserFile, source: string): Target[] {
  const system = process.platform === "win32" ? "windows" : process.platform;
  const platform = `${system}-${process.arch === "arm64" ? "aarch64" : "x86_64"}`;
  return namesIn(config, "agents").flatMap((index) => {
    const { id, name, distribution } = config.as(registeredAgentSchema, "agents", index);
    const { npx, uvx, binary } = distribution;
    const native = binary?.[platform];
    // wiredbg downloads no archives: a binary agent runs if its program is on the PATH.
    const launcher = npx
      ? ["npx", "--yes", npx.package]
      : uvx
        ? ["uvx", uvx.package]
        : [path.basename(native?.cmd ?? "")];
    const launch = npx ?? uvx ?? native;
    if (!launch) return [];
    const command = [...launcher, ...(launch.args ?? [])];
    return { id, displayName: name, protocol: "acp", source, command, env: asText(launch.env) };
  });
}
