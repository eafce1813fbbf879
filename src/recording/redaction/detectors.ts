import type { Span } from "../../json/spans.ts";
import { holdsCredential, setsSecret } from "./names.ts";

export interface Secret extends Span {
  /** What the mask calls it. */
  name: string;
  /** Whether to mask the same value wherever it appears later. */
  learn: boolean;
  /** The name is the user's own, from a variable or a flag, and so beats that of a token shape. */
  named?: boolean;
}

/** Finds one kind of secret in free text. It runs only on text that holds one of its anchors. */
export interface Detector {
  anchors: string[];
  confirm?: RegExp;
  find(text: string): Secret[];
}

/** Matches of a pattern that ends with a `value` group, and may have a `name` group that `accept` judges. */
function matchesOf(pattern: RegExp, text: string, label: string, accept?: typeof setsSecret): Secret[] {
  const secrets: Secret[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { name = label, value = "" } = match.groups ?? {};
    const end = match.index + match[0].length;
    if (!accept || accept(name, value)) secrets.push({ start: end - value.length, end, name, learn: true });
  }
  return secrets;
}

/** A vendor's token format. It is recognised afresh each time, so there is nothing to learn. */
function shape(name: string, anchors: string[], body: RegExp, head = body): Detector {
  // In nested JSON, a URL or coloured output, the escape before a token ends in a letter or digit.
  const pattern = new RegExp(
    `(?<=^|[^A-Za-z0-9]|\\\\[nrt]|%[0-9A-F]{2}|\\[[0-9;]{0,16}m)(?<value>${body.source})`,
    "g",
  );
  return {
    anchors,
    confirm: new RegExp(`^(?:${head.source})`),
    find: (text) => matchesOf(pattern, text, name).map((secret) => ({ ...secret, learn: false })),
  };
}

// Open-ended repeats are bounded throughout: a peer's text must not make a pattern quadratic.
export const TOKEN_SHAPES: Detector[] = [
  shape("api-key", ["sk-"], /sk-(?=[\w-]{0,64}[A-Z0-9]|ant-|proj-)[\w-]{20,512}/),
  shape("api-key", ["xai-", "gsk_"], /(?:xai-|gsk_)[A-Za-z0-9]{40,512}/),
  shape("stripe-key", ["sk_live", "sk_test", "rk_live"], /[sr]k_(?:live|test)_[A-Za-z0-9]{16,512}/),
  shape("github-token", ["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], /gh[pousr]_[A-Za-z0-9]{20,512}/),
  shape("github-token", ["github_pat_"], /github_pat_\w{20,512}/),
  shape("gitlab-token", ["glpat-"], /glpat-[\w-]{20,512}/),
  shape("slack-token", ["xoxa", "xoxb", "xoxe", "xoxp", "xoxr", "xoxs"], /xox[abeprs]-[\w-]{10,512}/),
  shape("aws-key-id", ["AKIA", "ASIA"], /A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9+/])/),
  shape("google-key", ["AIza"], /AIza[\w-]{35}(?![A-Za-z0-9+/])/),
  shape("google-token", ["ya29."], /ya29\.[\w.-]{20,4096}/),
  shape("npm-token", ["npm_"], /npm_[A-Za-z0-9]{36,512}/),
  shape("hugging-face-token", ["hf_"], /hf_[A-Za-z0-9]{30,512}/),
  shape("jwt", ["eyJ"], /eyJ[\w-]{8,4096}\.eyJ[\w-]{8,16384}\.[\w-]{0,4096}/, /eyJ(?:[\w-]{8,}\.|[\w-]{500})/),
  shape(
    "private-key",
    ["-----BEGIN"],
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\:,]{0,16384}(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?/,
  ),
];

const URL_PASSWORD = /:\/\/[^\s/:@"']{0,256}:(?<value>[^\s/"']{1,512})(?=@)/g;
// A lone user name this long is a token, as in https://TOKEN@host.
const URL_TOKEN = /:\/\/(?<value>[\w-]{20,512})(?=@)/g;
const URL_PARAMETER = /[?&#](?<name>[\w.-]{1,64})=(?<value>[^\s&#"'<>\\]{1,4096})/g;
const AUTH_SCHEME = /\b(?:Bearer|bearer) (?<value>(?=[\w.~+/-]{0,64}\d)[\w.~+/-]{12,8192}=?=?)/g;
const HEADER =
  /(?<![\w-])(?<name>(?:proxy-)?authorization|x-[a-z-]{0,32}(?:key|token)|api-key): ?(?:(?:bearer|basic|token) )?(?<value>(?!bearer|basic)[\w.~+/=:-]{8,8192})/gi;
const COOKIE = /\b(?<name>cookie): ?(?<value>[\w.-]{1,128}=[^\r\n"']{1,8192})/gi;
// JSON inside text: a logged frame, a torn one, a tool's output.
const JSON_MEMBER = /"(?<name>[\w.-]{1,64})" ?: ?"(?<value>(?:[^"\\\n]|\\.){1,8192})/g;
const JSON_PAIR = /"name" ?: ?"(?<name>[\w.-]{1,64})", ?"value" ?: ?"(?<value>(?:[^"\\\n]|\\.){1,8192})/g;

export const DETECTORS: Detector[] = [
  ...TOKEN_SHAPES,
  {
    anchors: ["://", ":\\/\\/"],
    // Most URLs have neither a user nor a parameter that could be secret.
    confirm:
      /^[^\s"@?#]*(?:@|[?#][^\s"]*?(?:@|key|token|secret|pass|pwd|pat|auth|bearer|cred|dsn|sig|cookie))|^[^\s"]{512}/i,
    find: (text) => [
      ...matchesOf(URL_PASSWORD, text, "password"),
      ...matchesOf(URL_TOKEN, text, "token"),
      ...matchesOf(URL_PARAMETER, text, "", setsSecret),
    ],
  },
  { anchors: ["bearer "], find: (text) => matchesOf(AUTH_SCHEME, text, "Authorization") },
  {
    anchors: ["rization:", "-key:", "-token:", "okie:"],
    find: (text) => [...matchesOf(HEADER, text, ""), ...matchesOf(COOKIE, text, "")],
  },
  {
    anchors: ["key", "oken", "cret", "sword", "sswd", "phrase", "rization", "okie"].flatMap((end) => [
      `${end}"`,
      `${end}\\"`,
    ]),
    confirm: /^\w+\\?"\s*:\s*\\?"/,
    find: (text) => matchesOf(JSON_MEMBER, text, "", holdsCredential),
  },
  { anchors: ['value"', 'value\\"'], find: (text) => matchesOf(JSON_PAIR, text, "", setsSecret) },
];

const ASSIGNMENT = /(?<![\w.-])(?:--?)?(?<name>\w[\w.-]{0,64})=["']?(?<value>(?<=")[^"]+|(?<=')[^']+|[^\s"'&]+)/g;
const FLAG_AND_VALUE = /(?<!\S)--(?<name>[\w-]{1,64}) +["']?(?<value>[^\s"'-][^\s"']*)/g;
const HEADER_ARGUMENT = /^(?<name>[\w-]{1,64}): ?(?<value>.+)/g;

/** Secrets inside one argument of a command. In other text, `key=value` is too often source code. */
export function findInArgument(argument: string): Secret[] {
  return [ASSIGNMENT, FLAG_AND_VALUE, HEADER_ARGUMENT]
    .flatMap((pattern) => matchesOf(pattern, argument, "", setsSecret))
    .filter(({ start }) => argument[start] !== "$");
}
