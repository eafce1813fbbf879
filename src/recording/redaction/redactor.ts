import { detached } from "../../base/detached.ts";
import { sourceOffsets } from "../../json/spans.ts";
import type { Json } from "../../json/value.ts";
import { AnchorScanner, MIN_ANCHOR_LENGTH } from "./anchor-scanner.ts";
import { findInArgument, findInPairs } from "./arguments.ts";
import { DETECTORS, type Detector, OPEN_TOKEN } from "./detectors.ts";
import { KeyBlock } from "./key-block.ts";
import { MIN_SECRET_LENGTH, readsAsCode, setsSecret } from "./names.ts";
import { eachField, PLACE_ANCHORS } from "./places.ts";
import { holdsMask, maskFor, merge, type Secret, splice } from "./secret.ts";
import { spellingsOf } from "./spellings.ts";

/** From this length on, the start of a secret is taken for one. */
const TELLING_PREFIX_LENGTH = 4;

/** Would complete a value that its name gives away, or the password of a URL. */
const ANY_ENDING = "A1A1A1A1A1A1A1A1A1A1@";
const PORT = /^\d{0,5}\W*$/;

// Each learned value makes every later search dearer. Past these, a secret is masked only where it is found.
const MAX_LEARNED = { place: 1000, text: 1000 };
/** A value counts once for each stretch of this length. */
const STRETCH = 8192;
/** The longest variable or argument that Linux passes on. */
const MAX_LEARNED_LENGTH = 2 ** 17;

type Finder = Detector["find"];

/** Masks secrets, and remembers them so as to mask them wherever they turn up later. */
export class Redactor {
  private readonly scanner = new AnchorScanner<Finder | undefined>();
  private readonly keyBlock = new KeyBlock();
  private readonly known = new Set<string>();
  private readonly room = { ...MAX_LEARNED };
  /** Secrets with too few plain characters to anchor. All text is searched for them. */
  private readonly unanchored: Finder[] = [];

  constructor(...environments: Record<string, string | undefined>[]) {
    for (const { anchors, confirm, find } of DETECTORS) {
      for (const text of anchors) this.scanner.add({ text, confirm, tag: find });
    }
    for (const anchor of PLACE_ANCHORS) this.scanner.add({ ...anchor, tag: undefined });
    for (const [name, value = ""] of environments.flatMap(Object.entries)) this.learnVariable(name, value);
  }

  /** Masks `value` from now on whatever its name or shape, if it is long enough to be told from other text. */
  keepSecret(name: string, value: string): void {
    this.learn(name, value);
  }

  /** A quick look at a line. One that is not suspect needs no masking. */
  isSuspect(text: string): boolean {
    return this.unanchored.length > 0 || this.keyBlock.open || this.scanner.hasAny(text);
  }

  maskText(text: string): string {
    return splice(text, merge(this.findSecrets(text), text));
  }

  /** A line of a stream, with the frame in it if it has one. */
  maskLine(text: string, frame: (Json & { prefix?: string }) | undefined): string {
    return frame ? this.maskText(frame.prefix ?? "") + this.maskJson(frame) : this.maskText(this.keyBlock.mask(text));
  }

  /** The start of a line, which will come again whole, and may stop inside a secret. */
  maskUnfinishedLine(start: string, frame: (Json & { prefix?: string }) | undefined): string {
    if (!frame && this.keyBlock.open) return maskFor("unfinished");
    const text = frame ? this.maskLine(start, frame) : this.maskText(start);
    const open = this.tellingSecretStart(text);
    return open < text.length ? text.slice(0, open) + maskFor("unfinished") : text;
  }

  /** For text that quotes a command line, where `--key value` is a secret too. */
  maskArgument(text: string): string {
    return splice(text, merge([...findInArgument(text), ...this.findSecrets(text)], text));
  }

  /** Changes only characters inside string values, so the result is JSON of the same shape. */
  maskJson(json: Json): string {
    const { source } = json;
    const knownBefore = this.known.size;
    const masks: Secret[] = [];
    eachField(json, ({ start, end }, text, secrets) => {
      if (this.detect(text, secrets).length === 0) return;
      this.learnFrom(text, secrets);
      const inLiteral = sourceOffsets(source.slice(start, end));
      for (const mask of merge(secrets, text)) {
        mask.start = start + inLiteral(mask.start);
        mask.end = start + inLiteral(mask.end);
        masks.push(mask);
      }
    });
    // A secret learned late in the frame may stand earlier in it too.
    return this.known.size > knownBefore ? this.maskJson(json) : splice(source, masks);
  }

