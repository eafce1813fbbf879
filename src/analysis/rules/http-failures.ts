// Why an HTTP request got nowhere. Each failed exchange is explained by exactly one of these rules.
import { Recent } from "../../base/recent.ts";
import { clip, formatSize, quote } from "../../base/wording.ts";
import { MAX_LINE_BYTES } from "../../framer/line-framer.ts";
import { SESSION_HEADER } from "../../mcp/http/headers.ts";
import { EVENT_STREAM, mediaType } from "../../wire/http/headers.ts";
import { MAX_HEADER_BYTES } from "../../wire/http/sockets.ts";
import type { HttpExchange } from "../http-exchanges.ts";
import type { Context, Rule } from "../rule.ts";
import { describeHttp, describeReply, HTTP_PAGES, httpRule, opensConnection } from "./http-shapes.ts";
import { eventRule, type Verdict } from "./shapes.ts";
import { mcpPage } from "./spec-pages.ts";

const AUTHORIZATION = [mcpPage("basic/authorization")];
const SESSION_GONE =
  /session.{0,60}(?:not found|expired|invalid|unknown|terminated|not exist)|(?:invalid|unknown|expired|no valid|no such|no) session|not initialized/i;

const NETWORK_FAULTS: [code: RegExp, what: string, hint: string][] = [
  [/^ECONNREFUSED/, "the connection was refused", "Nothing listens there. Start the server, or correct the port."],
  [
    /^(?:ENOTFOUND|EAI_)/,
    "the host's name was not found",
    "Check the name, and this machine's DNS. wiredbg uses no HTTP proxy.",
  ],
  [
    /^(?:E\w+UNREACH|ETIMEDOUT)/,
    "the host cannot be reached",
    "Check the address, and the network. wiredbg uses no HTTP proxy.",
  ],
  [
    /CERT|^UNABLE_TO_/,
    "its TLS certificate is not trusted",
    "Use the name in the certificate. To trust a private authority, name its file in NODE_EXTRA_CA_CERTS.",
  ],
  [
    /^(?:EPROTO|ERR_SSL|ERR_TLS)/,
    "the TLS handshake failed",
    "If the server speaks plain HTTP, write http:// in the URL.",
  ],
  [
    /^HPE_HEADER_OVERFLOW$/,
    `its headers pass the limit of ${formatSize(MAX_HEADER_BYTES)}`,
    "Send fewer or shorter headers.",
  ],
  [
    /^TOO_MANY_OPEN$/,
    "the server does not keep up",
    "It should answer each POST of a response or a notification with 202.",
  ],
  [/^HPE_/, "the answer is not valid HTTP", "Check the port, and whether the server wants https://."],
  [
    /^TOO_LARGE/,
    `the answer is longer than ${formatSize(MAX_LINE_BYTES)}`,
    "Page large results, or send a link in place of the content.",
  ],
];

/** The id was one that the server gave, and it no longer knows it. */
function lostSession(
  { entry, headers, status = 0, body = "", responseHeaders, method }: HttpExchange,
  { http }: Context,
): boolean {
  if (method !== "POST" && !headers["last-event-id"]) return false;
  if (!headers[SESSION_HEADER] && !http.onSse.get(entry.conn)) return false;
  // A server that lacks a method may say so with 404.
  if (status === 404) return !body.includes("-32601");
  return status >= 400 && !responseHeaders["www-authenticate"] && SESSION_GONE.test(clip(body, 2000));
}

function denied(exchange: HttpExchange, context: Context): boolean {
  return (exchange.status === 401 || exchange.status === 403) && !lostSession(exchange, context);
}

/** What the failure of an exchange means for the run. wiredbg goes on without the optional GET and DELETE. */
function weigh(exchange: HttpExchange, { links }: Context, ends: Verdict["ends"] = "failed"): Partial<Verdict> {
  const inHandshake = opensConnection(exchange);
  const fatal = !links.proxied && (inHandshake || exchange.method === "POST");
  return { side: "peer", inHandshake, ...(fatal && { ends }) };
}

