const WORD_BREAK = /[^A-Za-z0-9]+|(?<=[a-z0-9])(?=[A-Z])/;

const KEY_KINDS = "(?:api|access|account|secret|private|subscription)[^a-z]{0,3}key";
const endsIn = (words: string): RegExp => new RegExp(`(?:${words})[^a-z]*$`, "i");
const CREDENTIAL = endsIn(`secret(?:[^a-z]{0,3}id)?|pass[^a-z]?(?:word|wd|phrase)|authorization|cookie|${KEY_KINDS}`);
const TOKEN = endsIn("token");
// Tokens that page, resume or track work are data.
const BOOKKEEPING_TOKEN = endsIn(
  "(?:progress|page|next|continuation|cursor|resume|resumption|cancel|cancellation|sync)[^a-z]?token",
);
const LIKELY_LAST_WORD = /^(?:keys?|\w*(?<!by|com)pass|pwd|pat|auth|bearer|credentials?|dsn|sig|signature)$/;
const LIKELY_ANYWHERE = new RegExp(`\\b(?:secret|password|passwd|token|${KEY_KINDS})\\b`);
const DESCRIBES_A_SECRET =
  /^(?:file|path|dir|url|uri|endpoint|type|mode|method|name|id|limit|budget|count|ttl|header|var|stdin)$/;

const SWITCH = /^(?:true|false|yes|no|on|off|none|auto|enabled|disabled|required|optional|oauth2?|basic|bearer)$/i;
const VERSION = /^[\^~>=]*\d+\.\d+\.\d+/;
const REFERENCE = /^\$(?:[A-Z_][A-Z0-9_]*$|[{(])/;
const PATH = /^(?:(?:~|\.\.?|\/[\w.-]+)\/|[A-Za-z]:\\)/;
const BASE64 = /^(?=.*\d)(?=.*[A-Z])[A-Za-z0-9+/]{32,}={0,2}$/;

export const MIN_SECRET_LENGTH = 8;

/** For quick searches: a secret's name holds one of these parts, or ends in one, or has `key` as a word. */
export const NAME_PARTS = {
  anywhere: ["token", "secret", "sword", "passwd", "phrase", "rization", "cookie", "credential"],
  last: ["pass", "pwd", "pat", "auth", "bearer", "dsn", "sig", "signature"],
};

export const NAME_PART = new RegExp([...NAME_PARTS.anywhere, ...NAME_PARTS.last, "key"].join("|"), "i");

/** A quick look, for text that would be dear to take apart. */
export function mayHoldSecretName(text: string): boolean {
  return NAME_PART.test(text);
}

/** For JSON members, where `key` or `signature` is usually plain data: only names that leave no doubt. */
export function holdsCredential(name: string, value: string): boolean {
  if (TOKEN.test(name)) return value.length >= MIN_SECRET_LENGTH && !BOOKKEEPING_TOKEN.test(name);
  return value !== "" && CREDENTIAL.test(name) && !VERSION.test(value);
}

/** For variables, flags, headers and query parameters, where `KEY` does mean a key. A path is never one. */
export function setsSecret(name: string, value: string): boolean {
  if (value === "" || !mayHoldSecretName(name) || SWITCH.test(value) || REFERENCE.test(value)) return false;
  if (PATH.test(value) && !BASE64.test(value)) return false;
  if (holdsCredential(name, value)) return true;
  const words = name
    .replace(/_?\d+$/, "")
    .split(WORD_BREAK)
    .join(" ")
    .toLowerCase()
    .trim();
  const last = words.slice(words.lastIndexOf(" ") + 1);
  if (/^(?:no|git config) /.test(words) || BOOKKEEPING_TOKEN.test(name)) return false;
  return !DESCRIBES_A_SECRET.test(last) && (LIKELY_LAST_WORD.test(last) || LIKELY_ANYWHERE.test(words));
}

/** Whether a value could be a word, an identifier or an expression, as source code has beside `password`. */
export function readsAsCode(value: string): boolean {
  return /^[${<]/.test(value) || !/\d|[+/]\w*=$/.test(value);
}
