import { eachString, type Path } from "./spans.ts";
import { isObject, type Json, type JsonObject, parseJson } from "./value.ts";

// Looking for a template costs several parses, which a stream that has none should rarely pay.
const MISSES_BETWEEN_TRIES = { afterSuccess: 32, afterFailure: 512 };
const MAX_TEMPLATE_LENGTH = 2048;

interface Template {
  before: string;
  after: string;
  /** From the innermost object out: each object on the way to the string, and the key that leads on. */
  steps: [parent: JsonObject, key: string][];
}

/**
 * Parses as JSON.parse does, but faster where texts differ in one string only, as the chunks of a streamed
 * reply do. It then parses just that string. Values share their other parts, so none may be changed.
 */
export class RepeatParser {
  private template?: Template;
  private previous = "";
  private missesLeft = MISSES_BETWEEN_TRIES.afterSuccess;

  readonly parse = (source: string): Json | undefined => {
    const value = this.template && fill(this.template, source);
    if (value) return { value, source };
    const json = parseJson(source);
    if (!json || source.length > MAX_TEMPLATE_LENGTH) return json;
    if (--this.missesLeft === 0) {
      const template = templateOf(source, this.previous);
      this.template = template ?? this.template;
      this.missesLeft = template ? MISSES_BETWEEN_TRIES.afterSuccess : MISSES_BETWEEN_TRIES.afterFailure;
    }
    this.previous = source;
    return json;
  };
}

function fill({ before, after, steps }: Template, source: string): unknown {
  const end = source.length - after.length;
  // Comparing slices is several times faster than startsWith.
  if (end < before.length || source.slice(0, before.length) !== before || source.slice(end) !== after) return undefined;
  let value = parseJson(source.slice(before.length, end))?.value;
  if (typeof value !== "string") return undefined;
  for (const [parent, key] of steps) {
    const copy: JsonObject = { ...parent };
    copy[key] = value;
    value = copy;
  }
  return value;
}

function templateOf(source: string, previous: string): Template | undefined {
  let template: Template | undefined;
  eachString(source, ({ start, end }, path) => {
    const [before, after] = [source.slice(0, start), source.slice(end)];
    if (!previous.startsWith(before) || !previous.endsWith(after)) return;
    const steps = stepsTo(before, after, path);
    // Of equal texts any string would do; a message's content tends to come last.
    if (steps) template = { before, after, steps };
  });
  return template;
}

function stepsTo(before: string, after: string, path: Readonly<Path>): Template["steps"] | undefined {
  // The marker fails to show up at the path if a duplicate key hides this string.
  const marker = String(Math.random());
  let value = parseJson(`${before}"${marker}"${after}`)?.value;
  const steps: Template["steps"] = [];
  for (const key of path) {
    if (typeof key !== "string" || !isObject(value)) return undefined;
    steps.unshift([value, key]);
    value = value[key];
  }
  return value === marker ? steps : undefined;
}
