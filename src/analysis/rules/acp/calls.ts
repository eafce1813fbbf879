// What may stand in a call.
import path from "node:path";
import { SESSION_OPENERS } from "../../../acp/calls.ts";
import { readAgent } from "../../../acp/initialize.ts";
import { Recent } from "../../../base/recent.ts";
import { counted, quote } from "../../../base/wording.ts";
import { asArray, asString, objectsIn, pluck } from "../../../json/value.ts";
import type { Entry } from "../../../recording/entry.ts";
import { holdsMask } from "../../../recording/redaction/secret.ts";
import { ERROR_CODES, errorOf, paramsOf, resultOf } from "../../../wire/message.ts";
import { describeError } from "../../error-answers.ts";
import { describeExchange, isLogin } from "../../handshake.ts";
import { advertises, type SpokenLink, speaksAcp2 } from "../../links.ts";
import { soundsBusy } from "../../login-errors.ts";
import type { Exchange } from "../../observer.ts";
import type { ProtocolRule, Severity } from "../../rule.ts";
import { acpPage } from "../spec-pages.ts";

const authMethodsOf = ({ greeting = {}, dialect }: SpokenLink) =>
  readAgent(greeting, Number(dialect.version)).authMethods;

const CONTENT_CAPABILITIES = new Map([
  ["image", "image"],
  ["audio", "audio"],
  ["resource", "embeddedContext"],
]);

const contentNotAdvertised: ProtocolRule = {
  id: "acp-content-not-advertised",
  protocol: "acp",
  severity: "error",
  summary: "Prompt content, or an MCP server's transport, that the agent did not advertise.",
  spec: [acpPage("initialization"), acpPage("session-setup")],
  hint: "Text and resource links are always allowed, and in version 1 stdio servers. All else needs its capability.",
  watch(report, link) {
    const v2 = speaksAcp2(link);
    function need(exchange: Exchange, what: string, capability: string): void {
      if (advertises(link, "peer", capability)) return;
      const message = `${describeExchange(exchange)} holds ${what}, but the agent did not advertise ${capability}.`;
      report({ at: exchange.entry, kind: capability, message });
    }
    return {
      request(exchange) {
        const { prompt, mcpServers } = paramsOf(exchange.request);
        for (const type of exchange.method === "session/prompt" ? pluck(prompt, "type") : []) {
          const capability = CONTENT_CAPABILITIES.get(type);
          if (capability)
            need(exchange, `${type} content`, `${v2 ? "session.prompt" : "promptCapabilities"}.${capability}`);
        }
        for (const type of SESSION_OPENERS.has(exchange.method) ? pluck(mcpServers, "type") : []) {
          if (type !== "http" && type !== (v2 ? "stdio" : "sse")) continue;
          need(exchange, `an MCP server on ${type}`, `${v2 ? "session.mcp" : "mcpCapabilities"}.${type}`);
        }
      },
    };
  },
};

const relativePath: ProtocolRule = {
  id: "acp-relative-path",
  protocol: "acp",
  severity: "error",
  summary: "A path that is not absolute. A warning for an MCP server's command, and in a tool call's report.",
  spec: [acpPage("overview"), acpPage("session-setup")],
  hint: "Make every path absolute. The two sides need not share a working folder or a PATH.",
  watch(report) {
    function judge(values: unknown[], field: string, entry: Entry, severity: Severity): void {
      for (const value of values) {
        // Windows' rule takes /tmp as well as C:\tmp, and either side may run there.
        if (typeof value !== "string" || path.win32.isAbsolute(value) || holdsMask(value)) continue;
        report({ at: entry, kind: field, severity, message: `${field} is not absolute: ${quote(value, 100)}` });
      }
    }
    return {
      request({ method, request, entry }) {
        const params = paramsOf(request);
        if (method === "fs/read_text_file" || method === "fs/write_text_file")
          judge([params.path], `The path of ${method}`, entry, "error");
        if (!SESSION_OPENERS.has(method) && method !== "terminal/create" && method !== "session/list") return;
        judge([params.cwd, ...asArray(params.additionalDirectories)], `A folder of ${method}`, entry, "error");
        judge(pluck(params.mcpServers, "command"), "An MCP server's command", entry, "warning");
      },
      update({ toolCallId, locations, content }, _session, entry) {
        if (toolCallId === undefined || (!locations && !content)) return;
        const diffs = objectsIn(content).filter(({ type }) => type === "diff");
        judge([...pluck(locations, "path"), ...pluck(diffs, "path")], "A tool call's path", entry, "warning");
      },
    };
  },
};

