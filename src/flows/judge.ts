import { clip } from "../base/wording.ts";
import { type Found, findAt, formatDotPath, plainText } from "../json/dot-path.ts";
import { sameJson } from "../json/exact.ts";
import { embeddable } from "../json/printable.ts";
import { decodeString, eachString, sourceAt } from "../json/spans.ts";
import type { RawJson } from "../json/stringify.ts";
import { callFailed, textOfAnswer } from "../mcp/tools.ts";
import { errorOf, type Message } from "../wire/message.ts";
import { type SavePlace, savedFrom } from "./saved-value.ts";
import type { Expectation, Step } from "./step.ts";

const SHOWN_CHARACTERS = 400;
const SHOWN_KEYS = 20;

export interface Failure {
  message: string;
  path?: string;
  wanted?: RawJson;
  /** Absent where nothing is at the path. */
  actual?: RawJson;
}

/** An answer as paths see it, and what fills in the variables. A step is judged unmasked, and reported masked. */
export class View {
  private root?: string;
  private readonly found = new Map<string, Found>();
  private readonly values = new Map<SavePlace, string | undefined>();

  constructor(
    readonly response: Message,
    readonly fill: (source: string) => string,
    private readonly tooSlow?: (pattern?: string) => void,
  ) {}

  /** Paths start at the result, or for a JSON-RPC error at `error`. */
  find(path: string): Found {
    const { response } = this;
    this.root ??= errorOf(response) ? response.source : (sourceAt(response.source, "result") ?? "null");
    const found = this.found.get(path) ?? findAt(this.root, path);
    this.found.set(path, found);
    return found.reached && path === "isError" ? { source: String(callFailed(response)) } : found;
  }

  /** What a step saves from this place. A pattern runs once. */
  saved(place: SavePlace): string | undefined {
    const { path, pattern } = place;
    if (!this.values.has(place)) {
      this.values.set(
        place,
        savedFrom(this.find(path).source, pattern, () => this.tooSlow?.(pattern)),
      );
    }
    return this.values.get(place);
  }
}

export function judgeStep({ expectError, expectations, save }: Step, wire: View, shown: View): Failure[] {
  if (callFailed(wire.response) !== expectError) {
    const said = clip(textOfAnswer(shown.response), SHOWN_CHARACTERS);
    return [{ message: `${expectError ? "The call should fail, but it succeeded" : "The call failed"}: ${said}` }];
  }
  const unsaved = save
    .filter((place) => wire.saved(place) === undefined)
    .map(({ path, pattern }) => describe({ kind: "exists", path }, shown, pattern && `a match of /${pattern}/`));
  return [...expectations.filter((wish) => !holds(wish, wire)).map((wish) => describe(wish, shown)), ...unsaved];
}

function holds({ kind, path, wanted = "" }: Expectation, view: View): boolean {
  const { source } = view.find(path);
  if (source === undefined || kind === "exists") return source !== undefined;
  if (kind === "equals") return sameJson(source, view.fill(wanted));
  return contains(source, plainText(view.fill(wanted))) === (kind === "contains");
}

/** In a list or an object, the text may stand in a string whose escapes hide it. */
function contains(source: string, text: string): boolean {
  let found = plainText(source).includes(text);
  eachString(source, (span) => {
    found ||= decodeString(source, span).includes(text);
  });
  return found;
}

function describe({ kind, path, wanted: written }: Expectation, view: View, anything = "a value"): Failure {
  const { source, reached } = view.find(path);
  const wanted = written && view.fill(written);
  const wish = wanted ? `${kind === "equals" ? "" : `text that ${kind} `}${clip(wanted, SHOWN_CHARACTERS)}` : anything;
  return {
    message: `${path}: wanted ${wish}, but ${reached ? describeAbsence(reached) : `it is ${clip(source ?? "", SHOWN_CHARACTERS)}`}`,
    path,
    wanted: wanted ? embeddable(wanted) : undefined,
    actual: source ? embeddable(source) : undefined,
  };
}

function describeAbsence({ path, keys }: NonNullable<Found["reached"]>): string {
  const written = keys.slice(0, SHOWN_KEYS).map((key) => formatDotPath([key]));
  const listed = clip(written.join(", "), SHOWN_CHARACTERS) + (keys.length > SHOWN_KEYS ? ", …" : "");
  return `it is missing; ${path || "the answer"} has ${listed || "no members"}`;
}
