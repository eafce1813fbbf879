/** A short ASCII string, matched without regard to case, whose presence makes a closer look worthwhile. */
export interface Anchor<T> {
  text: string;
  /** Must match the bytes from the anchor on. It weeds out chance hits, as in base64. */
  confirm?: RegExp;
  tag: T;
}

export const MIN_ANCHOR_LENGTH = 3;

const CONFIRM_BYTES = 512;
const FOLDED_BYTES = [...Array(0x80).keys()].filter((byte) => fold(byte) === byte);
// Characters of English, code and JSON, in steps that are each about twice as common as the one before.
const BY_COMMONNESS = ["zqj", "x", "kv_=", "bywg-':/", 'fpmucdlh".\\', "rsnioat", "e "];

/**
 * Finds any number of anchors in one pass. Every byte of every frame goes through here, and one regular
 * expression for them all is several times slower. An anchor is known by its four rarest bytes. Wherever
 * they stand, their first three or their last three start at an even offset, so only those are tried at first.
 */
export class AnchorScanner<T> {
  private readonly threes = new Uint8Array(2 ** 18);
  private readonly fours = new Uint8Array(2 ** 18);
  private readonly byFour = new Map<number, { anchor: Anchor<T>; offset: number }[]>();

  add(anchor: Anchor<T>): void {
    const offset = rarestFour(anchor.text);
    const four = fourAt(Buffer.from(anchor.text, "latin1"), offset);
    if (anchor.text.length > 3) this.file(four, anchor, offset);
    // Any byte may follow a shorter one.
    else for (const next of FOLDED_BYTES) this.file(four | (next << 24), anchor, 0);
  }

  /** The offset of the first anchor at or after `from`, or -1. */
  first(bytes: Buffer, from: number): number {
    return this.scan(bytes, from, (anchor, start) => matches(anchor, bytes, start));
  }

  /** The tags of all anchors in `bytes`. */
  tagsIn(bytes: Buffer): Set<T> {
    const tags = new Set<T>();
    this.scan(bytes, 0, (anchor, start) => {
      if (!tags.has(anchor.tag) && matches(anchor, bytes, start)) tags.add(anchor.tag);
      return false;
    });
    return tags;
  }

  private scan(bytes: Buffer, from: number, stopAt: (anchor: Anchor<T>, start: number) => boolean): number {
    const { threes, fours, byFour } = this;
    const { length } = bytes;
    const view = new DataView(bytes.buffer, bytes.byteOffset, length);
    for (let block = skipClear(threes, view, from); block <= length; block = skipClear(threes, view, block + 8)) {
      for (let at = Math.max(from, block - 1); at < block + 7 && at < length; at++) {
        const four = at + 4 <= length ? fold(view.getInt32(at, true)) : fourAt(bytes, at);
        if (fours[hash(four)] === 0) continue;
        for (const { anchor, offset } of byFour.get(four) ?? []) {
          if (at - offset >= from && stopAt(anchor, at - offset)) return at - offset;
        }
      }
    }
    return -1;
  }

  private file(four: number, anchor: Anchor<T>, offset: number): void {
    this.threes[hashThree(four)] = 1;
    this.threes[hashThree(four >>> 8)] = 1;
    this.fours[hash(four)] = 1;
    const filed = this.byFour.get(four);
    if (filed) filed.push({ anchor, offset });
    else this.byFour.set(four, [{ anchor, offset }]);
  }
}

// The numbers in these stand in place: once bundled, a named constant is a variable, and slower.

/** Clears each byte's case bit and high bit. */
function fold(four: number): number {
  return four & 0x5f5f5f5f;
}

function hash(folded: number): number {
  return Math.imul(folded, 0x9e3779b1 | 0) >>> 14;
}

function hashThree(four: number): number {
  return hash(four & 0x5f5f5f);
}

/** Zeros stand in for bytes past the end. */
function fourAt(bytes: Buffer, at: number): number {
  return fold(bytes.readUIntLE(at, Math.min(4, bytes.length - at)));
}

/** The hot loop: the start of the next eight bytes that may hold an anchor. It stops short of the end. */
function skipClear(threes: Uint8Array, view: DataView, from: number): number {
  const last = (view.byteLength - 10) | 0;
  let at = from | 0;
  for (; at <= last; at += 8) {
    const hits =
      (threes[hashThree(view.getInt32(at, true))] as number) |
      (threes[hashThree(view.getInt32(at + 2, true))] as number) |
      (threes[hashThree(view.getInt32(at + 4, true))] as number) |
      (threes[hashThree(view.getInt32(at + 6, true))] as number);
    if (hits !== 0) break;
  }
  return at;
}

function rarestFour(text: string): number {
  let best = { offset: 0, odds: Number.POSITIVE_INFINITY };
  const steps = [...text.toLowerCase()].map((character) => BY_COMMONNESS.findIndex((step) => step.includes(character)));
  for (let offset = 0; offset + 4 <= steps.length; offset++) {
    const [a = 0, b = 0, c = 0, d = 0] = steps.slice(offset, offset + 4);
    const odds = 2 ** (a + b + c) + 2 ** (b + c + d);
    if (odds < best.odds) best = { offset, odds };
  }
  return best.offset;
}

function matches({ text, confirm }: Anchor<unknown>, bytes: Buffer, start: number): boolean {
  for (let index = 0; index < text.length; index++) {
    if ((((bytes[start + index] ?? 0) ^ text.charCodeAt(index)) & 0xdf) !== 0) return false;
  }
  return !confirm || confirm.test(bytes.toString("latin1", start, start + CONFIRM_BYTES));
}