function hintForDenial(wantsLogin: boolean, proxied: boolean, sentToken: boolean): string | undefined {
  if (!wantsLogin) return "The credentials lack a right, or the server refuses this Host, Origin or address.";
  if (proxied) return "The client must log in, or renew its token.";
  if (!sentToken) return undefined;
  return "The server refused the Authorization header that was sent. Check that the token is whole, current and meant for this server.";
}

const unauthorized = httpRule(
  ["http_body"],
  {
    id: "http-auth-required",
    summary: "An HTTP server answers 401 or 403.",
    spec: AUTHORIZATION,
    severity: "warning",
    hint: 'Send a token: --header "Authorization: Bearer $TOKEN". wiredbg runs no OAuth login of its own.',
  },
  (exchange, context) => {
    if (!denied(exchange, context)) return undefined;
    const { status, headers, responseHeaders } = exchange;
    const challenge = responseHeaders["www-authenticate"];
    const message = `${describeHttp(exchange)} got ${describeReply(exchange)}.${challenge ? `\nWWW-Authenticate: ${clip(challenge, 1000)}` : ""}`;
    const wantsLogin = status === 401 || !!challenge;
    const { proxied } = context.links;
    return {
      message,
      kind: String(status),
      severity: wantsLogin && proxied ? "info" : undefined,
      hint: hintForDenial(wantsLogin, proxied, !!headers.authorization),
      ...weigh(exchange, context, wantsLogin ? "auth_required" : "failed"),
    };
  },
);

const bare401 = httpRule(
  ["http_body"],
  {
    id: "http-bare-401",
    summary: "A 401 without a challenge.",
    spec: AUTHORIZATION,
    severity: "warning",
    hint: 'Send WWW-Authenticate: Bearer resource_metadata="…". Hosts otherwise guess at OAuth paths, and report what those answer instead of the 401.',
  },
  (exchange, context) =>
    exchange.status === 401 && denied(exchange, context) && !exchange.responseHeaders["www-authenticate"]
      ? { side: "peer", message: `${describeHttp(exchange)} got 401 with no WWW-Authenticate header.` }
      : undefined,
);

const staleSession: Rule = {
  id: "http-stale-session",
  summary: "The server has lost a session, and one side breaks the rule for that: 404, then a new `initialize`.",
  spec: HTTP_PAGES,
  severity: "error",
  hint: "The server restarted, dropped an idle session, or runs as several instances that share no sessions. A client must initialize again.",
  watch(report, context) {
    const { http, links } = context;
    /** Where each connection was told 404. */
    const toldAt = new Recent<number, number>();
    return {
      meta(entry) {
        const exchange = http.current;
        if (entry.event === "http_close" && entry.meta?.ended_by === "itself" && !links.proxied) {
          const message = "The server ended its event stream, and with it the HTTP+SSE session.";
          const inHandshake = entry.conn !== context.surface.handshake?.conn;
          report({ at: entry, side: "peer", message, ends: "failed", inHandshake });
        }
        if (entry.event !== "http_body" || !exchange || exchange.deliberate || !lostSession(exchange, context)) return;
        const message = `The session is gone: ${describeHttp(exchange)} got ${describeReply(exchange)}.`;
        const verdict = { at: entry, message, ...weigh(exchange, context) };
        const told = toldAt.get(entry.conn);
        const persists = links.proxied && exchange.carries === "request" && told && told < exchange.entry.line;
        if (exchange.status !== 404) {
          const hint = "Answer an unknown session id with 404. Only that tells a client to initialize again.";
          report({ ...verdict, kind: "status", hint });
        } else if (persists) {
          const message = `The client still uses the session in ${describeHttp(exchange)}, after the 404 of line ${told}.`;
          const hint = "After a 404, send a new initialize, without a session id.";
          report({ at: entry, side: "client", message, hint });
        } else {
          toldAt.set(entry.conn, told ?? entry.line);
          report({ ...verdict, severity: links.proxied ? "info" : undefined });
        }
      },
    };
  },
};

