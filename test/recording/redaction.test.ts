import { generateKeyPairSync } from "node:crypto";
import { inspect } from "node:util";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Redactor } from "../../src/recording/redaction/redactor.ts";
import { StreamMasker } from "../../src/recording/redaction/stream-masker.ts";
import { cutAt, record, SEED, streamOf } from "../support/recordings.ts";

// Built from parts, so that no scanner takes this file for a leak.
const body = "Ab1".repeat(14);
const API_KEY = `sk-ant-${body}`;

/** Lines as a recording holds them: through the quick scan and then the masker. */
async function masked(lines, env = {}) {
  const text = lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join("");
  const { entries } = await record([text], { redactor: new Redactor(env) });
  return streamOf(entries, "received").toString().trimEnd();
}

test.each([
  ["api-key", API_KEY],
  ["github-token", `ghp_${body}`],
  ["github-token", `github_pat_${body}`],
  ["gitlab-token", `glpat-${body}`],
  ["slack-token", `xoxb-${body}`],
  ["stripe-key", `sk_live_${body}`],
  ["aws-key-id", `AKIA${"A1".repeat(8)}`],
  ["google-key", `AIza${body.slice(0, 35)}`],
  ["npm-token", `npm_${body}`],
  ["hugging-face-token", `hf_${body}`],
  ["jwt", `eyJ${body}.eyJ${body}.${body}`],
])("masks a %s at any offset, in text and in a frame", async (name, token) => {
  const lines = (value) =>
    Array.from({ length: 9 }, (_, pad) => [`${" ".repeat(pad)}${value}`, { a: `x\n${value}` }]).flat();
  expect(await masked(lines(token))).toBe(await masked(lines(`[redacted:${name}]`)));
});

