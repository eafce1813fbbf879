import { holdsCredential, MIN_SECRET_LENGTH, NAME_PART, NAME_PARTS, readsAsCode, setsSecret } from "./names.ts";
import type { Secret } from "./secret.ts";

/** Finds one kind of secret in free text. It runs only on text that holds one of its anchors. */
export interface Detector {
  anchors: string[];
  /** As an `Anchor` has it. It must also match where the text stands inside a JSON string. */
  confirm?: RegExp;
  find(text: string): Secret[];
}

/** Matches of a pattern that ends with a `value` group, and may have a `name` group that `accept` judges. */
function matchesOf(pattern: RegExp, text: string, label: string, accept?: typeof setsSecret): Secret[] {
  const secrets: Secret[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { name = label, value = "" } = match.groups ?? {};
    const end = match.index + match[0].length;
    if (!accept || accept(name, value)) secrets.push({ start: end - value.length, end, name, found: "text" });
  }
  return secrets;
}

// In nested JSON, a URL or coloured output, the escape before a token ends in a letter or digit.
const TOKEN_START = String.raw`(?<=^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2}|\[[0-9;]{0,16}m)`;

const anyOf = (texts: string[]): string => `(?:${texts.map(RegExp.escape).join("|")})`;

/** A vendor's token format. It is recognised afresh each time, so there is nothing to learn. */
function shape(name: string, prefixes: string[], rest: RegExp): Detector {
  const prefix = anyOf(prefixes);
  // A pattern that starts with a look behind is tried at every offset; this one skips to its prefix.
  const pattern = new RegExp(`${prefix}(?<=${TOKEN_START}${prefix})${rest.source}`, "gs");
  const find = (text: string): Secret[] => {
    const secrets: Secret[] = [];
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      secrets.push({ start: match.index, end: pattern.lastIndex, name, found: "shape" });
    }
    return secrets;
  };
  return { anchors: prefixes, confirm: new RegExp(prefix + rest.source, "y"), find };
}

