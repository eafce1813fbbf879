/** A short ASCII string, matched without regard to case, whose presence makes a closer look worthwhile. */
export interface Anchor<T> {
  text: string;
  /** Must match the bytes from the anchor on. It weeds out chance hits, as in base64. */
  confirm?: RegExp;
  tag: T;
}

export const MIN_ANCHOR_LENGTH = 3;

const CONFIRM_BYTES = 512;
// Of English and JSON; what is not here is rarer still.
const RAREST_FIRST = "kvbywgfpmucdlhrsnioate ";
const FOLD_CASE = 0xdfdfdf;

const FOLDED_BYTES = [...Array(0x100).keys()].filter((byte) => (byte & FOLD_CASE) === byte);

const slotOf = (threeBytes: number): number => Math.imul(threeBytes & FOLD_CASE, 0x9e3779b1) >>> 16;

/**
 * Finds any number of anchors in one pass. Every byte of every frame goes through here, and one regular
 * expression for them all is several times slower. It hashes three bytes at every other offset, so an
 * anchor is filed twice: under the first three and the last three of its four rarest bytes.
 */
export class AnchorScanner<T> {
  private readonly occupied = new Uint8Array(2 ** 16);
  private readonly slots = new Map<number, { anchor: Anchor<T>; shift: number }[]>();

  add(anchor: Anchor<T>): void {
    const bytes = Buffer.from(anchor.text, "latin1");
    const at = rarestFour(anchor.text);
    this.file(bytes.readUIntLE(at, 3), anchor, at);
    if (bytes.length > 3) this.file(bytes.readUIntLE(at + 1, 3), anchor, at + 1);
    else for (const next of FOLDED_BYTES) this.file(bytes.readUInt16LE(1) | (next << 16), anchor, 1);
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
    const { occupied, slots } = this;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (
      let block = skipClear(occupied, view, from);
      block < bytes.length;
      block = skipClear(occupied, view, block + 8)
    ) {
      for (let at = block; at < block + 8 && at + 2 <= bytes.length; at += 2) {
        const slot = slotOf(view.getUint16(at, true) | ((bytes[at + 2] ?? 0) << 16));
        if (occupied[slot] === 0) continue;
        for (const { anchor, shift } of slots.get(slot) ?? []) {
          if (at - shift >= from && stopAt(anchor, at - shift)) return at - shift;
        }
      }
    }
    return -1;
  }

  private file(threeBytes: number, anchor: Anchor<T>, shift: number): void {
    const slot = slotOf(threeBytes);
    this.occupied[slot] = 1;
    const filed = this.slots.get(slot);
    if (filed) filed.push({ anchor, shift });
    else this.slots.set(slot, [{ anchor, shift }]);
  }
}

function rarestFour(text: string): number {
  const commonness = [...text.toLowerCase()].map((character) => RAREST_FIRST.indexOf(character) + 1);
  const scores = commonness.slice(3).map((_, at) => commonness.slice(at, at + 4).reduce((sum, score) => sum + score));
  return Math.max(0, scores.indexOf(Math.min(...scores)));
}

/** The hot loop: the start of the next eight bytes that may hold an anchor. It stops short of the end. */
function skipClear(occupied: Uint8Array, view: DataView, from: number): number {
  const last = view.byteLength - 10;
  let at = from;
  for (; at <= last; at += 8) {
    const hits =
      (occupied[slotOf(view.getInt32(at, true))] as number) |
      (occupied[slotOf(view.getInt32(at + 2, true))] as number) |
      (occupied[slotOf(view.getInt32(at + 4, true))] as number) |
      (occupied[slotOf(view.getInt32(at + 6, true))] as number);
    if (hits !== 0) break;
  }
  return at;
}

function matches({ text, confirm }: Anchor<unknown>, bytes: Buffer, start: number): boolean {
  for (let index = 0; index < text.length; index++) {
    if ((((bytes[start + index] ?? 0) ^ text.charCodeAt(index)) & 0xdf) !== 0) return false;
  }
  return !confirm || confirm.test(bytes.toString("latin1", start, start + CONFIRM_BYTES));
}
