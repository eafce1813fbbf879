import os from "node:os";
import { unicodeEscape } from "../../base/wording.ts";
import type { Span } from "../../json/spans.ts";

// A recording may come from another machine, whose home folder shows in how the peer was started.
const ANY_HOME = /^(?:\/home\/|\/Users\/|[A-Za-z]:\\Users\\)(?!(?:linuxbrew|Shared|Public)\b)[^/\\]+/;
// As written plainly, in JSON nested to any depth, or in a URL.
const SLASH = String.raw`(?:\\*/|%2F)`;
const ANY_SLASH = String.raw`(?:\\*/|\\+|%2F|%5C)`;
// The path must start here. An escape before it, such as \n or a colour, ends in a letter.
const BEFORE = String.raw`(?<=^|[^\w.\\-]|\\[nrt]|\[[0-9;]{0,16}m|%[0-9A-F]{2})`;
const AFTER = String.raw`(?![\w-]|\.\w)`;

/** Finds the home folder in text, so that a report does not give away its author's name. */
export class HomeFolders {
  private readonly spellings = new Set<string>();
  private readonly userNames = new Set<string>();
  private pattern = /(?!)/g;
  /** Most text lacks them, which is many times quicker to see. */
  private anyUserName = /(?!)/;

  constructor() {
    this.add(os.homedir());
  }

  /** Also takes the home folder in which any of `paths` lies. */
  learnFrom(paths: string[]): void {
    for (const path of paths) this.add(ANY_HOME.exec(path)?.[0] ?? "");
  }

  spansIn(text: string): Span[] {
    if (!this.anyUserName.test(text)) return [];
    return [...text.matchAll(this.pattern)].map(({ index, 0: home }) => ({ start: index, end: index + home.length }));
  }

  /** Valid JSON stays valid. */
  shorten(text: string): string {
    return this.anyUserName.test(text) ? text.replace(this.pattern, "~") : text;
  }

  private add(home: string): void {
    const names = home.replace(/[/\\]+$/, "").split(/[/\\]/);
    if (names.length < 2) return;
    this.spellings.add(names.map(spellingsOf).join(home.startsWith("/") ? SLASH : ANY_SLASH));
    this.userNames.add(spellingsOf(names.at(-1) ?? ""));
    this.anyUserName = new RegExp([...this.userNames].join("|"), "i");
    const longestFirst = [...this.spellings].sort((a, b) => b.length - a.length);
    // Looking ahead first is several times faster than looking behind at every character.
    this.pattern = new RegExp(`(?=[/\\\\%]|[a-z][:%])${BEFORE}(?:${longestFirst.join("|")})${AFTER}`, "gi");
  }
}

function spellingsOf(name: string): string {
  const escaped = name.replace(/[^ -~]/g, unicodeEscape);
  const forms = new Set([name, encodeURIComponent(name.toWellFormed()), escaped]);
  return `(?:${[...forms].map(RegExp.escape).join("|")})`;
}
