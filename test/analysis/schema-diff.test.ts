import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compareSchemas } from "../../src/analysis/diff/schemas.ts";
import { comparable } from "../../src/analysis/diff/values.ts";
import { SEED } from "../support/recordings.ts";

const string = { type: "string" };
const number = { type: "number" };
const object = (properties, rest) => ({ type: "object", properties, ...rest });
const tagged = (kind, rest) => object({ kind: { const: kind }, ...rest });
const changes = (a, b, role) =>
  compareSchemas(a, b, role)
    .filter(({ excuse }) => !excuse)
    .map(({ path, breaking }) => `${breaking ? "!" : ""}${path.join(".")}`);

test.each([
  ["order", { enum: [1, 2], required: ["a", "b"] }, { required: ["b", "a"], enum: [2, 1] }],
  ["defaults", object({}, { required: [], additionalProperties: true, $schema: "x" }), { type: "object" }],
  ["const", { const: "a" }, { type: "string", enum: ["a"] }],
  ["null", { type: ["null", "string"], minLength: 1 }, { anyOf: [{ ...string, minLength: 1 }, { type: "null" }] }],
  ["types", { type: ["string", "number"] }, { anyOf: [number, string] }],
  ["a reference", object({ a: string }), object({ a: { $ref: "#/$defs/A" } }, { $defs: { A: string } })],
  ["branch order", { oneOf: [tagged("a"), tagged("b")] }, { anyOf: [tagged("b"), tagged("a")] }],
])("%s is only spelling", (_, a, b) => {
  expect([...changes(a, b, "input"), ...changes(b, a, "output")]).toEqual([]);
});

test.each([
  ["type", { type: "number" }, { type: "integer" }],
  ["type", {}, string],
  ["enum.b", { enum: ["a", "b"] }, { enum: ["a"] }],
  ["maxLength", { maxLength: 9 }, { maxLength: 5 }],
  ["minimum", { minimum: 1 }, { minimum: 2 }],
  ["maximum", comparable('{"maximum":9007199254740993}'), comparable('{"maximum":9007199254740992}')],
  ["pattern", string, { ...string, pattern: "^a" }],
  ["required.a", object({ a: string }), object({ a: string }, { required: ["a"] })],
  ["items.type", { items: { type: ["string", "null"] } }, { items: string }],
  ["anyOf.1", { anyOf: [tagged("a"), tagged("b")] }, tagged("a")],
  [
    "oneOf.1.properties.n.minimum",
    ...[1, 2].map((minimum) => ({ oneOf: [tagged("a"), tagged("b", { n: { minimum } })] })),
  ],
])("narrowing %s breaks an input, and widening it an output", (path, wide, narrow) => {
  expect([changes(wide, narrow, "input"), changes(narrow, wide, "input")]).toEqual([[`!${path}`], [path]]);
  expect([changes(wide, narrow, "output"), changes(narrow, wide, "output")]).toEqual([[path], [`!${path}`]]);
});

test("a lost property breaks both, and a new one only an input that requires it", () => {
  const [none, optional, required] = [object({}), object({ a: string }), object({ a: string }, { required: ["a"] })];
  for (const role of ["input", "output"]) {
    expect(changes(required, none, role)).toEqual(["!properties.a"]);
    expect(changes(none, optional, role)).toEqual(["properties.a"]);
  }
  expect([changes(none, required, "input"), changes(none, required, "output")]).toEqual([
    ["!properties.a"],
    ["properties.a"],
  ]);
});

test("a property may be named like a keyword, or like an id", () => {
  const [a, b] = [string, number].map((type) => object({ type, id: type, constructor: { description: type.type } }));
  expect(changes(a, b, "input")).toEqual([
    "!properties.type.type",
    "!properties.id.type",
    "properties.constructor.description",
  ]);
});

test("schemas that refer to themselves, or fan out, come to an end", () => {
  const tree = (leaf) => object({ leaf, children: { items: { $ref: "#" } } });
  expect(changes(tree(string), tree(number), "input")).toContain("!properties.leaf.type");
  const fan = (leaf) => {
    const next = (level) => ({ $ref: `#/$defs/${level + 1}` });
    const levels = Array.from({ length: 40 }, (_, level) => object({ a: next(level), b: next(level) }));
    return { ...next(-1), $defs: { ...[...levels, leaf] } };
  };
  expect(changes(fan(string), fan(string), "input")).toEqual([]);
  expect(changes(fan(string), fan(number), "input").length).toBeGreaterThan(0);
});

test("whatever stands under the keywords, a schema equals itself and comparing never throws", async () => {
  const keywords = ["type", "enum", "const", "anyOf", "allOf", "items", "properties", "required", "$ref", "minimum"];
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(
      fc.constantFrom(...keywords, "additionalProperties", "toString"),
      fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom("string", "#", "#/items", 1, null, false, true),
        tie("schema"),
        fc.array(tie("schema"), { maxLength: 2 }),
      ),
      { maxKeys: 3, noNullPrototype: true },
    ),
  }));
  const property = fc.property(schema, schema, (a, b) => {
    compareSchemas(a, b, "input");
    expect(changes(a, structuredClone(a), "input")).toEqual([]);
  });
  await fc.assert(property, { ...SEED, numRuns: 1000 });
});