  /** Every secret in `text`, in no order and perhaps overlapping. Only those that end by `complete` are learned. */
  findSecrets(text: string, complete = text.length): Secret[] {
    const found = this.detect(text);
    const knownBefore = this.known.size;
    this.learnFrom(
      text,
      found.filter(({ end }) => end <= complete),
    );
    return this.known.size > knownBefore ? this.detect(text) : found;
  }

  /** Where the text ends with the beginning of a known secret; its length if it does not. */
  openSecretStart(text: string): number {
    let earliest = text.length;
    for (const secret of this.known) {
      const first = secret[0] as string;
      let at = text.indexOf(first, text.length - secret.length + 1);
      // On long texts, startsWith is many times slower than this.
      while (at >= 0 && secret.slice(0, text.length - at) !== text.slice(at)) at = text.indexOf(first, at + 1);
      if (at >= 0) earliest = Math.min(earliest, at);
    }
    return earliest;
  }

  /** Where the text ends with what is likely to become a secret, known or not; its length if it does not. */
  tellingSecretStart(text: string): number {
    const known = this.openSecretStart(text);
    return Math.min(text.length - known >= TELLING_PREFIX_LENGTH ? known : text.length, this.unfinishedStart(text));
  }

  /** Of a secret that is too short yet to be detected. */
  private unfinishedStart(text: string): number {
    const { length } = text;
    const starts = this.detect(text + ANY_ENDING)
      .filter(({ start, end }) => end > length && !PORT.test(text.slice(start)) && !holdsMask(text.slice(start)))
      .map(({ start }) => start);
    const first = Math.min(OPEN_TOKEN.exec(text)?.index ?? length, ...starts);
    const isDetected = first < length && this.detect(text).some(({ start, end }) => start <= first && end === length);
    return isDetected ? length : first;
  }

  /** Adds to `secrets`. */
  private detect(text: string, secrets: Secret[] = []): Secret[] {
    if (text.length < MIN_SECRET_LENGTH) return secrets;
    const finders = this.scanner.tagsIn(text);
    for (const find of this.unanchored) finders.add(find);
    for (const find of finders) for (const secret of find?.(text) ?? []) secrets.push(secret);
    return secrets;
  }

  private learnVariable(name: string, value: string): void {
    const inside = [...this.detect(value), ...findInPairs(value)];
    const isToken = inside.some(({ found, start, end }) => found === "shape" && end - start === value.length);
    if (isToken || (value.length >= MIN_SECRET_LENGTH && setsSecret(name, value))) this.learn(name, value);
    for (const secret of inside)
      if (secret.found !== "shape") this.learn(secret.name, value.slice(secret.start, secret.end));
  }

  private learnFrom(text: string, secrets: Secret[]): void {
    for (const { name, start, end, found } of secrets) {
      if (found !== "place" && found !== "text") continue;
      if (this.room[found] <= 0 || end - start > MAX_LEARNED_LENGTH) continue;
      const value = detached(text.slice(start, end));
      // One `"password": "Password"` in a file must not blank that word for the rest of the run.
      if (found === "text" && isEverydayText(value)) continue;
      if (this.learn(detached(name), value)) this.room[found] -= Math.ceil(value.length / STRETCH);
    }
  }

  private learn(name: string, value: string): boolean {
    if (value.length < MIN_SECRET_LENGTH || holdsMask(value) || this.known.has(value)) return false;
    for (const form of spellingsOf(value)) {
      if (form.length < MIN_SECRET_LENGTH || this.known.has(form)) continue;
      this.known.add(form);
      const find: Finder = (text) => occurrences(text, form, name);
      // No JSON writer escapes these characters; the end is taken because tokens share their beginnings.
      const plain = form.split(/[^\w.-]+/).reduce((longest, run) => (run.length > longest.length ? run : longest));
      if (plain.length < MIN_ANCHOR_LENGTH) this.unanchored.push(find);
      else this.scanner.add({ text: plain.slice(-12), tag: find });
    }
    return true;
  }
}

/** Short and without a digit. A long run of letters is no word. */
function isEverydayText(value: string): boolean {
  return readsAsCode(value) && (value.length < 16 || /[\s.[({<]/.test(value));
}

function occurrences(text: string, secret: string, name: string): Secret[] {
  const found: Secret[] = [];
  for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
    found.push({ start, end: start + secret.length, name, found: "known" });
  }
  return found;
}
