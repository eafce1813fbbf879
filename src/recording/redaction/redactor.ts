import { sourceOffsets } from "../../json/spans.ts";
import type { Json } from "../../json/value.ts";
import { AnchorScanner, MIN_ANCHOR_LENGTH } from "./anchor-scanner.ts";
import { DETECTORS, type Detector, findInArgument, type Secret, TOKEN_SHAPES } from "./detectors.ts";
import { MIN_SECRET_LENGTH, setsSecret } from "./names.ts";
import { fieldsOf, PLACE_ANCHORS } from "./places.ts";

const MASK_START = "[redacted:";

type Finder = Detector["find"];

/** Masks secrets, and remembers them so as to mask them wherever they turn up later. */
export class Redactor {
  private readonly scanner = new AnchorScanner<Finder | undefined>();
  private readonly known = new Set<string>();
  /** Secrets with too few plain characters to anchor. All text is searched for them. */
  private readonly unanchored: Finder[] = [];

  constructor(...environments: Record<string, string | undefined>[]) {
    for (const { anchors, confirm, find } of DETECTORS) {
      for (const text of anchors) this.scanner.add({ text, confirm, tag: find });
    }
    for (const anchor of PLACE_ANCHORS) this.scanner.add({ ...anchor, tag: undefined });
    for (const variables of environments) this.learnVariables(variables);
  }

  learnVariables(variables: Record<string, string | undefined>): void {
    for (const [name, value = ""] of Object.entries(variables)) {
      if (value.length < MIN_SECRET_LENGTH) continue;
      const found = this.detect(value);
      const shaped = found.length > 0 && TOKEN_SHAPES.some(({ find }) => find(value)[0]?.start === 0);
      if (shaped || setsSecret(name, value)) this.learn(name, value);
      this.learnFrom(value, found);
    }
  }

  /** The offset of the next bytes that could be part of a secret, or -1. Lines before it need no masking. */
  nextSuspect(bytes: Buffer, from: number): number {
    return this.unanchored.length > 0 ? from : this.scanner.first(bytes, from);
  }

  maskText(text: string): string {
    const found = this.detect(text);
    if (found.length === 0) return text;
    return splice(text, merge(this.learnFrom(text, found) ? this.detect(text) : found, text));
  }

  /** For text that quotes a command line, where `KEY=value` is a secret too. */
  maskArgument(text: string): string {
    this.learnFrom(text, findInArgument(text));
    return this.maskText(text);
  }

  /** Changes only characters inside string values, so the result is JSON of the same shape. */
  maskJson({ source, value }: Json): string {
    const fields = fieldsOf(source, value);
    const knownBefore = this.known.size;
    for (const field of fields) {
      field.secrets = field.secrets.concat(this.detect(field.text));
      this.learnFrom(field.text, field.secrets);
    }
    const masks = fields.flatMap(({ start, text, secrets }) => {
      // A secret learned late in the frame may stand earlier in it too.
      const all = this.known.size > knownBefore ? secrets.concat(this.detect(text)) : secrets;
      const inSource = sourceOffsets(source, start);
      return merge(all, text).map((mask) => ({ ...mask, start: inSource(mask.start), end: inSource(mask.end) }));
    });
    return splice(source, masks);
  }

  /** Where the text ends with the beginning of a known secret; its length if it does not. */
  openSecretStart(text: string): number {
    let earliest = text.length;
    for (const secret of this.known) {
      const first = secret[0] as string;
      let at = text.indexOf(first, text.length - secret.length + 1);
      while (at >= 0 && !secret.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
      if (at >= 0) earliest = Math.min(earliest, at);
    }
    return earliest;
  }

  /** Every secret in `text`, in no order and perhaps overlapping. */
  detect(text: string): Secret[] {
    if (text.length < MIN_SECRET_LENGTH) return [];
    let secrets: Secret[] = [];
    for (const find of this.scanner.tagsIn(Buffer.from(text))) if (find) secrets = secrets.concat(find(text));
    for (const find of this.unanchored) secrets = secrets.concat(find(text));
    return secrets;
  }

  private learnFrom(text: string, secrets: Secret[]): boolean {
    const before = this.known.size;
    for (const { name, start, end, learn } of secrets) if (learn) this.learn(name, text.slice(start, end));
    return this.known.size > before;
  }

  private learn(name: string, value: string): void {
    if (value.length < MIN_SECRET_LENGTH || holdsMask(value) || this.known.has(value)) return;
    for (const form of spellingsOf(value)) {
      if (form.length < MIN_SECRET_LENGTH || this.known.has(form)) continue;
      this.known.add(form);
      const find: Finder = (text) => occurrences(text, form, name);
      // No JSON writer escapes these characters; the end is taken because tokens share their beginnings.
      const plain = form.split(/[^\w.-]+/).reduce((longest, run) => (run.length > longest.length ? run : longest));
      if (plain.length < MIN_ANCHOR_LENGTH) this.unanchored.push(find);
      else this.scanner.add({ text: plain.slice(-12), tag: find });
    }
  }
}

/** The ways a secret shows up again: as it is, escaped, without its scheme, or a line at a time. */
function spellingsOf(value: string): string[] {
  return [
    value,
    value.trim().replace(/^(?:bearer|basic|token) +/i, ""),
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(value.toWellFormed()),
    ...value.split(/\r?\n/).filter((line) => line.length >= 32),
  ];
}

function occurrences(text: string, secret: string, name: string): Secret[] {
  const found: Secret[] = [];
  for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
    found.push({ start, end: start + secret.length, name, learn: false, named: true });
  }
  return found;
}

/** Sorts and joins overlapping secrets, and leaves alone what is already a mask. */
function merge(secrets: Secret[], text: string): Secret[] {
  const merged: Secret[] = [];
  const fresh = secrets.filter(({ start }) => !text.startsWith(MASK_START, start));
  const rank = (secret: Secret): number => Number(secret.named ?? false);
  for (const secret of fresh.sort((a, b) => a.start - b.start || b.end - a.end || rank(b) - rank(a))) {
    const last = merged.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else merged.push({ ...secret });
  }
  return merged;
}

export function holdsMask(text: string): boolean {
  return text.includes(MASK_START);
}

export function maskFor(name: string): string {
  return `${MASK_START}${name.slice(0, 64).replace(/[^\w.-]/g, "_")}]`;
}

function splice(text: string, masks: Secret[]): string {
  let result = "";
  let copied = 0;
  for (const { start, end, name } of masks) {
    result += text.slice(copied, start) + maskFor(name);
    copied = end;
  }
  return result + text.slice(copied);
}
