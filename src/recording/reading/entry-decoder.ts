import type { Line } from "../../framer/split-lines.ts";
import { RepeatParser } from "../../json/repeat-parser.ts";
import { childSpans, sourceAt } from "../../json/spans.ts";
import { asObject, asString, isObject, type JsonObject, parseJson, pastLimit } from "../../json/value.ts";
import { createEntry, DIRECTIONS, type Direction, type Entry } from "../entry.ts";
import { findFrame } from "../find-frame.ts";

const CONTENT_KEYS = ["frame", "batch", "raw", "raw_base64", "line"];
const CLOSING_BRACE = 0x7d;
/** What wiredbg writes before a plain frame. Its parts are then read where they stand, which beats capturing them. */
const OWN_HEAD =
  /\{"ts":"\d\d\d\d-\d\d-\d\dT\d\d:\d\d:\d\d\.\d\d\dZ","t":(?:0|[1-9]\d{0,11})(?:\.\d{1,3})?,"direction":"(?:sent|received)",(?:"conn":[1-9]\d{0,8},)?"frame":(?=\{)/y;
const T_START = '{"ts":"2027-01-02T10:00:00.123Z","t":'.length;
/** The same from acpdbg, which has no `t`, or from a script that puts a space after every colon. */
const LOOSE_HEAD =
  /^\{"ts":( ?)"([\w:.+-]*)"(?:, ?"t": ?((?:0|[1-9]\d*)(?:\.\d+)?))?, ?"direction": ?"(sent|received)", ?"frame":\1(?=\{)/;

/** Turns the lines of a recording back into entries. */
export class EntryDecoder {
  private readonly parser = new RepeatParser();
  private clock = { ts: "", t: 0 };
  private firstTime?: number;

  /** Undefined if the line is no entry. */
  decode(line: Line, number: number): Entry | undefined {
    return this.plainFrame(line, number) ?? this.anyEntry(line.text.trim(), number);
  }

  /** Nearly every entry. Only its frame is parsed, which also gives the frame's exact text for nothing. */
  private plainFrame({ text, start, end }: Line, number: number): Entry | undefined {
    const last = text.length - 1;
    if (text.charCodeAt(last) !== CLOSING_BRACE || text.charCodeAt(last - 1) !== CLOSING_BRACE) return undefined;
    OWN_HEAD.lastIndex = 0;
    const loose = OWN_HEAD.test(text) ? undefined : LOOSE_HEAD.exec(text);
    if (loose === null) return undefined;
    const headLength = loose ? loose[0].length : OWN_HEAD.lastIndex;
    const json = this.parser.parse(text.slice(headLength, last));
    if (!json) return undefined;
    const entry = loose ? this.fromLooseHead(loose, number) : fromOwnHead(text, headLength, number);
    entry.size = end - start - headLength - 1;
    entry.json = json;
    entry.stored = text;
    return entry;
  }

  private fromLooseHead(head: RegExpExecArray, number: number): Entry {
    const t = head[3] === undefined ? this.timeSinceFirst(head[2]) : Number(head[3]);
    // Literals compare faster than text cut from a line.
    return createEntry(number, t, head[4] === "sent" ? "sent" : "received", 1);
  }

  private anyEntry(source: string, number: number): Entry | undefined {
    // A failed parse is costly, and a foreign file has nothing else.
    const stored = source.startsWith("{") && source.endsWith("}") ? parseEntry(source) : undefined;
    if (!isObject(stored) || !DIRECTIONS.includes(stored.direction as Direction)) return undefined;
    const t = typeof stored.t === "number" ? stored.t : this.timeSinceFirst(asString(stored.ts));
    const entry = createEntry(
      number,
      t,
      stored.direction as Direction,
      typeof stored.conn === "number" ? stored.conn : 1,
    );
    entry.stored = source;
    if (stored.eol === "crlf" || stored.eol === "none") entry.eol = stored.eol;
    if (stored.piece === true) entry.piece = true;
    if (stored.redacted === true) entry.redacted = true;
    if (stored.deliberate === true) entry.deliberate = true;
    if (entry.direction === "meta") {
      return Object.assign(entry, { event: asString(stored.event), meta: asObject(stored.meta) });
    }
    // Other programs' logs have a direction too.
    if (!CONTENT_KEYS.some((key) => key in stored)) return undefined;
    readContent(entry, stored, source);
    return entry;
  }

  /** acpdbg's entries have no `t`. One without a `ts` either takes the time of the one before. */
  private timeSinceFirst(ts = ""): number {
    const time = ts === this.clock.ts ? Number.NaN : Date.parse(ts);
    if (!Number.isNaN(time)) {
      this.firstTime ??= time;
      this.clock = { ts, t: time - this.firstTime };
    }
    return this.clock.t;
  }
}

function fromOwnHead(text: string, headLength: number, number: number): Entry {
  let at = T_START;
  let digits = 0;
  let scale = 0;
  for (let code = text.charCodeAt(at); code !== 0x2c; code = text.charCodeAt(++at)) {
    if (code === 0x2e) scale = 1;
    else {
      digits = digits * 10 + code - 0x30;
      scale *= 10;
    }
  }
  const direction = text.charCodeAt(at + ',"direction":"'.length) === 0x73 ? "sent" : "received";
  const connEnd = headLength - ',"frame":'.length;
  const conn =
    text.charCodeAt(connEnd - 1) === 0x22 ? 1 : Number(text.slice(text.lastIndexOf(":", connEnd) + 1, connEnd));
  return createEntry(number, digits / (scale || 1), direction, conn);
}

/** A stored frame that is past the parser's limits is read as the raw line that it would be live. */
function parseEntry(source: string): unknown {
  const whole = parseJson(source);
  if (whole || !pastLimit(source)) return whole?.value;
  try {
    const frame = sourceAt(source, "frame") ?? sourceAt(source, "batch");
    const rest = frame && parseJson(source.replace(frame, "null"))?.value;
    return isObject(rest) ? { raw: (asString(rest.prefix) ?? "") + frame, json: true, ...rest } : undefined;
  } catch {
    // One of its keys is not JSON.
    return undefined;
  }
}

function readContent(entry: Entry, stored: JsonObject, source: string): void {
  if (typeof stored.raw_base64 === "string") entry.bytes = Buffer.from(stored.raw_base64, "base64");
  entry.text = entry.bytes?.toString() ?? asString(stored.raw ?? stored.line);
  const key = isObject(stored.frame) ? "frame" : Array.isArray(stored.batch) ? "batch" : undefined;
  const span = key && childSpans(source).findLast((child) => child.key === key);
  const frame =
    key && span
      ? { value: stored[key], source: source.slice(span.start, span.end), prefix: asString(stored.prefix) }
      : stored.json === true
        ? findFrame(entry.text ?? "")
        : undefined;
  entry.json = frame;
  entry.prefix = frame?.prefix;
  entry.size =
    entry.bytes?.length ?? Buffer.byteLength(entry.text ?? (entry.prefix ?? "") + (entry.json?.source ?? ""));
  // An HTTP body of several lines is stored both ways.
  if (key && entry.text !== undefined) Object.assign(entry, { body: entry.text, text: undefined });
}

/** When an entry that was read from a file was written, in milliseconds since 1970. */
export function wallClockOf({ stored = "" }: Entry): number | undefined {
  const time = Date.parse(LOOSE_HEAD.exec(stored)?.[2] ?? asString(asObject(parseJson(stored)?.value).ts) ?? "");
  return Number.isNaN(time) ? undefined : time;
}
