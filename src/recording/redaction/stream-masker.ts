import type { Redactor } from "./redactor.ts";

// Longer than any secret that a detector matches; a longer word is let go so that memory stays flat.
const MAX_HELD = 32 * 1024;
const LEAD_IN = /(?:[\w-]{1,64}: ?)?(?:bearer|basic|token) $|"?[\w.-]{1,64}"? ?: ?$/i;
const KEY_START = "-----BEGIN";

/** Masks text that arrives in chunks. It holds back an ending that the next chunk could turn into a secret. */
export class StreamMasker {
  private held = "";

  constructor(private readonly redactor: Redactor) {}

  /** `clean` says that the chunk holds no secret by itself, so that only its two ends need a look. */
  push(chunk: string, clean = false): string[] {
    if (clean && chunk.length > 2 * MAX_HELD) {
      const head = this.push(chunk.slice(0, MAX_HELD)).join("") + this.held;
      const tail = chunk.slice(-MAX_HELD);
      this.held = tail.slice(this.safeLength(tail));
      // Apart, since joining them would copy the whole chunk.
      return [head, chunk.slice(MAX_HELD, chunk.length - this.held.length)];
    }
    const text = this.held + chunk;
    const tail = text.slice(-MAX_HELD);
    const cut = text.length - tail.length + this.safeLength(tail);
    this.held = text.slice(cut);
    return [this.redactor.maskText(text.slice(0, cut))];
  }

  flush(): string {
    const { held } = this;
    this.held = "";
    return this.redactor.maskText(held);
  }

  private safeLength(tail: string): number {
    let cut = this.redactor.openSecretStart(tail);
    const keyStart = tail.lastIndexOf(KEY_START);
    if (keyStart >= 0 && !/-----END [A-Z ]*-----/.test(tail.slice(keyStart))) cut = Math.min(cut, keyStart);
    while (cut > 0 && isInWord(tail.charCodeAt(cut - 1))) cut--;
    cut -= LEAD_IN.exec(tail.slice(Math.max(0, cut - 80), cut))?.[0].length ?? 0;
    // A whole secret with spaces in it may straddle the cut.
    const near = Math.max(0, cut - 4096);
    const straddling = this.redactor.detect(tail.slice(near)).filter(({ end }) => near + end > cut);
    return straddling.reduce((least, { start }) => Math.min(least, near + start), cut);
  }
}

/** Scripts that are written without spaces are not held back: no token shape uses them. */
function isInWord(code: number): boolean {
  return code > 0x20 && code < 0x7f;
}
