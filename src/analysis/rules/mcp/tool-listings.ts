// What makes hosts drop a tool, or the whole list.
import { Recent } from "../../../base/recent.ts";
import { quote } from "../../../base/wording.ts";
import { asObject, asString, isObject, objectsIn } from "../../../json/value.ts";
import { readServerInfo } from "../../../mcp/revisions.ts";
import { holdsMask } from "../../../recording/redaction/secret.ts";
import { paramsOf, resultOf } from "../../../wire/message.ts";
import { predates, type SpokenLink } from "../../links.ts";
import type { ProtocolRule, RuleText } from "../../rule.ts";
import type { Verdict } from "../shapes.ts";
import { mcpPage, statelessMcpPage } from "../spec-pages.ts";
import { type Construct, constructsIn } from "./schema-constructs.ts";

const TOOLS = mcpPage("server/tools");
const API_NAME_LIMIT = 64;

type Key = "inputSchema" | "outputSchema";

/** A rule about each schema of each listed tool. A verdict's message continues "The inputSchema of tool X". */
function schemaRule(rule: RuleText, judge: (schema: unknown, key: Key, link: SpokenLink) => Verdict[]): ProtocolRule {
  return {
    ...rule,
    protocol: "mcp",
    watch: (report, link) => ({
      onlyMethods: ["tools/list"],
      response(_exchange, response, entry) {
        for (const tool of objectsIn(resultOf(response).tools)) {
          const keys: Key[] = tool.outputSchema === undefined ? ["inputSchema"] : ["inputSchema", "outputSchema"];
          for (const key of keys) {
            for (const verdict of judge(tool[key], key, link)) {
              const message = (): string =>
                `The ${key} of tool ${quote(asString(tool.name) ?? "", 80)} ${verdict.message}`;
              report({ at: entry, ...verdict, message });
            }
          }
        }
      },
    }),
  };
}

const constructs = (schema: unknown, ...kinds: Construct["kind"][]) =>
  isObject(schema) ? constructsIn(schema).filter(({ kind }) => kinds.includes(kind)) : [];

const schemaRoot = schemaRule(
  {
    id: "input-schema-root",
    severity: "error",
    summary: 'A tool\'s schema without `"type":"object"` at its root. A warning for a oneOf, anyOf or allOf there.',
    spec: [TOOLS],
    hint: 'Give the root "type":"object" and plain properties. For a tool without arguments, {"type":"object"} will do.',
  },
  (schema, key, link) => {
    if (key === "outputSchema" && link.stateless && isObject(schema)) return [];
    if (!isObject(schema) || schema.type !== "object") {
      const flaw = schema === undefined ? "is missing" : 'lacks "type":"object" at its root';
      const severity = key === "outputSchema" && predates(link, "2025-06-18") ? "warning" : "error";
      return [{ kind: key, severity, message: `${flaw}. SDK clients then drop the whole list.` }];
    }
    const union = key === "inputSchema" && ["oneOf", "anyOf", "allOf"].find((keyword) => schema[keyword]);
    if (!union) return [];
    const message = `has .${union} at its root. That is legal, but hosts drop this one tool, or their model's API refuses it.`;
    return [{ severity: "warning", message }];
  },
);

const invalidSchema = schemaRule(
  {
    id: "tool-schema-invalid",
    severity: "error",
    summary:
      "A tool's schema that is no valid JSON Schema: an unknown type, a bad `required`, a `$ref` that leads nowhere.",
    spec: [mcpPage("basic"), TOOLS],
    hint: "Clients that compile the schema fail on it. Check it against the JSON Schema meta-schema.",
  },
  (schema) =>
    constructs(schema, "invalid").map(({ path, detail }) => ({
      message: `is invalid: ${path || "its root"} ${detail}.`,
    })),
);

