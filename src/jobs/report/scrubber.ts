import { SplitSecrets } from "../../analysis/timeline/split-secrets.ts";
import { parseJson } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import { findFrame } from "../../recording/find-frame.ts";
import { maskEntry } from "../../recording/recorder.ts";
import { Redactor } from "../../recording/redaction/redactor.ts";
import { HomeFolders } from "./home-folders.ts";

/**
 * Makes what a report holds fit to be passed on. It works once the whole recording is read, so a secret
 * is also masked in the lines before the one that gave it away.
 */
export class Scrubber {
  readonly homes = new HomeFolders();
  readonly redactor = new Redactor(process.env);

  /** Gives `fold` the entries of a recording, with nothing left in their chunks that shows once those are joined. */
  chunksFor(fold: (entry: Entry) => void): SplitSecrets {
    return new SplitSecrets(this.redactor, fold, { homesIn: (text) => this.homes.spansIn(text) });
  }

  /** Changes the entries, which are in the order of their lines. `then` gets each once it is done. */
  entries(entries: Entry[], then?: (entry: Entry) => void): void {
    const chunks = this.chunksFor((entry) => {
      this.entry(entry);
      then?.(entry);
    });
    for (const entry of entries) chunks.add(entry);
    chunks.end();
  }

  /** A copy of plain data, with each of its strings scrubbed. */
  data<T>(value: T): T {
    return JSON.parse(this.json(JSON.stringify(value)));
  }

  json(source: string): string {
    const json = this.redactor.isSuspect(source) ? parseJson(source) : undefined;
    return this.homes.shorten(json ? this.redactor.maskJson(json) : source);
  }

  private entry(entry: Entry): void {
    const { homes, redactor } = this;
    if (entry.meta) {
      entry.meta = this.data(entry.meta);
      return;
    }
    maskEntry(entry, redactor);
    const { json, text, bytes, prefix, body } = entry;
    const source = json && homes.shorten(json.source);
    if (source && source !== json?.source) entry.json = parseJson(source);
    entry.text = text && homes.shorten(text);
    entry.prefix = prefix && homes.shorten(prefix);
    if (bytes) entry.bytes = Buffer.from(homes.shorten(bytes.toString("latin1")), "latin1");
    if (body) entry.body = homes.shorten(redactor.maskLine(body, findFrame(body)));
  }
}
