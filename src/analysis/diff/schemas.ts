import { RawJson } from "../../json/stringify.ts";
import { asArray, asObject, type JsonObject, stringsIn, without } from "../../json/value.ts";
import { type Delta, eachMember, isChange, under } from "./delta.ts";
import { type Form, Forms } from "./schema-form.ts";
import { compareSets, compareValues, steadyKey, typeOf } from "./values.ts";

/** A client writes an input, and reads an output. */
export type Role = "input" | "output";
/** What a change does to the values that fit. */
type Shift = "narrower" | "wider" | "other";

const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties", "minContains"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties", "maxContains"];
const SUBSCHEMAS = ["items", "additionalItems", "propertyNames"];
const OPEN_ENDS = ["additionalProperties", "unevaluatedProperties"];
/** Whether a change in these is narrower or wider is not worked out. */
const OTHER_CONSTRAINTS = [
  ...["pattern", "format", "multipleOf", "uniqueItems", "contains", "not", "if", "then", "else", "$ref"],
  ...["patternProperties", "dependentRequired", "dependentSchemas", "dependencies", "unevaluatedItems"],
];
const SAYS_NOTHING: JsonObject = { minLength: 0, minItems: 0, minProperties: 0, uniqueItems: false };
const MAX_PER_PART = { deltas: 1000, pathSteps: 20_000 };
const MAX_TRIALS = 2500;
// References can lead deeper than the stack, and pair each part of one schema with each of the other.
const MAX_DEPTH = 200;
const MAX_STEPS = 200_000;

const EFFECTS = {
  input: { narrower: "accepts less", wider: "accepts more", other: "accepts other values" },
  output: { narrower: "returns less", wider: "may return what it never did", other: "may return other values" },
};

/** Compares two JSON Schemas by what they allow. An input breaks by narrowing, and an output by widening. */
export function compareSchemas(before: unknown, after: unknown, role: Role): Delta[] {
  return new SchemaComparison(new Forms(before), new Forms(after), role).parts(before, after);
}

class SchemaComparison {
  private readonly done = new Map<Form, Map<Form, Delta[]>>();
  private depth = 0;
  private steps = 0;

  constructor(
    private readonly old: Forms,
    private readonly current: Forms,
    private readonly role: Role,
  ) {}

  parts(before: unknown, after: unknown): Delta[] {
    const [a, b] = [this.old.of(before), this.current.of(after)];
    const results = this.done.get(a) ?? new Map<Form, Delta[]>();
    const known = results.get(b);
    if (known) return known;
    if (this.depth > MAX_DEPTH) return [{ path: [], excuse: `not compared: it is over ${MAX_DEPTH} schemas deep` }];
    if (++this.steps > MAX_STEPS) return [{ path: [], excuse: "not compared: the schema has too many parts" }];
    // A schema that refers to itself finds this empty list.
    this.done.set(a, results.set(b, []));
    this.depth++;
    const deltas = bounded(a.union || b.union ? this.unions(a, b) : this.plain(a, b));
    this.depth--;
    // Each path is copied on its way up.
    for (const { path } of deltas) this.steps += (path.length + 10) / 50;
    results.set(b, deltas);
    return deltas;
  }

  private shifted(delta: Delta, shift: Shift): Delta {
    const harmless = this.role === "input" ? "wider" : "narrower";
    const verdict = { breaking: shift !== harmless, effect: EFFECTS[this.role][shift] };
    return isChange(delta) ? Object.assign(delta, verdict) : delta;
  }

  private plain(a: Form, b: Form): Delta[] {
    const [before, after] = [a, b].map(({ keywords }) => without(keywords, ["properties", "required"]));
    return [
      ...this.types(a, b),
      ...this.properties(a.keywords, b.keywords),
      ...eachMember(before ?? {}, after ?? {}, (x, y, keyword) => this.keyword(x, y, keyword)),
    ];
  }

  private types(a: Form, b: Form): Delta[] {
    const [before, after] = [a, b].map(typesOf);
    const covers = (all?: string[], some?: string[]): boolean =>
      !all || (some?.every((type) => all.includes(type) || (type === "integer" && all.includes("number"))) ?? false);
    const [wider, narrower] = [covers(after, before), covers(before, after)];
    if (wider && narrower) return [];
    const shown = (types?: string[]): unknown => (types?.length === 1 ? types[0] : types);
    const delta = { path: ["type"], before: shown(before), after: shown(after) };
    return [this.shifted(delta, wider ? "wider" : narrower ? "narrower" : "other")];
  }

  private properties(a: JsonObject, b: JsonObject): Delta[] {
    const required = new Map(compareSets(stringsIn(a.required), stringsIn(b.required)).map((d) => [d.path[0], d]));
    const members = eachMember(asObject(a.properties), asObject(b.properties), (before, after, name): Delta[] => {
      if (before !== undefined && after !== undefined) return this.parts(before, after);
      const demanded = required.get(name)?.after !== undefined && this.role === "input";
      required.delete(name);
      if (after === undefined) return [{ path: [], before, breaking: true }];
      return [{ path: [], after, breaking: demanded, effect: demanded ? "it is required" : undefined }];
    });
    const demands = [...required.values()].map((d) => this.shifted(d, d.after === undefined ? "wider" : "narrower"));
    return [...under(["properties"], members), ...under(["required"], demands)];
  }

