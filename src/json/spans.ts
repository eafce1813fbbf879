// Positions inside JSON text. Everything here expects text that JSON.parse has accepted.

export type Path = (string | number)[];

export interface Span {
  start: number;
  end: number;
}

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;

const opens = (code: number): boolean => code === 0x7b || code === 0x5b;
const closes = (code: number): boolean => code === 0x7d || code === 0x5d;

function stringEnd(source: string, start: number): number {
  for (let at = source.indexOf('"', start + 1); at >= 0; at = source.indexOf('"', at + 1)) {
    let before = at - 1;
    while (source.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at + 1;
  }
  return source.length;
}

export function decodeString(source: string, { start, end }: Span): string {
  const body = source.slice(start + 1, end - 1);
  return body.includes("\\") ? JSON.parse(source.slice(start, end)) : body;
}

/** Visits the members or elements of the outermost value. Each span includes the white space around it. */
export function eachChild(source: string, visit: (key: string | number, start: number, end: number) => void): void {
  let count = 0;
  let depth = 0;
  let start = 0;
  const lastString = { start: 0, end: 0 };
  let key: string | undefined;
  for (let at = 0; at < source.length; at++) {
    const code = source.charCodeAt(at);
    if (code === QUOTE) {
      lastString.start = at;
      lastString.end = stringEnd(source, at);
      at = lastString.end - 1;
    } else if (opens(code)) {
      if (++depth === 1) start = at + 1;
    } else if (depth > 1) {
      if (closes(code)) depth--;
    } else if (code === COLON) {
      key = decodeString(source, lastString);
      start = at + 1;
    } else if (code === COMMA || closes(code)) {
      if (key !== undefined || source.slice(start, at).trim() !== "") visit(key ?? count++, start, at);
      start = at + 1;
    }
  }
}

export function childSpans(source: string): (Span & { key: string | number })[] {
  const children: (Span & { key: string | number })[] = [];
  eachChild(source, (key, start, end) => children.push({ key, start, end }));
  return children;
}

/** The exact text of the value at `path`. Of duplicate keys the last counts, as in JSON.parse. */
export function sourceAt(source: string, ...path: Path): string | undefined {
  let current = source;
  for (const step of path) {
    let child: string | undefined;
    eachChild(current, (key, start, end) => {
      if (key === step) child = current.slice(start, end);
    });
    if (child === undefined) return undefined;
    current = child;
  }
  return current.trim();
}

/** Visits each string value, quotes included, also under a duplicate key. `path` is reused between calls. */
export function eachString(source: string, visit: (span: Span, path: Readonly<Path>) => void): void {
  const path: Path = [];
  let atKey = false;
  for (let at = 0; at < source.length; at++) {
    const code = source.charCodeAt(at);
    const last = path.length - 1;
    if (code === QUOTE) {
      const span = { start: at, end: stringEnd(source, at) };
      if (atKey) path[last] = decodeString(source, span);
      else visit(span, path);
      atKey = false;
      at = span.end - 1;
    } else if (opens(code)) {
      atKey = code === 0x7b;
      path.push(atKey ? "" : 0);
    } else if (closes(code)) {
      path.pop();
      atKey = false;
    } else if (code === COMMA) {
      const step = path[last];
      if (typeof step === "number") path[last] = step + 1;
      else atKey = true;
    }
  }
}

/** Maps ascending offsets in a decoded string to offsets in the source of its literal. */
export function sourceOffsets(literal: string): (decodedOffset: number) => number {
  let shift = 1;
  let backslash = literal.indexOf("\\");
  return (offset) => {
    while (backslash >= 0 && backslash < offset + shift) {
      const length = literal[backslash + 1] === "u" ? 6 : 2;
      shift += length - 1;
      backslash = literal.indexOf("\\", backslash + length);
    }
    return offset + shift;
  };
}

/** Visits each number outside the strings. */
export function eachNumber(source: string, visit: (span: Span) => void): void {
  const token = /"|-?\d[\d.eE+-]*/g;
  for (let match = token.exec(source); match; match = token.exec(source)) {
    if (match[0] === '"') token.lastIndex = stringEnd(source, match.index);
    else visit({ start: match.index, end: token.lastIndex });
  }
}

/** `source`, with new text for the spans that `each` visits, where `replacement` gives any. */
export function rewrite(
  source: string,
  each: (source: string, visit: (span: Span) => void) => void,
  replacement: (span: Span) => string | undefined,
): string {
  let result = "";
  let copied = 0;
  each(source, (span) => {
    const text = replacement(span);
    if (text === undefined) return;
    result += source.slice(copied, span.start) + text;
    copied = span.end;
  });
  return result + source.slice(copied);
}

/** Takes any text, so that it can be asked before a parse. */
export function nestsDeeperThan(source: string, limit: number): boolean {
  // Most texts have too few brackets to need a closer look.
  if (source.length <= 2 * limit || countUpTo(limit, "{", source) + countUpTo(limit, "[", source) < limit) return false;
  let depth = 0;
  for (let at = 0; at < source.length; at++) {
    const code = source.charCodeAt(at);
    if (code === QUOTE) at = stringEnd(source, at) - 1;
    else if (closes(code)) depth--;
    else if (opens(code) && ++depth > limit) return true;
  }
  return false;
}

/** Counts objects, arrays, strings and keys. It too takes any text. */
export function hasMorePartsThan(source: string, limit: number): boolean {
  if (source.length <= 2 * limit) return false;
  let parts = 0;
  for (let at = 0; at < source.length && parts <= limit; at++) {
    const code = source.charCodeAt(at);
    if (code === QUOTE) at = stringEnd(source, at) - 1;
    if (code === QUOTE || opens(code)) parts++;
  }
  return parts > limit;
}

function countUpTo(most: number, character: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0 && count < most; at = text.indexOf(character, at + 1)) count++;
  return count;
}
