// Secrets in the words of a command.
import { holdsCredential, mayHoldSecretName, setsSecret } from "./names.ts";
import type { Secret } from "./secret.ts";

const SHELL_WORD = /(?:"[^"]{0,4096}"|'[^']{0,4096}'|[^\s"';&|]){1,8192}/g;
const MAX_SHELL_DEPTH = 2;

/** Most commands name no secret and no user, and need not be taken apart. */
const isTelling = (word = ""): boolean => mayHoldSecretName(word) || word.includes("-u");

/** `previous` is the word before, which may be its flag. Without one, `word` may be a whole command line. */
export function findInArgument(word: string, previous?: string, depth = 0): Secret[] {
  if (!isTelling(word) && !isTelling(previous)) return [];
  const isCommandLine = (previous === undefined || /^-\w*c$/.test(previous)) && /^[^-].*\s/s.test(word);
  if (isCommandLine && depth < MAX_SHELL_DEPTH) return findInCommandLine(word, depth + 1);
  const [, flag, variable, assigned = ""] = /^(?:--?([\w.-]{1,64})|([A-Z_][A-Z0-9_]{0,64}))=(.*)$/s.exec(word) ?? [];
  const name =
    flag ?? variable ?? (word.startsWith("-") ? undefined : /^--?(\w[\w.-]{0,63})$/.exec(previous ?? "")?.[1]);
  const value = (flag ?? variable) ? assigned : word;
  if (name !== undefined && setsSecret(name, value)) return [endingAt(word.length, name, value)];
  const [, label = "", labelled = ""] = /^([\w.@-]{1,64}): ?(.+)$/s.exec(value) ?? [];
  const isLogin = (name === "u" || name === "user") && /\D/.test(label) && !labelled.startsWith("//");
  if (isLogin || setsSecret(label, labelled)) return [endingAt(word.length, isLogin ? "password" : label, labelled)];
  return findInPairs(value, word.length - value.length);
}

/** Secrets among the `name=value` parts of a connection string or a list of headers that starts at `offset`. */
export function findInPairs(text: string, offset = 0): Secret[] {
  return [...text.matchAll(/[^;,&]+/g)].flatMap(({ 0: part, index }) => {
    const [, name = "", value = ""] = /^\s*([\w.-]{1,64})=(.+)$/s.exec(part) ?? [];
    const isSecret = (holdsCredential(name, value) || /^pwd$/i.test(name)) && setsSecret(name, value);
    return isSecret ? endingAt(offset + index + part.length, name, value) : [];
  });
}

function endingAt(end: number, name: string, value: string): Secret {
  return { start: end - value.length, end, name, found: "place" };
}

function findInCommandLine(line: string, depth: number): Secret[] {
  let previous = "";
  return [...line.matchAll(SHELL_WORD)].flatMap(({ 0: quoted, index }) => {
    // Where each pair of quotes stood in the word without them.
    const gaps: number[] = [];
    const word = quoted.replace(/(["'])(.*?)\1/gs, (_pair, _quote, inside: string, at: number) => {
      gaps.push(at - gaps.length, at - gaps.length + inside.length);
      return inside;
    });
    let passed = 0;
    // Secrets come in order, so the count only grows.
    const inLine = (at: number): number => {
      while ((gaps[passed] ?? Number.POSITIVE_INFINITY) <= at) passed++;
      return index + at + passed;
    };
    const secrets = findInArgument(word, previous, depth);
    previous = word;
    return secrets.map((secret) => ({ ...secret, start: inLine(secret.start), end: inLine(secret.end - 1) + 1 }));
  });
}
