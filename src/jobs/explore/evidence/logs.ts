import { detached } from "../../../base/detached.ts";
import { clip, quote } from "../../../base/wording.ts";
import { escapeVariables } from "../../../flows/variables.ts";
import { plainText } from "../../../json/dot-path.ts";
import type { MachineFile } from "../machine-schema.ts";
import type { RecordedCall } from "./calls.ts";
import { fieldOf, itemsOf, levelOf } from "./readings.ts";
import { describeCall, Sightings } from "./sighting.ts";

const ALARMING = /\b(?:warn(?:ing)?|err(?:or)?|fatal|crit(?:ical)?|alert|emerg(?:ency)?|panic|severe)\b/i;
// A level in a line of text, as opposed to "user info" or "debug.js".
const CALM = /\b(?:INFO|DEBUG|TRACE|NOTICE)\b|(?<![a-z] |[\w./-])(?:info|debug|trace|notice|log)(?![\w./-])/;
const VARYING = /[0-9a-f-]*\d[0-9a-f-]*/gi;
// What differs from run to run, and what JSON may write in more than one way.
const UNRELIABLE = new RegExp(`\\[redacted:[^\\]]*\\]|${VARYING.source}|[^ -~]|["\\\\/<>&]`, "i");

/** The warnings and errors that the app logs after the first reading. */
export class Logs {
  readonly sightings = new Sightings();
  private previous?: { call: RecordedCall; entries: Map<string, number> };
  private cause?: RecordedCall;
  private readonly explained = new Set<string>();
  /** The alarms of the first reading. An app that lives in its server logs them again after each restart. */
  private readonly atStart = new Set<string>();

  constructor(private readonly spec: NonNullable<MachineFile["logs"]>) {}

  take(call: RecordedCall, source: string | undefined): void {
    if (source === undefined) {
      if (!call.reading) this.cause = call;
      return;
    }
    const entries = new Map<string, number>();
    for (const entry of itemsOf(source)) {
      const copies = (entries.get(entry) ?? 0) + 1;
      entries.set(entry, copies);
      if (copies > (this.previous?.entries.get(entry) ?? 0)) this.judge(entry, call);
    }
    this.previous = { call, entries };
    this.cause = undefined;
  }

  private judge(entry: string, call: RecordedCall): void {
    const { spec, cause } = this;
    const level = this.alarmIn(entry);
    const text = plainText(fieldOf(entry, spec.message) ?? entry);
    if (level === undefined || spec.ignore?.some((part) => text.includes(part))) return;
    const start = clip(text, 400);
    const key = detached(start.replace(VARYING, "0"));
    const since = this.previous?.call;
    if (!since) this.atStart.add(key);
    if (!since || (since.conn !== call.conn && this.atStart.has(key))) return;
    const telling = start.split(UNRELIABLE).reduce((best, part) => (part.length > best.length ? part : best));
    const check = {
      delay_ms: cause ? undefined : Math.ceil(call.t - since.t),
      expect_lacks: { [spec.path]: escapeVariables(telling.trim() || level) },
    };
    const when = cause ? `After ${describeCall(cause)}, the app` : "Between two calls, the app";
    const message = `${when} logged at the level ${level}: ${quote(text, 400)}`;
    // An entry that follows a call makes a surer flow than one that the clock brought.
    const improves = cause !== undefined && !this.explained.has(key);
    if (cause) this.explained.add(key);
    this.sightings.add(key, { kind: "log", message, line: call.line as number, call, check }, improves);
  }

  /** The entry's level, if it is one that counts. */
  private alarmIn(entry: string): string | undefined {
    const field = levelOf(entry, this.spec.level);
    if (field === undefined && this.spec.level) return undefined;
    const text = plainText(field ?? entry);
    // In "INFO no error found", only the first is the level.
    const searched = field ? text : text.slice(0, CALM.exec(text)?.index);
    const levels = this.spec.levels?.map(String);
    if (!levels) return ALARMING.exec(searched)?.[0];
    return levels.find((name) => (field ? text.toLowerCase() === name.toLowerCase() : text.includes(name)));
  }
}