test.each([
  [{ mcpServers: [{ env: [{ name: "DEBUG", value: "1" }] }] }, '"value":"[redacted:DEBUG]"'],
  [{ mcpServers: [{ headers: [{ value: "abc", name: "X-Team" }] }] }, '"value":"[redacted:X-Team]"'],
  [{ authMethods: [{ env: { REGION: "north" } }] }, '"REGION":"[redacted:REGION]"'],
  [{ arguments: { headers: { Authorization: "abc" } } }, '"Authorization":"[redacted:Authorization]"'],
  [{ arguments: { password: "abc" } }, '"password":"[redacted:password]"'],
  [{ args: ["--api-key", "abc", "file"] }, '["--api-key","[redacted:api-key]","file"]'],
  [{ args: ["--token=abc"] }, '"--token=[redacted:token]"'],
  [{ args: ["-c", "DB_PASS='a b' run --secret xyz"] }, "DB_PASS='[redacted:DB_PASS]' run --secret [redacted:secret]"],
  [{ args: ["-H", "X-Auth: abc"] }, '"X-Auth: [redacted:X-Auth]"'],
  [
    { url: "https://me:p@ss@host/x?page=2&api_key=abc" },
    "//me:[redacted:password]@host/x?page=2&api_key=[redacted:api_key]",
  ],
  [{ method: "authenticate", params: { methodId: "key", _meta: { k: "abc" } } }, '"key","_meta":{"k":"[redacted:k]"}'],
  [{ text: '{"clientSecret": "abc"}' }, '\\"clientSecret\\": \\"[redacted:clientSecret]\\"'],
  [{ text: `-----BEGIN RSA PRIVATE KEY-----\n${body}\n-----END RSA PRIVATE KEY-----!` }, '"[redacted:private-key]!"'],
  [
    { args: ["--password=a&b 'c", "--db-pass=$ecret"] },
    '["--password=[redacted:password]","--db-pass=[redacted:db-pass]"]',
  ],
  [
    { args: ["--header=X-Auth: abc", "--user=bob:abc"] },
    '"--header=X-Auth: [redacted:X-Auth]","--user=bob:[redacted:password]"',
  ],
  [{ args: ["run", "Server=db;User Id=sa;Password=abc;x=1"] }, "Password=[redacted:Password];x=1"],
  [
    { command: 'curl -H "X-Auth: abc" -u bob:xyz host' },
    'X-Auth: [redacted:X-Auth]\\" -u bob:[redacted:password] host',
  ],
  [{ headers: { Authorization: ["Basic abc"] } }, '["[redacted:Authorization]"]'],
  [
    { text: `1→-----BEGIN PRIVATE KEY-----\n2→${body}\n3→Ab==\n4→-----END PRIVATE KEY-----!` },
    '"1→[redacted:private-key]!"',
  ],
  [{ text: '{"args":["--api-key","abc"],"env":{"DB_PASS":"abcdefgh"}}' }, /\[redacted:api-key\].*\[redacted:DB_PASS\]/],
  [{ text: "PORT=80\nSERVICE_KEY=abc123abc\n" }, "PORT=80\\nSERVICE_KEY=[redacted:SERVICE_KEY]\\n"],
  [{ command: "curl -u bob:dev https://dev.test" }, "-u bob:[redacted:password] https://dev.test"],
  [{ command: `sh -c 'run --token a"b c"d e'` }, "--token [redacted:token] e"],
  [{ args: ["run", "Password=app;Database=app"] }, "Password=[redacted:Password];Database=app"],
  ["Authorization: ApiKey abcdef", "ApiKey [redacted:Authorization]"],
  [{ password2: "abc" }, '"[redacted:password2]"'],
  [{ secretId: "abc" }, '"[redacted:secretId]"'],
  ["SECRET_KEY_BASE=abc123abc", "=[redacted:SECRET_KEY_BASE]"],
  ["GH_PAT=abc123abc", "=[redacted:GH_PAT]"],
  ["GET /items?api_key=abc HTTP/1.1", "?api_key=[redacted:api_key] HTTP"],
  ["\x1b[32mAPI_KEY=abc123abc\x1b[0m", "\x1b[32mAPI_KEY=[redacted:API_KEY]\x1b[0m"],
  ['\x1b]0;API_KEY=abc123abc\x07{"id":1}', '[redacted:API_KEY]\x07{"id":1}'],
  ["\x1b[01;31mAPI_KEY=\x1b[m\x1b[Kabc123abc", "=\x1b[m\x1b[K[redacted:API_KEY]"],
  ["x-api-key: \x1b[32mabc123abc\x1b[0m", "\x1b[32m[redacted:x-api-key]\x1b[0m"],
  ["pg://me:\x1b[1mabc\x1b[0m@host", "\x1b[1m[redacted:password]\x1b[0m@host"],
  ["https://host/?apiKeyProd=abc", "=[redacted:apiKeyProd]"],
  ["https://host/?db.pass1=abc", "=[redacted:db.pass1]"],
  [{ api__key: "abc" }, '"[redacted:api__key]"'],
  ['{"text":"API_KEY\\u003dabc123abc"}', "u003d[redacted:API_KEY]"],
  ["PRIVATE-TOKEN: abc123abc", "TOKEN: [redacted:PRIVATE-TOKEN]"],
  [
    "{ authorization: 'Basic abcdef', 'x-api-key': 'abc123abc' }",
    "'Basic [redacted:authorization]', 'x-api-key': '[redacted:x-api-key]'",
  ],
  ["> Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic [redacted:Authorization]"],
  ['{"env":[{"name":"A_TOKEN","value":"cut off he', '"value":"[redacted:A_TOKEN]'],
  ['{"password":"one","password":"two"}', '{"password":"[redacted:password]","password":"[redacted:password]"}'],
])("masks by place: %j", async (line, expected) => {
  expect(await masked([line])).toMatch(expected);
});

test.each([
  {
    inputSchema: {
      properties: { headers: { type: "object" }, env: { description: "Variables" }, password: { type: "string" } },
    },
  },
  {
    params: { _meta: { progressToken: API_KEY }, nextPageToken: "abcdefgh12", maxTokens: 12345678, key: "plain-data" },
  },
  { jsonrpc: "2.0", id: API_KEY, method: "x" },
  { args: ["--key", "./certs/dev.pem", "--auth-type", "oauth", "--no-auth", "serve", "TOKEN=$TOKEN"] },
  { text: "const token = getToken(); // a task-based-approach-to-everything-2 at https://host:8080/a@b?q=1" },
  { text: 'authorization: Optional[str]\n{Authorization: undefined}\n"js-cookie": "^3.0.5"\nAPI_KEY=process.env.KEY' },
  { text: "http://localhost:3000?email=bob@example.com on sk-1234-fix-login-redirect-bug" },
  { text: "It starts with -----BEGIN PRIVATE KEY----- and so you must convert it." },
  { command: 'grep -rn "token=" src; python -c "sorted(x, key=itemgetter(1))"', args: ["--auth", "disabled"] },
  { text: "e.keyCode<=90?o.key=String.fromCharCode(e.keyCode-64):c&&key===1&&t.lastToken==2" },
  { token: "word", headers: { Accept: "text/plain" } },
])("leaves data alone: %j", async (frame) => {
  expect(await masked([frame])).toBe(JSON.stringify(frame));
});

