import { expect, onTestFinished, test, vi } from "vitest";
import { describeMismatch } from "../../src/analysis/schema/mismatch.ts";
import { PeerSchemas } from "../../src/analysis/schema/peer-schema.ts";

function said(schema, value) {
  const verdict = new PeerSchemas().check(schema, value);
  return verdict.fit === "no" ? describeMismatch("value", verdict) : [verdict.fit, verdict.reason].join(" ").trim();
}

const object = (properties, more = {}) => ({ type: "object", properties, required: Object.keys(properties), ...more });
const text = { type: "string" };
const shapes = {
  oneOf: [object({ kind: { const: "dot" }, x: { type: "number" } }), object({ kind: { const: "label" }, text })],
};
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";

test.each([
  [object({ a: text }), { a: "" }, "yes"],
  [object({ constructor: text }), {}, 'value lacks "constructor"'],
  [object({ "a/b": { items: text } }), { "a/b": ["", 5] }, 'value["a/b"][1] must be a string, but is 5'],
  [object({}, { additionalProperties: false }), { b: 1 }, 'value may not have "b"'],
  [{ anyOf: [text, { type: "null" }] }, [], "value must be a string or null, but is an array"],
  [{ anyOf: [{ type: "null" }, object({ a: text })] }, {}, 'value lacks "a"'],
  [shapes, { kind: "label" }, 'value lacks "text"'],
  [shapes, { kind: "label", text: 1 }, "value.text must be a string, but is 1"],
  [shapes, { kind: "line" }, 'value.kind must be "dot" or "label", but is "line"'],
  [{ const: "errors++;", $id: "a*/throw 1;/*" }, "errors++;", "yes"],
  [{ items: text }, Array(30_000).fill(1), "value[0] must be a string, but is 1"],
  [{ minimum: 3 }, 2, "value must be >= 3, but is 2"],
  [{ multipleOf: 0.01 }, 19.99, "yes"],
  [{ $schema: DRAFT_7, items: [text] }, [1], "value[0] must be a string, but is 1"],
  [{ prefixItems: [{ $ref: "#/$defs/t" }], $defs: { t: text } }, [1], "value[0] must be a string, but is 1"],
  [{ id: "x", $async: true, pattern: "^\\_$" }, "_", "yes"],
  [{ anyOf: [object({ a: { enum: ["x"] } }), object({ b: text })] }, { a: "[redacted:KEY]" }, "yes"],
  [object({ a: { maxLength: 2 }, b: text }), { a: "[redacted:KEY]", b: 1 }, "value.b must be a string, but is 1"],
])("%j on %j: %s", (schema, value, expected) => {
  expect(said(schema, value)).toBe(expected);
});

test.each([
  [{ $ref: "http://schemas.invalid/a.json" }, 1, /^unchecked can't resolve/],
  [{ allOf: [{ $ref: "#" }] }, 1, /^unchecked it nests or refers to itself/],
  [{ pattern: "^(a+)+$" }, `${"a".repeat(60)}b`, /^unchecked applying it took/],
  [{ type: "text" }, 1, /^unchecked type must be/],
  [null, 1, /^unchecked it is no object/],
])("%j gives no verdict", (schema, value, expected) => {
  expect(said(schema, value)).toMatch(expected);
});

test("a slow machine has time for any number of large schemas", () => {
  // Each step takes 100 ms, three times what compiling 10 kB does.
  const clock = vi.spyOn(process, "cpuUsage").mockReturnValue({ user: 100_000, system: 0 });
  onTestFinished(() => clock.mockRestore());
  const schemas = new PeerSchemas();
  for (let tool = 0; tool < 100; tool++) {
    const schema = { description: `${tool}`.padEnd(10_000), pattern: "^a" };
    expect(schemas.check(schema, "a")).toEqual({ fit: "yes" });
  }
});
