import type * as z from "zod";
import { UsageError } from "../base/errors.ts";
import { toStrictJson } from "./jsonc.ts";
import { childSpans, eachNumber, type Path, rewrite } from "./spans.ts";
import { readUserText } from "./user-text.ts";
import { type Json, parseJson } from "./value.ts";

const BETWEEN_LINES = /\}[\r\n](?=\s*\{)/;

interface Reading {
  /** The text is a list: one array, or values one after another, as in JSONL. */
  list?: boolean;
  /** In `value`, an integer that a number would round is a string. */
  bigIntegersAsText?: boolean;
}

/** A value's text, cut into its members' when they are first asked for. */
interface Part {
  source: string;
  /** Where it stands in the user's text. */
  offset: number;
  members?: Map<string, Part>;
}

/** JSON that a person wrote: comments, trailing commas and a BOM are fine, and errors say where. */
export class UserFile {
  readonly value: unknown;
  private readonly root: Part;
  private lineStarts?: number[];

  static read(path: string, reading?: Reading): UserFile {
    return new UserFile(path, readUserText(path), reading);
  }

  /** `label` names the text in errors: a path, or a flag. */
  constructor(
    readonly label: string,
    private readonly text: string,
    { list = false, bigIntegersAsText = false }: Reading = {},
  ) {
    // The lenient parser costs several times as much, and long files are written by programs, without comments.
    const { source, value } = (list ? parseStrictList(text) : parseJson(text)) ?? this.parseLeniently(list);
    this.root = { source, offset: list ? -1 : 0 };
    this.value = bigIntegersAsText ? JSON.parse(quoteBigIntegers(source)) : value;
    // A list is parsed inside brackets, which one that is an array already does not need.
    const [first, second] = list ? (this.value as unknown[]) : [];
    if (Array.isArray(first) && second === undefined) [this.value, this.root] = [first, this.reach([0]).part];
  }

  /** The value under `keys`, unchecked. */
  valueAt(...keys: Path): unknown {
    return keys.reduce((parent, key) => (parent as Record<string, unknown> | undefined)?.[key], this.value);
  }

  /** The value under `keys`, checked. */
  as<T>(schema: z.ZodType<T>, ...keys: Path): T {
    const parsed = schema.safeParse(this.valueAt(...keys));
    if (parsed.success) return parsed.data;
    const issue = parsed.error.issues[0] as z.core.$ZodIssue;
    const path = [...keys, ...issue.path] as Path;
    const located = issue.code === "unrecognized_keys" ? [...path, ...issue.keys.slice(0, 1)] : path;
    throw this.errorAt(located, `${path.join(".") || "the top level"}: ${issue.message}`);
  }

  /** The value under `keys` as strict JSON on one line, with its numbers and strings as they were typed. */
  sourceAt(...keys: Path): string | undefined {
    const { part, found } = this.reach(keys);
    return found ? withoutSpace(part.source) : undefined;
  }

  /** `label:line:column` of the value under `keys`, or of its nearest parent that exists. */
  placeOf(...keys: Path): string {
    const { source, offset } = this.reach(keys).part;
    return this.placeAt(offset + source.search(/\S/));
  }

  errorAt(keys: Path, problem: string): UsageError {
    return new UsageError(`${this.placeOf(...keys)}: ${problem}`);
  }

  /** Of duplicate keys the last counts, as in JSON.parse. */
  private reach(keys: Path): { part: Part; found: boolean } {
    let part = this.root;
    for (const key of keys) {
      const member = membersOf(part).get(String(key));
      if (!member) return { part, found: false };
      part = member;
    }
    return { part, found: true };
  }

  /** A file with no value in it is an empty object. */
  private parseLeniently(list: boolean): Json {
    const text = list ? `[${this.text}\n]` : this.text;
    const strict = toStrictJson(text, list, (offset, problem) => {
      throw new UsageError(`${this.placeAt(list ? offset - 1 : offset)}: ${problem}`);
    });
    const source = strict.trim() === "" ? "{}" : strict;
    return { source, value: JSON.parse(source) };
  }

  private placeAt(wanted: number): string {
    const offset = Math.max(0, Math.min(wanted, this.text.length));
    this.lineStarts ??= Array.from(this.text.matchAll(/^|(?<=\n)/g), ({ index }) => index);
    const starts = this.lineStarts;
    // By halves, since each of thousands of entries may have a problem.
    let line = 0;
    for (let step = 2 ** 30; step >= 1; step /= 2) if ((starts[line + step] ?? Infinity) <= offset) line += step;
    return `${this.label}:${line + 1}:${offset - (starts[line] ?? 0) + 1}`;
  }
}

/** One array, or an object on each line, inside brackets. */
function parseStrictList(text: string): Json | undefined {
  const lines = text.split(BETWEEN_LINES);
  const json = parseJson(`[${lines.join("},")}]`);
  // The commas put between the lines must not mend a value that spans several.
  return json && (json.value as unknown[]).length === lines.length ? json : undefined;
}

function membersOf(part: Part): Map<string, Part> {
  const { source, offset } = part;
  part.members ??= new Map(
    childSpans(source).map(({ key, start, end }) => [
      String(key),
      { source: source.slice(start, end), offset: offset + start },
    ]),
  );
  return part.members;
}

/** A pattern for a whole string would overflow the stack on one with millions of escapes. */
function withoutSpace(source: string): string {
  let inString = false;
  return source.replace(/\\["\\]|"|\s+/g, (token) => {
    if (token === '"') inString = !inString;
    return inString ? token : token.trim();
  });
}

function quoteBigIntegers(source: string): string {
  return rewrite(source, eachNumber, ({ start, end }) => {
    const typed = source.slice(start, end);
    return Math.abs(Number(typed)) > Number.MAX_SAFE_INTEGER ? `"${typed}"` : undefined;
  });
}