test("masks what the environment holds, under its name and in any spelling, but no path or plain value", async () => {
  const env = {
    SERVICE_KEY: 'p/a"ss&wörd 77',
    ODD_NAME: API_KEY,
    DATABASE_URL: "postgres://app:hunter2hunter2@db/app",
    SSH_AUTH_SOCK: "/run/agent.sock",
    KEY_FILE: "service.pem.txt",
    A_TOKEN: "short",
  };
  const lines = [
    '{"\\u0061":"\\u00e9 p\\/a\\"ss\\u0026w\\u00f6rd 77 \\u00e9"}',
    `${encodeURIComponent(env.SERVICE_KEY)} ${API_KEY} hunter2hunter2 /run/agent.sock service.pem.txt short`,
  ];
  expect((await masked(lines, env)).split("\n")).toEqual([
    '{"\\u0061":"\\u00e9 [redacted:SERVICE_KEY] \\u00e9"}',
    "[redacted:SERVICE_KEY] [redacted:ODD_NAME] [redacted:password] /run/agent.sock service.pem.txt short",
  ]);
});

test.each([
  ["Python's JSON", "p/a&s s!w\\u00f6rd"],
  ["PHP's JSON", "p\\/a&s s!w\\u00f6rd"],
  ["Go's JSON", "p/a\\u0026s s!wörd"],
  ["Python's URL", "p/a%26s%20s%21w%C3%B6rd"],
  ["a form", "p%2Fa%26s+s%21w%C3%B6rd"],
])("a learned value is masked in a log line that quotes %s", async (_writer, spelling) => {
  expect(await masked([`sent ${spelling}.`], { PASSWORD: "p/a&s s!wörd" })).toBe("sent [redacted:PASSWORD].");
});

test("a value that ended a sentence is learned without the full stop too", async () => {
  expect(await masked(["Using API_KEY=abc123abc.", "with abc123abc"])).toContain("with [redacted:API_KEY]");
});

test("a mask is not masked again, though its name is a learned value", () => {
  const redactor = new Redactor({ DB_PASS: "password" });
  expect(redactor.maskText("[redacted:password] password")).toBe("[redacted:password] [redacted:DB_PASS]");
});

test("a token is found at any offset around the end of the scanner's window", () => {
  const redactor = new Redactor();
  for (let pad = 2 ** 14 - 12; pad < 2 ** 14 + 4; pad++) {
    for (const token of [API_KEY, `github_pat_${body}`]) {
      expect(redactor.maskText(" ".repeat(pad) + token).trim()).toMatch(/^\[redacted:[\w-]+\]$/);
    }
  }
});

test("a secret learned from a frame is masked earlier in it, and in the next lines of the same read", async () => {
  const frame = { note: "uses opaque-value-1", headers: [{ name: "Authorization", value: "Bearer opaque-value-1" }] };
  const text = await masked([frame, "failed with opaque-value-1"]);
  expect(text).not.toContain("opaque");
  expect(text).toContain("failed with [redacted:Authorization]");
});

test("text is masked the same in any chunking as when whole", async () => {
  const env = { PASSWORD: "correct horse battery" };
  const pieces = fc.constantFrom(
    API_KEY,
    env.PASSWORD,
    "correct",
    "Bearer abc123abc123abc",
    '{"password": "three plain words"}',
    '{"name": "API_KEY", "value": "plain"}',
    "Cookie: a=b; sid=c\n",
    `-----BEGIN PRIVATE KEY-----\n${body}\nAb==\n-----END PRIVATE KEY-----`,
    "https://u:pw@h",
    "word",
    "日本語",
    "\n",
  );
  const property = fc.property(fc.array(pieces), fc.array(fc.nat(), { maxLength: 40 }), (words, offsets) => {
    const text = words.join(" ");
    const masker = new StreamMasker(new Redactor(env));
    const streamed = cutAt(text, offsets).flatMap((chunk) => masker.push(chunk));
    expect(streamed.join("") + masker.flush()).toBe(new Redactor(env).maskText(text));
  });
  await fc.assert(property, { ...SEED, numRuns: 300 });
});