const unreachable = httpRule(
  ["http_error"],
  {
    id: "http-connection",
    summary: "An HTTP request fails in the network: a refused or broken connection, DNS, TLS.",
    spec: [],
    severity: "error",
    hint: "The server, or a gateway before it, closed the connection. See its log, and check whether it wants https://.",
  },
  (exchange, context) => {
    const { code = "", message = "" } = exchange.error ?? {};
    // A stream may break at any time. If that loses an answer, `http-no-answer` says so.
    if (exchange.status !== undefined && code !== "TOO_LARGE") return undefined;
    const [, what = "the connection broke", hint] = NETWORK_FAULTS.find(([pattern]) => pattern.test(code)) ?? [];
    const weight = weigh(exchange, context);
    return {
      message: `${describeHttp(exchange)} failed: ${what} (${clip(message, 300)}).`,
      hint,
      kind: code,
      severity: weight.ends ? undefined : "warning",
      ...weight,
    };
  },
);

const silentServer = eventRule(
  "timeout",
  {
    id: "http-silent",
    summary: "The time is up, and a handshake's HTTP request has not even had a status.",
    spec: [],
    severity: "error",
    hint: "Check the address and the port, and that no firewall drops the connection. wiredbg uses no HTTP proxy.",
  },
  (_meta, entry, { http, links }) =>
    (entry === links.stop ? http.unheard() : []).filter(opensConnection).map((exchange) => ({
      side: "peer",
      message: `${describeHttp(exchange)} got no HTTP response at all.`,
      ends: "timeout",
      inHandshake: true,
    })),
);

function explainSilence(exchange: HttpExchange): { what: string; hint?: string } {
  const { status = 0, responseHeaders, error, method, body } = exchange;
  const type = mediaType(responseHeaders);
  const what = `got ${describeReply(exchange)}`;
  if (status >= 300 && status < 400) {
    const hint = "Use the URL that it points to. A message follows only 307 and 308, five times at most.";
    return { what: `was redirected by ${status} to ${quote(responseHeaders.location ?? "")}`, hint };
  }
  if (status >= 500) return { what, hint: "The server failed, or a gateway could not reach it. See their logs." };
  if (type === "text/html" || (opensConnection(exchange) && [404, 405].includes(status))) {
    return { what, hint: "This is no MCP endpoint. Check the URL's path, which most often ends in /mcp or /sse." };
  }
  if (status >= 400) return { what, hint: "The server refused the request. Its body, or its log, should say why." };
  if (method === "GET") {
    const hint =
      "HTTP+SSE opens with an event stream whose first event is `endpoint`. For Streamable HTTP, use the type http.";
    return { what: `${what}, but no endpoint event`, hint };
  }
  if (error) return { what: `${what}, but the connection broke before the answer (${clip(error.message, 200)})` };
  if (type !== EVENT_STREAM) return { what: `${what}, but no answer` };
  if (body === undefined) return { what: "got an event stream that ended before the answer" };
  const hint = 'An event is "data: ", the message, and a blank line.';
  return { what: `got an event stream that ended before the answer, in ${quote(body.trim())}`, hint };
}

const noAnswer = httpRule(
  ["http_unanswered"],
  {
    id: "http-no-answer",
    summary: "An HTTP response ends without the JSON-RPC answer: an error status, a web page, an empty or cut stream.",
    spec: HTTP_PAGES,
    severity: "error",
    hint: "Answer a request in the response to its POST: as application/json, or in an event of a text/event-stream that stays open until then.",
  },
  (exchange, context, { meta }) => {
    const { status, error } = exchange;
    const explained =
      status === undefined ||
      error?.code === "TOO_LARGE" ||
      denied(exchange, context) ||
      lostSession(exchange, context);
    // A real client follows a redirect with a request of its own.
    if (meta?.cancelled || explained || (context.links.proxied && (status === 307 || status === 308))) return undefined;
    const { what, hint } = explainSilence(exchange);
    return { message: `${describeHttp(exchange)} ${what}.`, hint, kind: String(status), ...weigh(exchange, context) };
  },
);

export const HTTP_FAILURE_RULES: Rule[] = [unreachable, silentServer, unauthorized, bare401, staleSession, noAnswer];