const booleanSubschema = schemaRule(
  {
    id: "boolean-subschema",
    severity: "warning",
    summary: "`true` or `false` in place of a schema inside a tool's schema.",
    spec: [TOOLS],
    hint: "That is legal, but some clients then drop every tool. Write {} in place of true.",
  },
  (schema) =>
    constructs(schema, "boolean").map(({ path, detail }) => ({ message: `has ${detail} as the schema at ${path}.` })),
);

const UNPORTABLE: Record<Key, [dialect: string, refusers: string]> = {
  inputSchema: ["2020-12", "draft-07, such as pi-mcp-adapter 2.1.2,"],
  outputSchema: ["draft-07", "2020-12, such as a beta of the TypeScript SDK 2,"],
};

const dialectOrRef = schemaRule(
  {
    id: "schema-dialect-or-ref",
    severity: "info",
    summary:
      "A valid but unportable schema. Draft-07 on output and 2020-12 on input are what official SDKs write; a `$ref` is a warning.",
    spec: [mcpPage("basic"), statelessMcpPage("basic")],
    hint: "For the widest reach, leave $schema out and write each $ref out in place.",
  },
  (schema, key) => {
    const verdicts = constructs(schema, "ref", "remote ref").map(({ kind, path, detail }): Verdict => {
      const fate = kind === "ref" ? "some clients, such as Copilot CLI 0.0.423, do not follow" : "clients do not fetch";
      return { kind, severity: "warning", message: `has a $ref to ${detail} at ${path || "its root"}, which ${fate}.` };
    });
    const [dialect, refusers] = UNPORTABLE[key];
    if (!asString(asObject(schema).$schema)?.includes(dialect)) return verdicts;
    return [
      { kind: key, message: `declares ${dialect}, which clients that know only ${refusers} refuse.` },
      ...verdicts,
    ];
  },
);

function flawOfName(name: string, prefix: string): Verdict | undefined {
  if (!/^[\w.-]{1,128}$/.test(name))
    return { kind: "illegal", message: "is outside MCP's 1 to 128 letters, digits, _, - and dots." };
  if (name.includes(".")) return { kind: "dot", message: "is legal in MCP, but model APIs refuse the dot." };
  const length = prefix.length + name.length;
  if (length <= API_NAME_LIMIT) return undefined;
  const message = `is legal in MCP, but has ${length} characters behind a host's prefix such as ${quote(prefix, 60)}, and model APIs take ${API_NAME_LIMIT}.`;
  return { kind: "long", message, severity: name.length > API_NAME_LIMIT - "mcp__x__".length ? "warning" : "info" };
}

const toolName: ProtocolRule = {
  id: "tool-name-rejected",
  protocol: "mcp",
  severity: "warning",
  summary:
    "A tool name that is listed twice, has characters that model APIs refuse, or is too long behind a host's prefix.",
  spec: [TOOLS],
  hint: "Use short, unique names of letters, digits, _ and -. One bad name can fail every prompt with a 400.",
  watch(report, link) {
    let listed = new Recent<string, string>();
    return {
      onlyMethods: ["tools/list"],
      response({ request, entry: asked }, response, entry) {
        if (asked.deliberate) return;
        const page = asString(paramsOf(request).cursor);
        if (page === undefined) listed = new Recent();
        const prefix = `mcp__${readServerInfo(link.greeting ?? {}).name ?? "server"}__`;
        const onPage = new Set<string>();
        for (const { name } of objectsIn(resultOf(response).tools)) {
          if (typeof name !== "string" || holdsMask(name)) continue;
          // A page that is read again lists nothing twice.
          const twice = onPage.has(name) || (listed.get(name) ?? `${page}`) !== `${page}`;
          onPage.add(name);
          listed.set(name, `${page}`);
          const flaw = twice ? { kind: "twice", message: "is listed twice." } : flawOfName(name, prefix);
          if (flaw) report({ at: entry, ...flaw, message: `The tool name ${quote(name, 130)} ${flaw.message}` });
        }
      },
    };
  },
};

export const TOOL_LISTING_RULES = [schemaRoot, invalidSchema, booleanSubschema, dialectOrRef, toolName];