test("a secret across the seam of two large chunks is masked", () => {
  const filler = "plain words ".repeat(10_000);
  const masker = new StreamMasker(new Redactor());
  const parts = [filler + API_KEY.slice(0, 9), `${API_KEY.slice(9)} ${filler}`].flatMap((chunk) =>
    masker.push(chunk, true),
  );
  expect(parts.join("") + masker.flush() === `${filler}[redacted:api-key] ${filler}`).toBe(true);
});

test("a learned value is masked at any offset, the very end too", async () => {
  const secrets = fc.string({ unit: fc.constantFrom(..."abZ7$!é"), minLength: 8, maxLength: 14 });
  const property = fc.property(secrets, fc.nat(9), fc.constantFrom("", "é", " "), (secret, pad, after) => {
    fc.pre(!secret.startsWith("$"));
    const around = (text) => " ".repeat(pad) + text + after;
    expect(new Redactor({ PASSWORD: secret }).maskText(around(secret))).toBe(around("[redacted:PASSWORD]"));
  });
  await fc.assert(property, { ...SEED, numRuns: 1000 });
});

test.each([
  ["API_KEY_PROD", "made-up-value"],
  ["OPENAI_KEY1", "made-up-value"],
  ["SSHPASS", "made-up-value"],
  ["VAULT_SECRET_ID", "made-up-value"],
  ["DB_PASSWORD", "/made-up-value"],
  ["STORAGE", "AccountName=a;AccountKey=made-up-value;x=y"],
  ["OTLP_HEADERS", "api-key=made-up-value"],
  ["DATABASE_URL", "db://u:made%2Dup-value@h"],
])("learns from %s=%s", (name, value) => {
  expect(new Redactor({ [name]: value }).maskText("/made-up-value")).toMatch(/^\/?\[redacted:[\w-]+\]$/);
});

test("what a peer's text calls a secret blanks neither a word nor the ids that link frames", async () => {
  const id = "3f2a9c1e-aaaa-0123";
  const later = { params: { sessionId: id, update: { sessionUpdate: "agent_message_chunk", text: "Password reset" } } };
  const text = await masked([{ password: "Password", token: "agent_message", url: `http://h/?key=${id}` }, later]);
  expect(text.split("\n")[1]).toBe(JSON.stringify(later));
});

test("on stderr no place is spared, in JSON or in a line that is not UTF-8", async () => {
  const secret = "Geheimes-Paßwort9";
  const lines = [`{"id":"${secret}","${secret}":1}\n`, Buffer.from([0xff]), secret];
  const { entries } = await record(lines, { direction: "stderr", redactor: new Redactor({ A_SECRET: secret }) });
  expect(streamOf(entries, "stderr").toString()).toBe(
    '{"id":"[redacted:A_SECRET]","[redacted:A_SECRET]":1}\n\ufffd[redacted:A_SECRET]',
  );
});

test("a pause for a tool call does not let go of half a known secret", () => {
  const masker = new StreamMasker(new Redactor({ A_TOKEN: "opaque-value-1" }));
  const parts = [...masker.push("see opaque-"), masker.flush("pause"), ...masker.push("value-1 end"), masker.flush()];
  expect(parts.join("")).toBe("see [redacted:A_TOKEN] end");
});

test("a PEM key that is printed over several lines is masked, and the lines after it are not", async () => {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const pem = privateKey.export({ type: "pkcs8", format: "pem" });
  const body = pem.split("\n").slice(1, -2);
  const after = `commit ${"ab12".repeat(10)}\n`;
  const short = pem.replace("\n-----END", "\nc2hvcnQ=\n-----END");
  for (const printed of [pem, short, pem.replace(/^(?=.)/gm, "[debug] "), `${inspect({ key: short })}\n`]) {
    for (const chunks of [[printed + after], (printed + after).split(/(?<=\n)/)]) {
      const { text } = await record(chunks, { direction: "stderr", redactor: new Redactor() });
      expect([...body, "c2hvcnQ="].filter((line) => text.includes(line))).toEqual([]);
      expect(text).toContain(after.trim());
    }
  }
});
