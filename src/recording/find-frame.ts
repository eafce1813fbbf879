import { type Json, parseJson } from "../json/value.ts";

// A BOM, an OSC string such as a window title, a CSI sequence, a short escape, or a lone control character.
const INVISIBLE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: control characters are what it looks for
  /\ufeff|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]|[\x00-\x20]/y;

/** The JSON object or array that a line holds, alone or behind characters that a terminal would not show. */
export function findFrame(text: string, parse = parseJson): (Json & { prefix?: string }) | undefined {
  if (text.charCodeAt(0) === 0x7b && text.charCodeAt(text.length - 1) === 0x7d) return parse(text);
  let start = 0;
  for (INVISIBLE.lastIndex = 0; INVISIBLE.test(text);) start = INVISIBLE.lastIndex;
  const prefix = text.slice(0, start);
  if (/^[ \t\r\n]*$/.test(prefix)) return parseContainer(text, parse);
  const json = parseContainer(text.slice(start), parse);
  return json && { ...json, prefix };
}

/** A failed parse is costly, so log lines such as "[info] ready" are told apart by their ends. */
function parseContainer(text: string, parse: typeof parseJson): Json | undefined {
  const trimmed = text.trim();
  const ends = `${trimmed[0]}${trimmed.at(-1)}`;
  return ends === "{}" || ends === "[]" ? parse(text) : undefined;
}
