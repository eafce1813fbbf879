/** A short ASCII string, matched without regard to case, whose presence makes a closer look worthwhile. */
export interface Anchor<T> {
  text: string;
  /** Must match the bytes from the anchor on. It weeds out chance hits, as in base64. */
  confirm?: RegExp;
  tag: T;
}

export const MIN_ANCHOR_LENGTH = 3;

const CONFIRM_BYTES = 512;
const FOLD_CASE = 0xdfdfdf;

const slotOf = (threeBytes: number): number => Math.imul(threeBytes & FOLD_CASE, 0x9e3779b1) >>> 16;

/**
 * Finds any number of anchors in one pass. Every byte of every frame goes through here, and one regular
 * expression for them all is several times slower. It hashes three bytes at every other offset, so an
 * anchor is filed twice: under its first three bytes, and under the three that start at its second.
 */
export class AnchorScanner<T> {
  private readonly occupied = new Uint8Array(2 ** 16);
  private readonly slots = new Map<number, { anchor: Anchor<T>; shift: number }[]>();

  add(anchor: Anchor<T>): void {
    const bytes = Buffer.from(anchor.text, "latin1");
    this.file(bytes.readUIntLE(0, 3), anchor, 0);
    if (bytes.length > 3) this.file(bytes.readUIntLE(1, 3), anchor, 1);
    else for (let next = 0x20; next < 0x60; next++) this.file(bytes.readUInt16LE(1) | (next << 16), anchor, 1);
  }

  /** The offset of the first anchor at or after `from` that `accept` takes, or -1. */
  find(bytes: Buffer, from: number, accept: (tag: T) => boolean = () => true): number {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let at = this.skip(view, from); at + 3 <= bytes.length; at = this.skip(view, at + 2)) {
      for (const { anchor, shift } of this.slots.get(slotOf(bytes.readUIntLE(at, 3))) ?? []) {
        const start = at - shift;
        if (start >= from && matches(anchor, bytes, start) && accept(anchor.tag)) return start;
      }
    }
    return -1;
  }

  /** The hot loop, kept apart so that it compiles tight. It stops short of the last bytes. */
  private skip(view: DataView, from: number): number {
    const { occupied } = this;
    const last = view.byteLength - 4;
    let at = from;
    while (at <= last && occupied[slotOf(view.getInt32(at, true))] === 0) at += 2;
    return at;
  }

  private file(threeBytes: number, anchor: Anchor<T>, shift: number): void {
    const slot = slotOf(threeBytes);
    this.occupied[slot] = 1;
    const filed = this.slots.get(slot);
    if (filed) filed.push({ anchor, shift });
    else this.slots.set(slot, [{ anchor, shift }]);
  }
}

function matches({ text, confirm }: Anchor<unknown>, bytes: Buffer, start: number): boolean {
  for (let index = 0; index < text.length; index++) {
    if ((((bytes[start + index] ?? 0) ^ text.charCodeAt(index)) & 0xdf) !== 0) return false;
  }
  return !confirm || confirm.test(bytes.toString("latin1", start, start + CONFIRM_BYTES));
}
