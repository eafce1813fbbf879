// Details that are worked out only when a finding is worded.
import { clip } from "../../base/wording.ts";
import { childSpans } from "../../json/spans.ts";
import type { Json } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import { describeExchange } from "../handshake.ts";
import { authorOf } from "../observer.ts";
import type { Context } from "../rule.ts";
import { pathStep } from "../schema/mismatch.ts";

const MAX_ITEMS_SEARCHED = 100_000;

const WRITERS: [RegExp, string][] = [
  [/^(?:npm |> \S|added \d+ packages?|yarn run|Need to install)/, "npm or a script runner: try --silent"],
  [/\[dotenv|injecting env/i, "dotenv: set quiet"],
  [/^(?:Now using node|Last login|Welcome to|nvm )/, "a shell profile"],
  [/\b(?:DEBUG|INFO|WARN(?:ING)?|ERROR)\b/, "a logger"],
];

/** When a stray line was written, and by what if its words give that away. */
export function originOf(entry: Entry, { links, open }: Context): string {
  const side = authorOf(entry);
  const [waiting] = open.owedBy(side, entry.conn);
  const busy = waiting ? `while ${describeExchange(waiting)} was open` : "between requests";
  const phase = links.of(entry)[side].lastMessage ? busy : "before its first message";
  const writer = WRITERS.find(([pattern]) => pattern.test(clip(entry.text ?? "", 300)))?.[1];
  const offset = links.overHttp ? "" : `at byte ${links.of(entry)[side].bytes} of the stream, `;
  return `It came ${offset}${phase}${writer ? `, and looks like the work of ${writer}` : ""}.`;
}

/** The path of the innermost value that is more than half of a frame. */
export function bulkOf(frame: Json): string {
  let path = "";
  let { source, value } = frame;
  for (let depth = 0; depth < 8 && typeof value === "object" && value; depth++) {
    // To list their places would take more memory than the frame.
    if (Array.isArray(value) && value.length > MAX_ITEMS_SEARCHED) break;
    const child = childSpans(source).find(({ start, end }) => end - start > frame.source.length / 2);
    if (!child) break;
    path += pathStep(child.key);
    source = source.slice(child.start, child.end);
    value = Reflect.get(value, child.key);
  }
  return path ? `in ${path}` : "in many small parts";
}
