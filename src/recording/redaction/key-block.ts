import { maskFor } from "./secret.ts";

const KEY_START = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----/;
const FULL_LINE = /[A-Za-z0-9+/]{32,}={0,2}/g;
/** The short line that ends a key, perhaps behind a log's prefix or in quotes. */
const LAST_LINE = /(?<![^\s"'])[A-Za-z0-9+/]{2,31}={0,2}(?=(?:\\n)?["']?[ +,]{0,8}$)/;
// An encrypted key has two headers and a blank line before its body.
const LINES_BEFORE_BODY = 4;

/** Follows a PEM private key that is printed over several lines, none of which looks like a secret by itself. */
export class KeyBlock {
  private linesToWait = 0;
  private inBody = false;

  get open(): boolean {
    return this.inBody || this.linesToWait > 0;
  }

  /** Takes each line of plain text in turn. */
  mask(line: string): string {
    if (KEY_START.test(line.slice(line.lastIndexOf("-----END") + 1))) {
      [this.linesToWait, this.inBody] = [LINES_BEFORE_BODY, false];
      return line;
    }
    if (!this.open) return line;
    const mask = maskFor("private-key");
    const masked = line.replace(FULL_LINE, mask);
    const wasInBody = this.inBody;
    this.inBody = masked !== line && !line.includes("-----END");
    this.linesToWait = masked === line && !wasInBody ? this.linesToWait - 1 : 0;
    return wasInBody && masked === line ? line.replace(LAST_LINE, mask) : masked;
  }
}