const terminalLogin: ProtocolRule = {
  id: "acp-terminal-login",
  protocol: "acp",
  severity: "error",
  summary: "A login request that names an auth method of type `terminal`.",
  spec: [acpPage("authentication")],
  hint: "For a terminal method, run the agent's command interactively with the method's args and env, then connect again.",
  watch: (report, link) => ({
    request(exchange) {
      if (!isLogin(exchange)) return;
      const { methodId } = paramsOf(exchange.request);
      if (!authMethodsOf(link).some(({ id, interactive }) => interactive && id === methodId)) return;
      const message = `${describeExchange(exchange)} names the terminal method ${quote(String(methodId), 60)}.`;
      report({ at: exchange.entry, message });
    },
  }),
};

const authWrongCode: ProtocolRule = {
  id: "acp-auth-wrong-code",
  protocol: "acp",
  severity: "warning",
  summary: "A login error without -32000, -32000 for something else, or -32000 after a login that was accepted.",
  spec: [acpPage("authentication")],
  hint: "Clients offer a login on -32000, and only then. Use it for that alone, and fail a login that did not work.",
  watch(report, link) {
    let login: Exchange | undefined;
    return {
      response(exchange, response) {
        if (errorOf(response)) return;
        if (isLogin(exchange)) login = exchange;
        else if (/logout$|^session\/prompt$/.test(exchange.method)) login = undefined;
      },
      errorAnswer(answer) {
        const { exchange, error, category, entry } = answer;
        if (isLogin(exchange) || (category !== "login" && category !== "failure")) return;
        const hasCode = error.code === ERROR_CODES.authRequired;
        if (category === "login" && !hasCode) {
          const offered = authMethodsOf(link)
            .slice(0, 5)
            .map(({ id }) => quote(id, 40));
          const message = `The error for ${describeExchange(exchange)} looks like a missing login, but its code is ${error.code}. Auth methods: ${offered.join(", ") || "none"}.`;
          report({ at: entry, kind: "missing", message });
        } else if (hasCode && soundsBusy(error.message)) {
          const message = `${describeError(answer)}. That code asks for a login, but its words do not.`;
          report({ at: entry, kind: "misused", message });
        } else if (hasCode && category === "login" && login && login.entry.line < exchange.entry.line) {
          const message = `${describeExchange(exchange)} asks for a login, though ${describeExchange(login)} was accepted.`;
          report({ at: entry, kind: "again", message });
        }
      },
    };
  },
};

const terminalNotReleased: ProtocolRule = {
  id: "acp-terminal-not-released",
  protocol: "acp",
  severity: "warning",
  summary: "Terminals that the agent still holds when the connection ends between turns.",
  spec: [acpPage("terminals")],
  hint: "Send terminal/release for every terminal, also after terminal/kill.",
  watch(report, link, { links }) {
    const held = new Recent<unknown, string>();
    return {
      request({ method, request }) {
        if (method === "terminal/release") held.delete(paramsOf(request).terminalId);
      },
      response(exchange, response) {
        const id = exchange.method === "terminal/create" ? asString(resultOf(response).terminalId) : undefined;
        if (id !== undefined) held.set(id, describeExchange(exchange));
      },
      ending({ entry, cut }) {
        const [first, ...more] = held.values();
        // A run that has a start and no close may still go on.
        if (!first || link.busySessions.values().length > 0 || (cut && links.hasStart)) return;
        const message = `The agent never released ${counted(more.length + 1, "terminal")}, first that of ${first}.`;
        report({ at: entry, side: "peer", message });
      },
    };
  },
};

export const ACP_CALL_RULES = [contentNotAdvertised, relativePath, terminalLogin, authWrongCode, terminalNotReleased];