  private keyword(was: unknown, is: unknown, keyword: string): Delta[] {
    const [before, after] = [was, is].map((value) => (value === SAYS_NOTHING[keyword] ? undefined : value));
    const here = { path: [], before, after };
    if (keyword === "enum" && before && after) {
      const members = compareSets(asArray(before), asArray(after));
      return members.map((delta) => this.shifted(delta, delta.after === undefined ? "narrower" : "wider"));
    }
    if (keyword === "allOf") return this.branches(asArray(before), asArray(after), "narrower");
    if (keyword === "prefixItems" || (keyword === "items" && (Array.isArray(before) || Array.isArray(after)))) {
      return eachMember({ ...asArray(before) } as never, { ...asArray(after) } as never, (a, b) => this.parts(a, b));
    }
    if (OPEN_ENDS.includes(keyword) && (before === false) !== (after === false)) {
      // A reader of outputs ignores members that it does not know.
      return [this.role === "output" ? here : this.shifted(here, after === false ? "narrower" : "wider")];
    }
    if (SUBSCHEMAS.includes(keyword) || OPEN_ENDS.includes(keyword)) return this.parts(before, after);
    const deltas = compareValues(before, after);
    const bound = LOWER_BOUNDS.includes(keyword) ? 1 : UPPER_BOUNDS.includes(keyword) ? -1 : 0;
    if (bound === 0 && keyword !== "enum" && !OTHER_CONSTRAINTS.includes(keyword)) return deltas;
    return deltas.map((delta) => this.shifted(delta, shiftOf(before, after, bound)));
  }

  /** A schema that is no union counts as a union of one. */
  private unions(a: Form, b: Form): Delta[] {
    const keyword = b.union?.keyword ?? a.union?.keyword ?? "";
    if (a.union && b.union) {
      return [...this.plain(a, b), ...under([keyword], this.branches(a.union.branches, b.union.branches, "wider"))];
    }
    const [before = [], after = []] = [a, b].map(({ union, keywords, types }) => {
      const own = types ? { ...keywords, type: types } : keywords;
      return union?.branches.map((branch) => ({ ...own, ...asObject(branch) })) ?? [own];
    });
    return under([keyword], this.branches(before, after, "wider"));
  }

  /** Pairs the branches that read the same, then those that mean the same, then those of a kind. */
  private branches(before: unknown[], after: unknown[], gain: "narrower" | "wider"): Delta[] {
    const lost = new Map(before.entries());
    const gained = new Map(after.entries());
    const paired: Delta[][] = [];
    const pairUp = (
      keyOf: (branch: unknown, forms: Forms) => string,
      match = (_a: unknown, _b: unknown) => true,
    ): void => {
      // The last first, since that end of a list is cheap to take from.
      const byKey = new Map<string, number[]>();
      for (const [at, a] of [...lost].reverse()) {
        const key = keyOf(a, this.old);
        if (!byKey.get(key)?.push(at)) byKey.set(key, [at]);
      }
      for (const [index, b] of gained) {
        const candidates = byKey.get(keyOf(b, this.current)) ?? [];
        const found = candidates.findLastIndex((at) => match(before[at], b));
        if (found < 0) continue;
        const [at = 0] = candidates.splice(found, 1);
        paired.push(under([index], this.parts(before[at], b)));
        lost.delete(at);
        gained.delete(index);
      }
    };
    pairUp(steadyKey);
    if (lost.size * gained.size <= MAX_TRIALS) pairUp(kindOf, (a, b) => !this.parts(a, b).some(isChange));
    pairUp(kindOf);
    const loss = gain === "wider" ? "narrower" : "wider";
    return [
      ...paired.flat(),
      ...[...lost].map(([index, branch]) => this.shifted({ path: [index], before: branch }, loss)),
      ...[...gained].map(([index, branch]) => this.shifted({ path: [index], after: branch }, gain)),
    ];
  }
}

/** Through shared references, one change can show at more paths than there is memory for. */
function bounded(deltas: Delta[]): Delta[] {
  const longest = deltas.reduce((most, { path }) => Math.max(most, path.length), 1);
  const room = Math.min(MAX_PER_PART.deltas, Math.ceil(MAX_PER_PART.pathSteps / longest));
  if (deltas.length <= room) return deltas;
  const rank = (delta: Delta): number => (delta.breaking ? 0 : isChange(delta) ? 1 : 2);
  const worstFirst = deltas.toSorted((a, b) => rank(a) - rank(b));
  return [{ path: [], excuse: "it has more changes than are counted" }, ...worstFirst.slice(0, room - 1)];
}

/** `bound` is 1 for a lower bound, -1 for an upper one, and 0 for any other constraint. */
function shiftOf(before: unknown, after: unknown, bound: number): Shift {
  if (before === undefined || after === undefined) return after === undefined ? "wider" : "narrower";
  if (bound === 0 || typeOf(before) !== "number" || typeOf(after) !== "number") return "other";
  const [a = 0, b = 0] = [before, after].map((n) => (n instanceof RawJson ? BigInt(n.source) : (n as number)));
  return b > a === bound > 0 ? "narrower" : "wider";
}

/** An `enum` with no `type` has the types of its members. */
function typesOf({ types, keywords }: Form): string[] | undefined {
  if (types || !Array.isArray(keywords.enum)) return types;
  return [...new Set(keywords.enum.map((value) => (Number.isInteger(value) ? "integer" : typeOf(value))))];
}

/** What tells one branch from another: its type, and the tag of a tagged union. */
function kindOf(branch: unknown, forms: Forms): string {
  const form = forms.of(branch);
  const tags = Object.entries(asObject(form.keywords.properties)).flatMap(([name, property]) => {
    const { const: constant, enum: members = [constant] } = asObject(property);
    return asArray(members).length === 1 && asArray(members)[0] !== undefined ? `${name}=${steadyKey(members)}` : [];
  });
  return `${typesOf(form)?.join().replace("integer", "number")} ${tags.sort()}`;
}
