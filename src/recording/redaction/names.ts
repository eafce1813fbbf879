const WORD_BREAK = /[^A-Za-z0-9]+|(?<=[a-z0-9])(?=[A-Z])/;

const CREDENTIAL =
  /(?:secret|password|passwd|passphrase|authorization|cookie|(?:api|access|secret|private|subscription)key)$/;
// Tokens that page, resume or track work are data.
const BOOKKEEPING_TOKEN = /(?:progress|page|next|continuation|cursor|resume|resumption|cancel|cancellation|sync)token$/;
const LIKELY_LAST_WORD = /^(?:key|keys|pass|pwd|pat|auth|bearer|credential|credentials|dsn|sig|signature)$/;
const LIKELY_ANY_WORD = /^(?:secret|password|passwd|token|apikey)$/;
const DESCRIBES_A_SECRET = /^(?:file|path|dir|url|uri|endpoint|type|mode|method|name|id|limit|ttl|header|var|stdin)$/;

const PATH = /^(?:~?\/|\.\.?\/|[A-Za-z]:\\)/;
const BASE64 = /^(?=.*\d)(?=.*[A-Z])[A-Za-z0-9+/]{32,}={0,2}$/;

export const MIN_SECRET_LENGTH = 8;

function wordsOf(name: string): string[] {
  return name
    .split(WORD_BREAK)
    .filter(Boolean)
    .map((word) => word.toLowerCase());
}

/** For JSON members, where `key` or `signature` is usually plain data: only names that leave no doubt. */
export function holdsCredential(name: string, value: string): boolean {
  const joined = name.toLowerCase().replace(/[^a-z]/g, "");
  if (joined.endsWith("token")) return value.length >= MIN_SECRET_LENGTH && !BOOKKEEPING_TOKEN.test(joined);
  return value !== "" && CREDENTIAL.test(joined);
}

/** For variables, flags, headers and query parameters, where `KEY` does mean a key. A path is never one. */
export function setsSecret(name: string, value: string): boolean {
  if (value === "" || (PATH.test(value) && !BASE64.test(value))) return false;
  const words = wordsOf(name);
  const last = words.at(-1) ?? "";
  if (words[0] === "no" || DESCRIBES_A_SECRET.test(last) || BOOKKEEPING_TOKEN.test(words.join(""))) return false;
  return (
    holdsCredential(name, value) || LIKELY_LAST_WORD.test(last) || words.some((word) => LIKELY_ANY_WORD.test(word))
  );
}
