import { clip } from "../../base/wording.ts";
import { formatDotPath, parseDotPath } from "../../json/dot-path.ts";
import { embeddable } from "../../json/printable.ts";
import type { Path } from "../../json/spans.ts";
import { type RawJson, stringify } from "../../json/stringify.ts";
import { type Delta, isChange, VOLATILE } from "./delta.ts";

const MAX_LISTED = 1000;
const MAX_VALUE_LENGTH = 2000;
const EXCERPT = { before: 30, length: 100 };

export interface Change {
  path: string;
  kind: "added" | "removed" | "changed";
  breaking: boolean;
  /** In words, without the path. */
  message: string;
  /** Absent where there was none; as clipped text if it is long. */
  before?: RawJson;
  after?: RawJson;
  /** For a call: what was asked, and the line of its answer in each recording. */
  request?: string;
  line_a?: number;
  line_b?: number;
}

export interface Differences {
  same: boolean;
  /** How many there are of each, also past the most that are listed. */
  change_count: number;
  breaking_count: number;
  /** The breaking ones first. */
  changes: Change[];
  not_compared: { path: string; reason: string }[];
  /** Where ids or times differed. */
  volatile: string[];
}

/** Collects what the comparisons find, less what the user ignores. */
export class Changes {
  private readonly listed = { breaking: [] as Change[], other: [] as Change[] };
  private readonly counts = { breaking: 0, other: 0 };
  private readonly unsaid = new Map<string, string>();
  private readonly volatile = new Set<string>();
  private readonly ignored: ((path: Path) => boolean)[];

  constructor(ignore: string[] = []) {
    this.ignored = ignore.map(pathMatcher);
  }

  /** Whether any of them is a change that the user does not ignore. */
  matter(deltas: Delta[], under: Path): boolean {
    return deltas.some((delta) => isChange(delta) && !this.ignores(under, delta));
  }

  /** The paths of `deltas` start `under` this one. */
  add(deltas: Delta[], under: Path = [], call?: Pick<Change, "request" | "line_a" | "line_b">): void {
    const pathOf = ({ path }: Delta): string => formatDotPath(under.concat(path));
    for (const delta of deltas) {
      if (this.ignores(under, delta)) continue;
      const { excuse, breaking } = delta;
      if (excuse === undefined) {
        const group = breaking ? "breaking" : "other";
        if (++this.counts[group] <= MAX_LISTED)
          this.listed[group].push({ path: pathOf(delta), ...describe(delta), ...call });
      } else if (excuse !== VOLATILE) {
        if (this.unsaid.size < MAX_LISTED) this.unsaid.set(pathOf(delta), excuse);
      } else if (this.volatile.size < MAX_LISTED) this.volatile.add(pathOf(delta));
    }
  }

  result(): Differences {
    const { breaking, other } = this.counts;
    return {
      same: breaking + other === 0,
      change_count: breaking + other,
      breaking_count: breaking,
      changes: [...this.listed.breaking, ...this.listed.other].slice(0, MAX_LISTED),
      not_compared: [...this.unsaid].map(([path, reason]) => ({ path, reason })),
      volatile: [...this.volatile],
    };
  }

  private ignores(under: Path, { path }: Delta): boolean {
    return this.ignored.some((matches) => matches(under.concat(path)));
  }
}

/** Matches a path that has these steps in a row, anywhere. jq's spelling, `.items[].id`, works too. */
function pathMatcher(pattern: string): (path: Path) => boolean {
  const dotted = pattern.replace(/\[(\d*|\*)\]/g, (_, index) => `.${index || "*"}`).replace(/^\$?\./, "");
  const steps = parseDotPath(dotted).map(
    (step) => new RegExp(`^${step.split(/\*+/).map(RegExp.escape).join(".*")}$`, "s"),
  );
  const matchesAt = (path: Path, start: number): boolean =>
    start + steps.length <= path.length && steps.every((step, index) => step.test(String(path[start + index])));
  return (path) => path.some((_, start) => matchesAt(path, start));
}

function describe({ before, after, breaking = false, effect }: Delta): Omit<Change, "path"> {
  const kind = before === undefined ? "added" : after === undefined ? "removed" : "changed";
  const [a = "", b = ""] = [before, after].map((value) => (value === undefined ? "" : stringify(value)));
  let agreed = 0;
  while (agreed < a.length && a[agreed] === b[agreed]) agreed++;
  const from = Math.max(a.length, b.length) > EXCERPT.length ? Math.max(0, agreed - EXCERPT.before) : 0;
  const excerpt = (text: string): string =>
    (from > 0 ? "…" : "") + clip(text.slice(from), EXCERPT.length).toWellFormed();
  const what = kind === "changed" ? `${excerpt(a)} → ${excerpt(b)}` : `${kind} ${excerpt(a || b)}`;
  const shown = (text: string): RawJson | undefined =>
    text ? embeddable(text.length > MAX_VALUE_LENGTH ? JSON.stringify(clip(text, MAX_VALUE_LENGTH)) : text) : undefined;
  return { kind, breaking, message: effect ? `${what} (${effect})` : what, before: shown(a), after: shown(b) };
}
