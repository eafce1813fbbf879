import { Recent } from "../../base/recent.ts";
import { clip, quote } from "../../base/wording.ts";
import { RoutingHeaders, revisionClaimed, SESSION_HEADER, VERSION_HEADER } from "../../mcp/http/headers.ts";
import { isStateless } from "../../mcp/revisions.ts";
import { holdsMask } from "../../recording/redaction/secret.ts";
import { EVENT_STREAM, httpUrl, JSON_TYPE, mediaType } from "../../wire/http/headers.ts";
import { resultOf } from "../../wire/message.ts";
import type { HttpExchange } from "../http-exchanges.ts";
import type { Context, Rule } from "../rule.ts";
import { shown } from "../shown.ts";
import { HTTP_FAILURE_RULES } from "./http-failures.ts";
import { describeHttp, describeReply, HTTP_PAGES, httpRule, opensConnection } from "./http-shapes.ts";
import type { Verdict } from "./shapes.ts";

const FIRST_WITH_VERSION_HEADER = "2025-06-18";

function wrongStatusOf(
  exchange: HttpExchange,
  { http }: Context,
): (Omit<Verdict, "message"> & { wanted: string }) | undefined {
  const { method, carries, status = 0, responseHeaders, headers, entry } = exchange;
  const accepted = status >= 200 && status < 300;
  // Redirects, logins and lost sessions have rules of their own, and HTTP+SSE prescribes no statuses.
  if ((!accepted && status < 400) || status === 401 || status === 403 || http.onSse.get(entry.conn)) return undefined;
  if (method === "GET" && !opensConnection(exchange)) {
    const streams = accepted && mediaType(responseHeaders) === EVENT_STREAM;
    // 409 refuses a second stream, and a stream that is resumed may be gone.
    if (streams || status === 405 || status === 409 || headers["last-event-id"]) return undefined;
    const hint =
      "Answer 405 if there is no stream. On anything else, hosts reconnect for ever or start a needless login.";
    return { wanted: "an event stream or 405", kind: "GET", hint };
  }
  if (method !== "POST" || (carries !== "notification" && carries !== "response") || status === 202) return undefined;
  if (status === 404 && headers[SESSION_HEADER]) return undefined;
  return { wanted: "202 with no body", kind: accepted ? "POST" : "refused" };
}

const wrongStatus = httpRule(
  ["http_response"],
  {
    id: "http-wrong-status",
    summary: "A GET gets neither an event stream nor 405, or a notification does not get 202.",
    spec: HTTP_PAGES,
    severity: "warning",
    hint: "Answer a notification or a response with 202 and no body. Strict clients fail on anything else.",
  },
  (exchange, context) => {
    const wrong = wrongStatusOf(exchange, context);
    if (!wrong) return undefined;
    const message = `${describeHttp(exchange)} got ${describeReply(exchange)}, where ${wrong.wanted} is due.`;
    return { side: "peer", message, kind: wrong.kind, hint: wrong.hint };
  },
);

