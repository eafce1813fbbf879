// Parsers for the values of flags.
import { InvalidArgumentError } from "commander";
import parseDuration from "parse-duration";
import { RawJson } from "../json/stringify.ts";
import { isObject, parseJson, pastLimit } from "../json/value.ts";

// The most that a timer can hold.
const MAX_DURATION_MS = 24 * 24 * 3_600_000;

/** The library would read "5" as milliseconds and skip words that it does not know. */
function milliseconds(text: string): number | null {
  return /^(?:0|(?:\d*\.?\d+(?:ns|us|µs|ms|s|m|h|d|w))+)$/.test(text) ? parseDuration(text) : null;
}

export function duration(text: string): number {
  const ms = milliseconds(text);
  if (ms === null || ms > MAX_DURATION_MS)
    throw new InvalidArgumentError("Write it as 500ms, 45s or 1m30s, up to 24d.");
  return ms;
}

export function age(text: string): number {
  const ms = milliseconds(text);
  if (ms === null) throw new InvalidArgumentError("Write it as 12h, 30d or 2w.");
  return ms;
}

export function positiveDuration(text: string): number {
  const ms = duration(text);
  if (ms === 0) throw new InvalidArgumentError("It must be more than 0.");
  return ms;
}

export function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number, 1 or more.");
  return Number(text);
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function assignment(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = text.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("Write it as NAME=VALUE.");
  return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
}

export function jsonObject(text: string): RawJson {
  if (!isObject(parsed(text, "a JSON object"))) throw new InvalidArgumentError("It must be a JSON object.");
  return new RawJson(text);
}

export function jsonValue(text: string): RawJson {
  parsed(text, "JSON");
  return new RawJson(text);
}

function parsed(text: string, kind: string): unknown {
  const excess = pastLimit(text);
  if (excess) throw new InvalidArgumentError(`It ${excess}.`);
  const json = parseJson(text);
  // Windows' shells take the quotes out of an argument, unless they are escaped.
  const unquoted = text.includes(":") && !text.includes('"') ? " Did the shell take its double quotes?" : "";
  if (!json) throw new InvalidArgumentError(`It must be ${kind}.${unquoted}`);
  return json.value;
}

export function protocolVersion(text: string): number | string {
  if (/^\d{1,5}$/.test(text)) return Number(text);
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return text;
  throw new InvalidArgumentError("ACP versions are numbers (1, 2), and MCP's are dates (2025-11-25).");
}

export function shard(text: string): { index: number; count: number } {
  const [index = 0, total = 0] = /^\d+\/\d+$/.test(text) ? text.split("/").map(Number) : [];
  if (index < 1 || index > total) throw new InvalidArgumentError("Write it as I/N, with I from 1 to N.");
  return { index, count: total };
}
