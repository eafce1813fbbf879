import * as z from "zod";

const text = z.union([z.string(), z.number(), z.boolean()], "must be text");
const variables = z.record(z.string(), text);

export const entrySchema = z
  .strictObject({
    command: z.string().min(1).optional().describe("The program. It runs without a shell."),
    args: z.array(text).optional(),
    env: variables.optional().describe("Added to the environment that wiredbg has."),
    cwd: z.string().optional().describe("Where it runs, relative to this file. The default is this file's folder."),
    type: z.enum(["stdio", "http", "sse"]).optional().describe("For a url, the default is http."),
    url: z.url().optional().describe("An MCP server on HTTP, in place of a command."),
    headers: variables.optional(),
    smoke: z
      .union([z.string().min(1), z.array(z.unknown())], "must be the path of a flow file, or an array of steps")
      .optional()
      .describe("The flow that mcp-test runs by default: a file, relative to this one, or the steps themselves."),
  })
  .refine(({ command, url }) => (command === undefined) !== (url === undefined), "needs either a command or a url");

export const configSchema = z
  .strictObject({
    $schema: z.string().optional(),
    agents: z.record(z.string(), entrySchema).optional().describe("ACP agents, by name."),
    mcpServers: z.record(z.string(), entrySchema).optional().describe("MCP servers, by name."),
  })
  .meta({ title: "wiredbg.json" });

const unchecked = z.record(z.string(), z.unknown()).optional();

/** The file without its entries, which are checked one by one so that a bad one spoils only itself. */
export const outlineSchema = configSchema.extend({ agents: unchecked, mcpServers: unchecked });

const launcher = z.object({ args: z.array(z.string()).optional(), env: variables.optional() });
const packaged = launcher.extend({ package: z.string() }).optional();

/** An entry of the ACP registry's index, as far as wiredbg reads it. */
export const registeredAgentSchema = z.object({
  id: z.string(),
  name: z.string().optional(),
  distribution: z.object({
    npx: packaged,
    uvx: packaged,
    binary: z.record(z.string(), launcher.extend({ cmd: z.string() })).optional(),
  }),
});

export const sectionSchema = z.record(z.string(), z.unknown(), "must be an object").nullish();

const words = z.array(text).nullish();
const hostVariables = z.record(z.string(), text.nullable()).nullish();

/** An entry of any MCP host, as far as wiredbg reads it. No two hosts give one key different meanings. */
export const hostEntrySchema = z.object({
  type: z.string().optional(),
  command: z
    .union(
      [z.string(), z.array(text), z.object({ path: z.string(), args: words, env: hostVariables })],
      "must be a program, or a list of words",
    )
    .nullish(),
  args: words,
  env: hostVariables,
  environment: hostVariables,
  envFile: z.string().optional(),
  cwd: z.string().nullish(),
  url: z.string().optional(),
  httpUrl: z.string().optional(),
  serverUrl: z.string().optional(),
  headers: hostVariables,
  http_headers: hostVariables,
  env_http_headers: z.record(z.string(), z.string()).optional(),
  bearer_token_env_var: z.string().optional(),
  enabled: z.boolean().optional(),
  disabled: z.boolean().optional(),
});