const contentType = httpRule(
  ["http_body"],
  {
    id: "http-content-type",
    summary: "An answer comes under another content type than JSON's or an event stream's.",
    spec: HTTP_PAGES,
    severity: "error",
    hint: `Set Content-Type: ${JSON_TYPE}. wiredbg used the answer, but the official clients refuse it.`,
  },
  (exchange) => {
    const { status, carries, body = "", responseHeaders } = exchange;
    const type = mediaType(responseHeaders);
    const isAnswer = status === 200 && carries === "request" && /^\s*[{[]/.test(body) && body.includes('"jsonrpc"');
    if (!isAnswer || type === EVENT_STREAM || type === JSON_TYPE) return undefined;
    return {
      side: "peer",
      message: `${describeHttp(exchange)} was answered ${type ? `as ${clip(type, 60)}` : "with no content type"}.`,
    };
  },
);

const sessionId = httpRule(
  ["http_response"],
  {
    id: "http-session-id",
    summary: "A session id is not made of visible ASCII.",
    spec: HTTP_PAGES,
    severity: "error",
    hint: "Use only the characters 0x21 to 0x7E, as a UUID does.",
  },
  ({ responseHeaders: { [SESSION_HEADER]: id } }) =>
    id === undefined || /^[!-~]+$/.test(id)
      ? undefined
      : { side: "peer", message: `The server gave the session id ${quote(id)}.` },
);

const otherOrigin = httpRule(
  ["http_request", "sse_event"],
  {
    id: "http-other-origin",
    summary: "A redirect, or the endpoint of HTTP+SSE, leads to another origin.",
    spec: [],
    severity: "warning",
    hint: "wiredbg sends your headers only to the origin that you named. If you trust the other, name it in the URL.",
  },
  ({ url, formerUrl }, _context, { event, meta = {} }) => {
    const redirected = event === "http_request";
    if (redirected ? formerUrl === undefined : meta.name !== "endpoint") return undefined;
    const from = httpUrl(redirected ? String(formerUrl) : url);
    const to = httpUrl(redirected ? url : shown(meta.data), from?.href);
    if (!from || !to || from.origin === to.origin) return undefined;
    const way = redirected ? "redirects to" : "names an endpoint at";
    return { side: "peer", message: `${clip(from.origin, 200)} ${way} ${clip(to.origin, 200)}, another origin.` };
  },
);

const oldTransport = httpRule(
  ["sse_event"],
  {
    id: "http-old-transport",
    summary: "The server speaks HTTP+SSE, which Streamable HTTP has replaced.",
    spec: HTTP_PAGES,
    severity: "info",
    hint: "Serve Streamable HTTP too. Some hosts have dropped the older transport, and others must be told to use it.",
  },
  (exchange, _context, { meta }) =>
    meta?.name === "endpoint"
      ? { side: "peer", message: `${describeHttp(exchange)} opened the deprecated HTTP+SSE transport.` }
      : undefined,
);

function accepts({ accept = "" }: Record<string, string>, type: string): boolean {
  return accept.toLowerCase().includes(type);
}

const requestHeaders: Rule = {
  id: "http-request-headers",
  summary: "A client's POST lacks a header that Streamable HTTP requires, or has one that contradicts its body.",
  spec: HTTP_PAGES,
  severity: "error",
  hint: "Servers on the official SDKs refuse such a request, with 400, 406 or 415.",
  watch(report, { http, surface }) {
    const routing = new RoutingHeaders();
    const sessions = new Recent<number, string>();
    const revisions = new Recent<number, unknown>();
    return {
      meta({ event, conn }) {
        const given = event === "http_response" && http.current?.responseHeaders[SESSION_HEADER];
        // After a redirect, the id may be for the last hop only.
        if (given && http.current?.rpcMethod === "initialize" && !http.current.formerUrl) sessions.set(conn, given);
      },
      response({ method }, response, { conn }) {
        if (method === "initialize") revisions.set(conn, resultOf(response).protocolVersion);
        else if (method === "tools/list" && isStateless(String(surface.handshake?.dialect.version)))
          routing.learn(resultOf(response));
      },
      request({ request, entry, method }) {
        const exchange = http.carrierOf(entry);
        if (!exchange || entry.deliberate || http.onSse.get(entry.conn)) return;
        const { headers } = exchange;
        const fault = (name: string, wanted: string): void => {
          const has = headers[name] === undefined ? `no ${name} header` : `${name}: ${clip(headers[name], 100)}`;
          const message = `${describeHttp(exchange)} has ${has}, where ${clip(wanted, 100)} is due.`;
          report({ at: entry, kind: name, message });
        };
        if (!accepts(headers, JSON_TYPE) || !accepts(headers, EVENT_STREAM))
          fault("accept", `${JSON_TYPE}, ${EVENT_STREAM}`);
        if (mediaType(headers) !== JSON_TYPE) fault("content-type", JSON_TYPE);
        if (method === "initialize") return;
        const claimed = revisionClaimed(request);
        const revision = claimed ?? revisions.get(entry.conn);
        const due = {
          [SESSION_HEADER]: sessions.get(entry.conn),
          [VERSION_HEADER]:
            typeof revision === "string" && revision >= FIRST_WITH_VERSION_HEADER ? revision : undefined,
          ...(claimed && isStateless(claimed) && routing.of(request)),
        };
        for (const [name, wanted] of Object.entries(due)) {
          const sent = headers[name];
          // A value may be written as base64 without need, and a mask hides it.
          const comparable = sent === undefined || !(holdsMask(sent + wanted) || sent.startsWith("=?"));
          if (wanted !== undefined && comparable && sent !== wanted) fault(name, wanted);
        }
      },
    };
  },
};

export const HTTP_RULES: Rule[] = [
  ...HTTP_FAILURE_RULES,
  wrongStatus,
  contentType,
  sessionId,
  requestHeaders,
  otherOrigin,
  oldTransport,
];
