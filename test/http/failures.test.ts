import { once } from "node:events";
import type { ServerResponse } from "node:http";
import net from "node:net";
import { expect } from "vitest";
import { Analysis } from "../../src/analysis/analysis.ts";
import { createEntry } from "../../src/recording/entry.ts";
import { event, JSON_BODY, SSE, test } from "./servers.ts";

const probe = (box, url, ...flags) => box.json(["probe", "--url", url, ...flags]);
const reply =
  (status, headers = {}, body = "") =>
  (response) =>
    response.writeHead(status, headers).end(body);
const everywhere = (fault) => ({ POST: fault, GET: fault });

test("a refused connection is tried once, and named", async ({ box }) => {
  // A bound socket that does not listen keeps the port from other tests.
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const holder = net.connect({ port: server.address().port, host: "127.0.0.1", localAddress: "127.0.0.1" });
  await once(holder, "connect");
  const run = await probe(box, `http://127.0.0.1:${holder.localPort}/mcp`);
  holder.destroy();
  server.close();
  expect(run).toMatchObject({ code: 1, status: "failed", rules: ["http-connection"] });
  expect(run.error).toMatch(/the connection was refused \(connect ECONNREFUSED/);
  expect(run.sent).toHaveLength(1);
});

test("TLS to a plain server says so", async ({ box, web }) => {
  const run = await probe(box, (await web.scripted()).url.replace("http:", "https:"));
  expect(run.error).toContain("the TLS handshake failed");
  expect(run.finding("http-connection").hint).toContain("http://");
});

test("a 401 is an answer, and shows the challenge", async ({ box, web }) => {
  const challenge = 'Bearer resource_metadata="https://example.com/.well-known/oauth-protected-resource", scope="read"';
  const server = await web.scripted(everywhere(reply(401, { "www-authenticate": challenge }, '{"error":"no_token"}')));
  const run = await probe(box, server.url);
  expect(run).toMatchObject({ code: 0, status: "auth_required", rules: ["http-auth-required"] });
  expect(run.error).toContain(challenge);
  expect(run.error).toContain("no_token");
});

test.for([
  ["a 401", reply(401)],
  ["a 500", reply(500)],
  ["a dropped socket", (response) => response.destroy()],
])("%s on the discovery alone is no failure", async ([, fault], { box, web }) => {
  const run = await probe(box, (await web.scripted({ "server/discover": fault })).url);
  expect(run).toMatchObject({ code: 0, status: "ok", tools: ["one"] });
});

test.for([
  ["ENOTFOUND", "name was not found"],
  ["EAI_AGAIN", "name was not found"],
  ["EHOSTUNREACH", "cannot be reached"],
  ["DEPTH_ZERO_SELF_SIGNED_CERT", "certificate is not trusted"],
  ["UNABLE_TO_VERIFY_LEAF_SIGNATURE", "certificate is not trusted"],
  ["HPE_INVALID_CONSTANT", "not valid HTTP"],
])("explains %s", ([code, said]) => {
  const analysis = new Analysis();
  const add = (event, meta) => analysis.add({ ...createEntry(1, 0, "meta", 1), event, meta: { exchange: 1, ...meta } });
  add("http_request", { method: "POST", url: "https://example.com/mcp", rpc_method: "initialize" });
  add("http_error", { code, message: "cause" });
  expect(analysis.findings.failure().message).toContain(said);
});

test("an answer under another content type is used, and reported", async ({ box, web }) => {
  const plain = (response, { answer }) =>
    response.writeHead(200, { "content-type": "text/plain" }).end(JSON.stringify(answer));
  const run = await probe(box, (await web.scripted({ "tools/list": plain })).url);
  expect(run).toMatchObject({ tools: ["one"], rules: ["http-content-type"] });
});

test("a 401 without a challenge is a finding of its own", async ({ box, web }) => {
  const run = await probe(box, (await web.scripted(everywhere(reply(401)))).url);
  expect(run).toMatchObject({ status: "auth_required", rules: ["http-auth-required", "http-bare-401"] });
});

test("a 403 is no call for a login", async ({ box, web }) => {
  const run = await probe(box, (await web.scripted(everywhere(reply(403, {}, "Invalid Origin")))).url);
  expect(run).toMatchObject({ code: 1, status: "failed", error: expect.stringContaining("Invalid Origin") });
});

test.for([200, 404])("a web page with status %d is named by its title", async (status, { box, web }) => {
  const page = "<!doctype html>\n<html><head><title>My blog</title></head>\n<body>Hello</body></html>\n";
  const run = await probe(
    box,
    (await web.scripted(everywhere(reply(status, { "content-type": "text/html" }, page)))).url,
  );
  expect(run).toMatchObject({ code: 1, rules: ["http-no-answer"] });
  expect(run.error).toContain(`${status} with an HTML page: "My blog"`);
  expect(run.meta("http_body").text).toBe(page);
});

const LOST =
  '{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"Bad Request: No valid session ID provided"}}';

test.for([
  [404, "initialize again"],
  [400, "with 404"],
  [401, "with 404"],
])("a session lost with %d is named", async ([status, hint], { box, web }) => {
  const run = await probe(box, (await web.scripted({ "tools/list": reply(status, JSON_BODY, LOST) })).url);
  expect(run).toMatchObject({ code: 1, status: "failed", rules: ["http-stale-session"] });
  expect(run.error).toContain("The session is gone");
  expect(run.findings[0].hint).toContain(hint);
});

test.for([
  ["202", reply(202), "got 202, but no answer"],
  ["an empty stream", reply(200, SSE, ": hello\n\n"), "ended before the answer"],
  [
    "an event that is never finished",
    reply(200, SSE, 'id: \ndata:\n\ndata: {"jsonrpc"'),
    'ended before the answer, in "data: {',
  ],
  ["another id", reply(200, JSON_BODY, '{"jsonrpc":"2.0","id":99,"result":{}}'), "but no answer"],
  ["502", reply(502, { "content-type": "text/plain" }, "upstream down"), '502 (text/plain): "upstream down"'],
  ["302", reply(302, { location: "/login" }), 'redirected by 302 to "/login"'],
  ["a redirect loop", reply(307, { location: "/mcp" }), "redirected by 307"],
  ["a dropped socket", (response) => response.destroy(), "the connection broke"],
  [
    "a cut stream",
    (response) => response.writeHead(200, SSE).write(": wait\n\n", () => response.destroy()),
    "the connection broke before the answer",
  ],
])("a request that gets %s fails at once", async ([, fault, said], { box, web }) => {
  const run = await probe(box, (await web.scripted({ "tools/list": fault })).url);
  expect(run).toMatchObject({ code: 1, status: "failed", error: expect.stringContaining(said) });
  expect(run.meta("http_unanswered").ids).toEqual(["2"]);
});

test("a silent server times out, with what it owes", async ({ box, web }) => {
  const run = await probe(box, (await web.scripted({ POST: () => {} })).url, "--timeout", "300ms");
  expect(run).toMatchObject({ code: 1, status: "timeout", error: expect.stringContaining("server/discover") });
  expect(run.error).toContain("got no HTTP response at all");
});

test("wrong statuses for a notification and for GET are warnings", async ({ box, web }) => {
  let served: () => void;
  const afterGet = new Promise<void>((resolve) => {
    served = resolve;
  });
  const server = await web.scripted({
    "notifications/initialized": reply(200, JSON_BODY, "{}"),
    GET: (response) => response.writeHead(404).end(served),
    "tools/list": (_response, { usual }) => afterGet.then(usual),
  });
  const run = await probe(box, server.url);
  expect(run).toMatchObject({ code: 0, rules: ["http-wrong-status", "http-wrong-status"] });
  expect(run.findings.map(({ message }) => message.replace(/.*where/, ""))).toEqual([
    " 202 with no body is due.",
    " an event stream or 405 is due.",
  ]);
});

test("a session id must be visible ASCII", async ({ box, web }) => {
  const initialize = (response, { answer }) =>
    response.writeHead(200, { ...SSE, "mcp-session-id": "two words" }).end(event(answer));
  expect((await probe(box, (await web.scripted({ initialize })).url)).rules).toEqual(["http-session-id"]);
});

test("an HTTP+SSE target says when it gets no stream, and when the stream ends", async ({ box, web }) => {
  let stream: ServerResponse;
  const plain = await web.scripted();
  const leaving = await web.scripted({
    GET: (response) => {
      stream = response.writeHead(200, SSE);
      stream.write("event: endpoint\ndata: /post\n\n");
    },
    POST: (response) => response.writeHead(202).end(() => stream.end()),
  });
  const entry = ({ url }) => ({ type: "sse", url });
  box.write("wiredbg.json", { mcpServers: { plain: entry(plain), leaving: entry(leaving) } });
  expect((await box.json(["probe", "plain"])).error).toMatch(/^GET \S+ \(line 2\) got 405\.$/);
  expect((await box.json(["probe", "leaving"])).error).toContain("ended its event stream");
});

test.for([
  [["--url", "localhost/mcp"], "whole http:// or https:// URL"],
  [["--url", "URL", "--header", "Bearer s3cretvalue"], '"Name: value"'],
  [["--url", "URL", "--header", "X-A: s3cretvalue\r\nX-B: 1"], "line break"],
  [["--url", "URL", "--protocol", "acp"], "ACP only over stdio"],
  [["demo-mcp", "--header", "X-A: 1"], "is a command"],
  [["demo-mcp", "--url", "URL"], "only one of"],
])("refuses %j", async ([flags, said], { box, web }) => {
  const { url } = await web.scripted();
  const { code, stderr } = await box.run(["probe", ...flags.map((flag) => (flag === "URL" ? url : flag))]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(said)]);
  expect(stderr).not.toContain("s3cretvalue");
});
