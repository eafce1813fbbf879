import fs from "node:fs";
import type { Line } from "../framer/split-lines.ts";
import type { Entry } from "./entry.ts";

// Past this size, handing the kernel the original bytes beats copying them into a string.
const SPLICE_BYTES = 64 * 1024;
// Far quicker to ask than to have JSON.stringify find out.
const NEEDS_ESCAPES = /[^ !#-[\]-\xff]/;

/** Turns the entries of one read into bytes, and writes them with one call. */
export class EntryWriter {
  /** Bytes held one to a character, so that a frame passes through without being encoded again. */
  private latin1 = "";
  private parts: Buffer[] = [];
  private head = "";

  constructor(private readonly fd: number) {}

  /** Fixes the keys that the entries of one read share. */
  begin({ t, direction, conn }: Pick<Entry, "t" | "direction" | "conn">): void {
    this.head = `{"ts":"${timestamp()}","t":${decimal(t)},"direction":"${direction}"`;
    if (conn > 1) this.head += `,"conn":${conn}`;
  }

  /** The common cases: the entry's frame, or its line of stderr, is just as it was read from `block`. */
  addVerbatim(entry: Entry, { latin1, start, end }: Line, block: Buffer): void {
    this.latin1 += this.head + flagsOf(entry);
    if (entry.direction === "stderr") {
      this.latin1 += NEEDS_ESCAPES.test(latin1) ? `,"line":${JSON.stringify(latin1)}}\n` : `,"line":"${latin1}"}\n`;
    } else if (latin1.length < SPLICE_BYTES) this.latin1 += `${frameKey(entry)}${latin1}}\n`;
    else {
      this.parts.push(Buffer.from(this.latin1 + frameKey(entry), "latin1"), block.subarray(start, end));
      this.latin1 = "}\n";
    }
  }

  add(entry: Entry, body = bodyOf(entry)): void {
    this.latin1 += this.head + flagsOf(entry);
    this.latin1 += Buffer.byteLength(body) === body.length ? body : Buffer.from(body).toString("latin1");
    this.latin1 += "}\n";
  }

  flush(): void {
    const { latin1, parts } = this;
    this.discard();
    if (parts.length === 0) {
      const written = fs.writeSync(this.fd, latin1, null, "latin1");
      if (written < latin1.length) fs.writeFileSync(this.fd, latin1.slice(written), "latin1");
      return;
    }
    parts.push(Buffer.from(latin1, "latin1"));
    const written = fs.writevSync(this.fd, parts);
    // A short write hides its cause, such as a full disk; writing the rest brings it out.
    if (written < parts.reduce((sum, part) => sum + part.length, 0)) {
      fs.writeFileSync(this.fd, Buffer.concat(parts).subarray(written));
    }
  }

  discard(): void {
    this.parts = [];
    this.latin1 = "";
  }
}

const THOUSANDTHS = Array.from({ length: 1000 }, (_, count) => String(count).padStart(3, "0"));
const clock = { second: 0, text: "" };

/** Formatting a date is slow, so it is done once a second. */
function timestamp(): string {
  const ms = Date.now();
  const second = Math.floor(ms / 1000);
  if (second !== clock.second) Object.assign(clock, { second, text: new Date(ms).toISOString().slice(0, -4) });
  return `${clock.text}${THOUSANDTHS[ms - second * 1000]}Z`;
}

/** So is formatting a fraction. */
function decimal(ms: number): string {
  const whole = Math.floor(ms);
  return `${whole}.${THOUSANDTHS[Math.round((ms - whole) * 1000)]}`;
}

function flagsOf(entry: Entry): string {
  let flags = entry.eol ? `,"eol":"${entry.eol}"` : "";
  if (entry.piece) flags += ',"piece":true';
  if (entry.redacted) flags += ',"redacted":true';
  if (entry.deliberate) flags += ',"deliberate":true';
  return flags;
}

function frameKey(entry: Entry): string {
  return Array.isArray(entry.json?.value) ? ',"batch":' : ',"frame":';
}

export function bodyOf(entry: Entry): string {
  const { json, text, bytes, prefix, body } = entry;
  if (text === undefined) {
    const raw = body === undefined ? "" : `,"raw":${JSON.stringify(body)}`;
    return `${raw}${prefix ? `,"prefix":${JSON.stringify(prefix)}` : ""}${frameKey(entry)}${json?.source}`;
  }
  const exact = bytes ? `,"raw_base64":"${bytes.toString("base64")}"` : "";
  if (entry.direction === "stderr") return `,"line":${JSON.stringify(text)}${exact}`;
  return (json ? ',"json":true' : "") + (exact || `,"raw":${JSON.stringify(text)}`);
}
