import { Recent } from "../../../base/recent.ts";
import { quote } from "../../../base/wording.ts";
import { asString, isObject, type JsonObject, objectsIn, pluck } from "../../../json/value.ts";
import type { Entry } from "../../../recording/entry.ts";
import { errorOf, type Message, paramsOf, resultOf } from "../../../wire/message.ts";
import { describeExchange } from "../../handshake.ts";
import { predates } from "../../links.ts";
import type { Exchange } from "../../observer.ts";
import type { ProtocolRule, Severity } from "../../rule.ts";
import { describeMismatch } from "../../schema/mismatch.ts";
import type { SchemaVerdict } from "../../schema/peer-schema.ts";
import { mcpPage } from "../spec-pages.ts";

const MAX_TOOLS = 50_000;

/** The result of an MCP call that is done: no error, no task's receipt and no request for input. */
export function finalResult(response: Message): JsonObject | undefined {
  const result = errorOf(response) ? undefined : resultOf(response);
  return result && !result.task && (result.resultType ?? "complete") === "complete" ? result : undefined;
}

const toolOf = (exchange: Exchange): string => asString(paramsOf(exchange.request).name) ?? "";

type Flaw = { text: string; severity?: Severity; kind?: string };

function flawOfOutput(verdict: SchemaVerdict, isError: boolean): Flaw | undefined {
  if (verdict.fit === "yes") return undefined;
  if (verdict.fit === "unchecked") {
    const { reason } = verdict;
    return { text: `has an outputSchema that cannot be applied: ${reason}`, severity: "warning", kind: reason };
  }
  const text = `broke its outputSchema: ${describeMismatch(".result.structuredContent", verdict)}`;
  return isError ? { text: `${text}, in an error result`, severity: "warning" } : { text };
}

const outputSchemaBroken: ProtocolRule = {
  id: "output-schema-broken",
  protocol: "mcp",
  severity: "error",
  summary:
    "A tool result that lacks the `structuredContent` that its `outputSchema` promises, or has another. A warning in an error result, and before 2025-06-18.",
  spec: [mcpPage("server/tools")],
  hint: "Strict clients fail the call and hide its text. Return what the schema says; for a failure, set isError and leave structuredContent out.",
  watch(report, link, { schemas }) {
    let promised = new Recent<unknown, unknown>(MAX_TOOLS);
    function blame(exchange: Exchange, result: JsonObject, at: Entry, flaw: Flaw): void {
      const tool = toolOf(exchange);
      const message = (): string => {
        const text = pluck(result.content, "text").join(" ");
        return `Tool ${quote(tool, 80)} ${flaw.text}, answering ${describeExchange(exchange)}.${text && ` Its text: ${quote(text)}`}`;
      };
      const severity = predates(link, "2025-06-18") ? "warning" : flaw.severity;
      report({ at, kind: flaw.kind ?? tool, message, severity });
    }
    return {
      onlyMethods: ["tools/list", "tools/call"],
      notification({ value }) {
        if (value.method === "notifications/tools/list_changed") promised = new Recent(MAX_TOOLS);
      },
      response(exchange, response, entry) {
        const result = finalResult(response);
        if (!result) return;
        if (exchange.method === "tools/list") {
          for (const { name, outputSchema } of objectsIn(result.tools)) promised.set(name, outputSchema);
          return;
        }
        const { structuredContent, isError } = result;
        const schema = promised.get(toolOf(exchange));
        if (structuredContent === undefined) {
          if (isObject(schema) && isError !== true)
            blame(exchange, result, entry, { text: "declares an outputSchema, but returned no structuredContent" });
        } else if (!isObject(structuredContent) && !link.stateless) {
          blame(exchange, result, entry, { text: "returned structuredContent that is no object" });
        } else if (isObject(schema)) {
          schemas.queue(
            schema,
            structuredContent,
            exchange.request.source.length + response.source.length,
            (verdict) => {
              const flaw = flawOfOutput(verdict, isError === true);
              if (flaw) blame(exchange, result, entry, flaw);
            },
          );
        }
      },
    };
  },
};

const structuredWithoutText: ProtocolRule = {
  id: "structured-without-text",
  protocol: "mcp",
  severity: "warning",
  summary: "A tool result with `structuredContent` and empty `content`.",
  spec: [mcpPage("server/tools")],
  hint: "Also return the JSON in a text block. Many hosts show the model only content.",
  watch: (report) => ({
    onlyMethods: ["tools/call"],
    response(exchange, response, entry) {
      const result = finalResult(response);
      if (result?.structuredContent === undefined || objectsIn(result.content).length > 0) return;
      report({ at: entry, message: `Tool ${quote(toolOf(exchange), 80)} returned structuredContent, but no text.` });
    },
  }),
};

export const TOOL_RESULT_RULES = [outputSchemaBroken, structuredWithoutText];
