/** A short ASCII string, matched without regard to case, whose presence makes a closer look worthwhile. */
export interface Anchor<T> {
  text: string;
  /** A sticky pattern that must match from the anchor on. It weeds out chance hits, as in base64. */
  confirm?: RegExp;
  tag: T;
}

interface Filed<T> {
  anchor: Anchor<T>;
  /** Of the four bytes by which it is known. */
  offset: number;
}

export const MIN_ANCHOR_LENGTH = 3;

// Text is copied here a window at a time, one byte to a character, since bytes can be read four at once.
// What is left from the text before, or cut from a wide character, can only make a false candidate.
const WINDOW = 2 ** 14;
const BYTES = Buffer.alloc(WINDOW + 16);
const VIEW = new DataView(BYTES.buffer);
// Characters of English, code and JSON, in steps that are each about twice as common as the one before.
const BY_COMMONNESS = ["zqj", "x", "kv_=", "bywg-':/", 'fpmucdlh".\\', "rsnioat", "e "];
/** By a character's code; 0 for the rarest. */
const COMMONNESS = new Uint8Array(0x80);
for (const [step, characters] of BY_COMMONNESS.entries()) {
  for (const code of Buffer.from(characters)) COMMONNESS[code] = step + 1;
}

/**
 * Finds any number of anchors in one pass. Every byte of every frame goes through here, and one regular
 * expression for them all is several times slower. An anchor is known by its four rarest bytes. Wherever
 * they stand, their first three or their last three start at an even offset, so only those are tried at first.
 */
export class AnchorScanner<T> {
  private readonly threes = new Uint8Array(2 ** 18);
  private readonly fours = new Uint8Array(2 ** 18);
  private readonly byFour = new Map<number, Filed<T>[]>();

  /** Hundreds are added at every start, before any code is optimised, so this makes few objects. */
  add(anchor: Anchor<T>): void {
    const text = anchor.text.toLowerCase();
    const filed = { anchor, offset: text.length > 4 ? rarestFour(text) : 0 };
    let four = 0;
    for (let index = 0; index < 4; index++) four |= text.charCodeAt(filed.offset + index) << (8 * index);
    if (text.length > 3) this.file(fold(four), filed);
    // Any byte may follow a shorter one.
    else for (let next = 0; next < 0x80; next++) if (fold(next) === next) this.file(fold(four | (next << 24)), filed);
  }

  hasAny(text: string): boolean {
    return this.scan(text);
  }

  tagsIn(text: string): Set<T> {
    const tags = new Set<T>();
    this.scan(text, tags);
    return tags;
  }

  /** Without `tags` to fill, it stops at the first anchor. */
  private scan(text: string, tags?: Set<T>): boolean {
    const { threes, fours, byFour } = this;
    for (let base = 0; base < text.length; base += WINDOW) {
      const end = BYTES.write(text.slice(base, base + WINDOW + 3), "latin1") - 1;
      for (let block = skipClear(threes, 0, end); block < end; block = skipClear(threes, block + 8, end)) {
        for (let at = Math.max(0, block - 1); at < block + 7; at++) {
          const four = fold(VIEW.getInt32(at, true));
          if (fours[hash(four)] === 0) continue;
          for (const { anchor, offset } of byFour.get(four) ?? []) {
            if (tags?.has(anchor.tag) || !standsAt(anchor, text, base + at - offset)) continue;
            if (!tags) return true;
            tags.add(anchor.tag);
          }
        }
      }
    }
    return false;
  }

  private file(four: number, filed: Filed<T>): void {
    this.threes[hashThree(four)] = 1;
    this.threes[hashThree(four >>> 8)] = 1;
    this.fours[hash(four)] = 1;
    const others = this.byFour.get(four);
    if (others) others.push(filed);
    else this.byFour.set(four, [filed]);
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

/** The hot loop: the start of the next eight bytes that may hold an anchor. */
function skipClear(threes: Uint8Array, from: number, end: number): number {
  const view = VIEW;
  let at = from | 0;
  for (; at < end; at += 8) {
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
  const step = (at: number): number => COMMONNESS[text.charCodeAt(at)] ?? 0;
  let best = { offset: 0, odds: Number.POSITIVE_INFINITY };
  for (let offset = 0; offset + 4 <= text.length; offset++) {
    const odds = ((1 << step(offset)) + (1 << step(offset + 3))) << (step(offset + 1) + step(offset + 2));
    if (odds < best.odds) best = { offset, odds };
  }
  return best.offset;
}

function standsAt({ text: anchor, confirm }: Anchor<unknown>, text: string, start: number): boolean {
  if (start < 0 || start + anchor.length > text.length) return false;
  for (let index = 0; index < anchor.length; index++) {
    if (((text.charCodeAt(start + index) ^ anchor.charCodeAt(index)) & ~0x20) !== 0) return false;
  }
  if (!confirm) return true;
  confirm.lastIndex = start;
  return confirm.test(text);
}