// Open-ended repeats are bounded throughout: a peer's text must not make a pattern quadratic.
const TOKEN_SHAPES: Detector[] = [
  shape("api-key", ["sk-"], /(?=ant-|proj-|[\w-]{0,64}(?:[A-Z]|[a-z0-9]{16}))[\w-]{20,512}/),
  shape("api-key", ["xai-", "gsk_"], /[A-Za-z0-9]{40,512}/),
  shape("stripe-key", ["sk_live_", "sk_test_", "rk_live_", "rk_test_"], /[A-Za-z0-9]{16,512}/),
  shape("github-token", ["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], /[A-Za-z0-9]{20,512}/),
  shape("github-token", ["github_pat_"], /\w{20,512}/),
  shape("gitlab-token", ["glpat-"], /[\w-]{20,512}/),
  shape("slack-token", ["xoxa-", "xoxb-", "xoxe-", "xoxp-", "xoxr-", "xoxs-"], /[\w-]{10,512}/),
  shape("aws-key-id", ["AKIA", "ASIA"], /[A-Z0-9]{16}(?![A-Za-z0-9+/])/),
  shape("google-key", ["AIza"], /[\w-]{35}(?![A-Za-z0-9+/])/),
  shape("google-token", ["ya29."], /[\w.-]{20,4096}/),
  shape("npm-token", ["npm_"], /[A-Za-z0-9]{36,512}/),
  shape("hugging-face-token", ["hf_"], /[A-Za-z0-9]{30,512}/),
  {
    ...shape("jwt", ["eyJ"], /(?<![-_]eyJ)[\w-]{8,4096}\.eyJ[\w-]{8,16384}\.[\w-]{0,4096}/),
    // All JSON in base64 begins as a JWT does.
    anchors: [".eyJ"],
    confirm: /\.eyJ[\w-]{8}/y,
  },
  {
    // Its lines may have line numbers or a diff's marks between them, and the text may end before it does.
    ...shape(
      "private-key",
      ["-----BEGIN"],
      / [A-Z ]{0,20}PRIVATE KEY-----(?:(?:(?!-----END).){0,128}?[A-Za-z0-9+/=]{12,4096}){1,256}(?:.{0,128}?-----END [A-Z ]{0,20}PRIVATE KEY-----)?/,
    ),
    confirm: /-----BEGIN [A-Z ]{0,20}PRIVATE/y,
  },
];

const TOKEN_PREFIX = anyOf(TOKEN_SHAPES.flatMap(({ anchors }) => anchors));
const OPEN_JWT = /eyJ[\w-]{0,512}(?:\.(?:ey?|eyJ[\w-]{0,16384})?)?/;
/** An ending that begins as a vendor's token does, and may be too short yet to be found. */
export const OPEN_TOKEN = new RegExp(`${TOKEN_START}(?:${TOKEN_PREFIX}[\\w.-]{0,64}|${OPEN_JWT.source})$`);

const COLOURS = String.raw`(?:\x1b\[[0-9;]{0,16}[mK]){0,4}`;

/** `head`, then a value without `stops`. Colours may stand before and inside it; any other escape sequence ends it. */
function valueAfter(head: RegExp, stops: string, count: string, tail = ""): RegExp {
  const character = String.raw`[^\s\x07\x1b"'${stops}]`;
  return new RegExp(`${head.source}${COLOURS}(?<value>(?:${COLOURS}${character}){${count}})${tail}`, `g${head.flags}`);
}

const URL_PASSWORD = valueAfter(/:\/\/[^\s/:@"']{0,256}:/, "/?#", "1,512", `(?=${COLOURS}@)`);
// A lone user name this long is a token, as in https://TOKEN@host.
const URL_TOKEN = /:\/\/(?<value>[\w-]{20,512})(?=@)/g;
const URL_PARAMETER = valueAfter(/[?&#](?<name>[\w.-]{1,64})=/, "&#<>\\\\", "1,4096");
// Without a URL to vouch for it, `a?o.key=1:2` and `a&&key==1` are minified code.
const QUERY_PARAMETER = valueAfter(/[?&#](?![a-z_]\w?\.|this\.)(?<name>[\w.-]{1,64})=(?!=)/, "&#<>\\\\", "1,4096");
const BEARER = /[Bb]earer (?<value>[\w.~+/%|-]{12,8192}=?=?)/g;
const AUTHORIZATION = valueAfter(
  /(?<name>authorization)["']?: ?\[?["']?(?:bearer|basic|token|apikey|digest) /i,
  "`\\\\{$<",
  "4,8192",
);
const HEADER = valueAfter(
  /(?<![\w-])(?<name>[\w-]{0,48}(?:authorization|-key|-token|-secret)): ?/i,
  "`,;\\\\",
  "8,8192",
);
const COOKIE = new RegExp(
  String.raw`(?<name>cookie): ?(?<value>[\w.-]{1,128}=(?:${COLOURS}[^\r\n\x07\x1b"']){0,8192})`,
  "gi",
);
const VARIABLE = valueAfter(/(?<![A-Z0-9_])(?<name>[A-Z][A-Z0-9_]{0,64})=["']?/, "`\\\\", "8,4096");
// JSON inside text: a logged frame, a torn one, a file that a tool read. The closing quote may be yet to come.
const STRING = /"(?<value>(?:[^"\\\n]|\\.){1,8192})/.source;
const JSON_MEMBER = new RegExp(`"(?<name>[\\w.-]{1,64})" ?: ?${STRING}`, "g");
const JSON_PAIR = new RegExp(`"name" ?: ?"(?<name>[\\w.-]{1,64})",\\s{0,64}"value" ?: ?${STRING}`, "g");
const JSON_FLAG = new RegExp(`"--(?<name>[\\w-]{1,64})",\\s{0,64}(?!"-)${STRING}`, "g");
// The same as Node and Python print it.
const DUMPED_MEMBER = /(?<![\w.-])(?<name>[\w.-]{1,64})'?: ?["'](?<value>[^"'\n]{8,8192})/g;

/** Anchors for the names of secrets that stand before one of `marks`. */
const namesBefore = (...marks: string[]): string[] => [
  ...NAME_PARTS.anywhere,
  ...NAME_PARTS.last.flatMap((part) => marks.map((mark) => part + mark)),
  ...[...marks, ..."s_-0123456789"].map((next) => `key${next}`),
];

const isMember: typeof setsSecret = (name, value) =>
  name === name.toUpperCase()
    ? value.length >= MIN_SECRET_LENGTH && setsSecret(name, value)
    : holdsCredential(name, value);
const unlessCode =
  (accept: typeof setsSecret): typeof setsSecret =>
  (name, value) =>
    !readsAsCode(value) && accept(name, value);

export const DETECTORS: Detector[] = [
  ...TOKEN_SHAPES,
  {
    anchors: ["://", ":\\/\\/"],
    confirm: /:\\?\/\\?\/[^ "/?#@]*@/y,
    find: (text) => [...matchesOf(URL_PASSWORD, text, "password"), ...matchesOf(URL_TOKEN, text, "token")],
  },
  {
    anchors: ["://", ":\\/\\/"],
    // Most URLs are short, and have no parameter that could be secret.
    confirm: new RegExp(`[^ "]{512}|[^ "?#]*[?#][^ "]*?(?:${NAME_PART.source})`, "iy"),
    find: (text) => matchesOf(URL_PARAMETER, text, "", setsSecret),
  },
  { anchors: ["bearer "], find: (text) => matchesOf(BEARER, text, "Authorization", unlessCode(setsSecret)) },
  { anchors: ["rization"], find: (text) => matchesOf(AUTHORIZATION, text, "") },
  { anchors: ["okie:"], find: (text) => matchesOf(COOKIE, text, "") },
  {
    anchors: namesBefore(":", "'"),
    confirm: /[\w.-]{1,64}'?: ?(?:["']|\\"|[^ "']{8})/y,
    find: (text) => [HEADER, DUMPED_MEMBER].flatMap((pattern) => matchesOf(pattern, text, "", unlessCode(isMember))),
  },
  {
    anchors: namesBefore("="),
    confirm: /[A-Z][A-Z0-9_]{0,64}=/y,
    find: (text) => matchesOf(VARIABLE, text, "", unlessCode(setsSecret)),
  },
  {
    anchors: namesBefore("="),
    confirm: /(?<=(?:[?&#]|\\u0026)[\w.-]{0,64})[\w.-]{1,64}=/y,
    find: (text) => matchesOf(QUERY_PARAMETER, text, "", setsSecret),
  },
  {
    anchors: namesBefore('"', '\\"'),
    confirm: /[\w.-]{1,64}\\?"\s*[:,](?:\s|\\[nrt]){0,64}(?:\[|\\?")/y,
    find: (text) => [...matchesOf(JSON_MEMBER, text, "", isMember), ...matchesOf(JSON_FLAG, text, "", setsSecret)],
  },
  { anchors: ['value"', 'value\\"'], find: (text) => matchesOf(JSON_PAIR, text, "", setsSecret) },
];
