import { childSpans, sourceAt } from "../../json/spans.ts";
import { asObject } from "../../json/value.ts";
import type { Entry } from "../entry.ts";
import { bodyOf } from "../entry-writer.ts";
import { findFrame } from "../find-frame.ts";
import { maskEntry } from "../recorder.ts";
import type { Redactor } from "../redaction/redactor.ts";

const REWRITTEN_KEYS = new Set<unknown>([
  "redacted",
  "frame",
  "batch",
  "prefix",
  "raw",
  "raw_base64",
  "json",
  "line",
  "meta",
]);

/** Masks entries as they are read, as the recorder would have, unless their recording says that it did. */
export class ReadMasker {
  private needed = true;

  constructor(private readonly redactor: Redactor) {}

  mask(entry: Entry): void {
    if (entry.event === "start") this.needed = asObject(entry.meta?.wiredbg).redact !== true;
    if (!this.needed) return;
    if (entry.meta) this.maskMeta(entry);
    else this.maskContent(entry);
  }

  private maskContent(entry: Entry): void {
    const { json, text, body } = entry;
    if (!json && text === undefined) return;
    maskEntry(entry, this.redactor);
    if (body !== undefined) entry.body = this.redactor.maskLine(body, findFrame(body));
    if (entry.json !== json || entry.text !== text || entry.body !== body) restate(entry);
  }

  private maskMeta(entry: Entry): void {
    const source = sourceAt(entry.stored ?? "", "meta") ?? "{}";
    const masked = this.redactor.maskJson({ source, value: entry.meta });
    if (masked === source) return;
    Object.assign(entry, { meta: asObject(JSON.parse(masked)), redacted: true });
    restate(entry, `,"meta":${masked}`);
  }
}

/** Brings `stored` in line with an entry whose content has been masked. */
export function restate(entry: Entry, body = bodyOf(entry)): void {
  const { stored = "" } = entry;
  const kept = childSpans(stored)
    .filter(({ key }) => !REWRITTEN_KEYS.has(key))
    .map(({ key, start, end }) => `${JSON.stringify(key)}:${stored.slice(start, end)}`);
  entry.stored = `{${kept.join(",")},"redacted":true${body}}`;
}
