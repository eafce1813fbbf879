import { clip, quote } from "../../../base/wording.ts";
import { View } from "../../../flows/judge.ts";
import { escapeVariables } from "../../../flows/variables.ts";
import { findAt } from "../../../json/dot-path.ts";
import { childSpans } from "../../../json/spans.ts";
import { parseJson } from "../../../json/value.ts";
import { textOfAnswer } from "../../../mcp/tools.ts";
import type { Message } from "../../../wire/message.ts";
import type { Machine, Reader } from "../machine.ts";
import type { RecordedCall } from "./calls.ts";
import { describeCall, type Sighting, Sightings } from "./sighting.ts";

export const MAX_NAME_LENGTH = 1000;

/** The JSON text at a dot path in an answer. */
export function valueIn(response: Message, path: string): string | undefined {
  return new View(response, String).find(path).source;
}

/** The same in one item of a list. Without a path it is the item. */
export function fieldOf(item: string, path: string | undefined): string | undefined {
  return path === undefined ? item : findAt(item, path).source;
}

/** A log entry's level, unless the entry is plain text. */
export function levelOf(entry: string, path = "level"): string | undefined {
  return findAt(entry, path).source;
}

/** The items of a list, as JSON text. Text is a list too: of the JSON in it, or else of its lines. */
export function itemsOf(source: string): string[] {
  if (!source.startsWith('"')) return childSpans(source).map(({ start, end }) => source.slice(start, end).trim());
  const text: string = JSON.parse(source);
  if (Array.isArray(parseJson(text)?.value)) return itemsOf(text.trim());
  return text.split(/\r?\n/).flatMap((line) => (line.trim() ? JSON.stringify(line) : []));
}

export function isName(source: string | undefined): source is string {
  return source !== undefined && source.length <= MAX_NAME_LENGTH && !/^(?:[[{]|null$)/.test(source);
}

const FITS: Record<Reader, [fits: (source: string) => boolean, wanted: string]> = {
  state: [isName, "a name"],
  transitions: [(source) => /^[["{]/.test(source), "a list"],
  logs: [(source) => /^[["]/.test(source), "a list or text"],
};

type Misfit = Pick<Sighting, "message" | "check">;

/** Takes from the answers to a machine's readers what they were asked for, and notes when they do not give it. */
export class Readings {
  readonly sightings = new Sightings();

  constructor(
    private readonly machine: Machine,
    private readonly mask: (text: string) => string,
  ) {}

  read(call: RecordedCall, response: Message): Partial<Record<Reader, string>> {
    const values: Partial<Record<Reader, string>> = {};
    for (const reader of this.machine.readersServedBy(call, this.mask)) {
      const found =
        call.outcome === "ok"
          ? this.find(reader, response)
          : { message: `failed: ${quote(textOfAnswer(response), 400)}`, check: {} };
      if (typeof found === "string") values[reader] = found;
      else {
        const message = `The ${reader} cannot be read. ${describeCall(call)} ${found.message}`;
        const line = call.line as number;
        this.sightings.add(`${reader} ${call.outcome}`, { ...found, kind: "unreadable", message, line, call });
      }
    }
    return values;
  }

  private find(reader: Reader, response: Message): string | Misfit {
    const path = this.machine.spec[reader]?.path as string;
    const { source, reached } = new View(response, String).find(path);
    const [fits, wanted] = FITS[reader];
    const lead = `did not give ${wanted} at ${path}`;
    if (source === undefined) {
      const keys = clip(reached?.keys.join(", ") ?? "", 200) || "no members";
      return { message: `${lead}: ${reached?.path || "the result"} has ${keys}`, check: { expect_exists: [path] } };
    }
    if (fits(source)) return this.misfitOfItems(reader, source, path) ?? source;
    const check = { expect_lacks: { [path]: escapeVariables(source.slice(0, 100)) } };
    const long = source.length > MAX_NAME_LENGTH ? `over ${MAX_NAME_LENGTH} characters long, ` : "";
    return { message: `${lead}: it is ${long}${clip(source, 200)}`, check };
  }

  /** A wrong path inside the items would otherwise pass for an app with no transitions, or with clean logs. */
  private misfitOfItems(reader: Reader, source: string, path: string): Misfit | undefined {
    if (reader === "state") return undefined;
    const { transitions, logs } = this.machine.spec;
    const [key, field] = reader === "logs" ? ["level", logs?.level] : ["to", transitions?.to];
    const items = itemsOf(source);
    const numbered =
      reader === "logs" && !logs?.levels && items.find((item) => /^\d+$/.test(levelOf(item, field) ?? ""));
    // 30 is a warning in Python and none in pino, and syslog counts downwards.
    if (numbered)
      return { message: `gave a number as a level, so logs.levels must say which count: ${clip(numbered, 200)}` };
    if (reader === "logs" && field === undefined) return undefined;
    if (items.length === 0 || items.some((item) => isName(fieldOf(item, field)))) return undefined;
    return {
      message: `gave no item with a name at ${reader}.${key} (${field ?? "not set"}). The first is ${clip(items[0] ?? "", 200)}`,
      check: { expect_exists: [[path, 0, field].filter((step) => step !== undefined).join(".")] },
    };
  }
}
