// Secrets in the words of a command.
import { holdsCredential, setsSecret } from "./names.ts";
import type { Secret } from "./secret.ts";

type Found = { name: string; value: string };

const SHELL_WORD = /(?:"[^"]{0,4096}"|'[^']{0,4096}'|[^\s"';&|]){1,8192}/g;
const MAX_SHELL_DEPTH = 2;

/** `previous` is the word before, which may be its flag. Without one, `word` may be a whole command line. */
export function findInArgument(word: string, previous?: string): Secret[] {
  return locate(valuesIn(word, previous, 0), word);
}

/** Secrets among the `name=value` parts of a connection string or a list of headers. */
export function findInPairs(text: string): Secret[] {
  return locate(pairsIn(text), text);
}

function locate(values: Found[], text: string): Secret[] {
  return values.flatMap(({ name, value }) => {
    const start = text.lastIndexOf(value);
    return start < 0 ? [] : { start, end: start + value.length, name, found: "place" };
  });
}

function valuesIn(word: string, previous: string | undefined, depth: number): Found[] {
  const isCommandLine = (previous === undefined || /^-\w*c$/.test(previous)) && /^[^-].*\s/s.test(word);
  if (isCommandLine && depth < MAX_SHELL_DEPTH) {
    const words = (word.match(SHELL_WORD) ?? []).map((quoted) => quoted.replace(/(["'])(.*?)\1/gs, "$2"));
    return words.flatMap((inner, index) => valuesIn(inner, words[index - 1] ?? "", depth + 1));
  }
  const [, flag, variable, assigned = ""] = /^(?:--?([\w.-]{1,64})|([A-Z_][A-Z0-9_]{0,64}))=(.*)$/s.exec(word) ?? [];
  const name = flag ?? variable ?? (word.startsWith("-") ? undefined : /^--?(\w[\w.-]*)$/.exec(previous ?? "")?.[1]);
  const value = (flag ?? variable) ? assigned : word;
  if (name !== undefined && setsSecret(name, value)) return [{ name, value }];
  const [, label = "", labelled = ""] = /^([\w.@-]{1,64}): ?(.+)$/s.exec(value) ?? [];
  const isLogin = (name === "u" || name === "user") && /\D/.test(label) && !labelled.startsWith("//");
  if (isLogin || setsSecret(label, labelled)) return [{ name: isLogin ? "password" : label, value: labelled }];
  return pairsIn(value);
}

function pairsIn(text: string): Found[] {
  return text.split(/[;,&]/).flatMap((part) => {
    const [, name = "", value = ""] = /^\s*([\w.-]{1,64})=(.+)$/s.exec(part) ?? [];
    return (holdsCredential(name, value) || /^pwd$/i.test(name)) && setsSecret(name, value) ? { name, value } : [];
  });
}
