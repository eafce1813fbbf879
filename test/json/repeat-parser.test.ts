import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { RepeatParser } from "../../src/json/repeat-parser.ts";
import { outlineOf, Shape } from "../../src/json/shape.ts";
import { parseJson } from "../../src/json/value.ts";
import { SEED } from "../support/recordings.ts";

test("it agrees with JSON.parse, whatever stands in the changing place", async () => {
  const envelopes = fc.constantFrom(
    ['{"a":{"b":', '},"c":"d"}'],
    ['{"a":', ',"a":"shadow"}'],
    ['{"__proto__":{"t":', "}}"],
    ['{"\\u005f_proto__":{"t":', "}}"],
    ['{ "1" : [ true, null ], "$(.*)`\\"": -0, "list":[', "]} "],
  );
  const fillings = fc.oneof(
    fc.json(),
    fc.string(),
    fc.constantFrom('"x","e":"y"', '"x"},"a":{"b":"y"', '"\t"', ' "x" ', '"\\x"', '"\\u12"', '"\\"', '"\u2028"'),
    fc.constantFrom("01", "1.", "-", "+1", "1e999", "-0", "0x10", "9007199254740993"),
  );
  const property = fc.property(envelopes, fc.boolean(), fc.array(fillings), ([before, after], numbers, odd) => {
    const parser = new RepeatParser();
    for (let index = 0; index < 700; index++) parser.parse(before + (numbers ? index : `"chunk ${index}"`) + after);
    for (const source of [...odd, '"last"', "7"].map((filling) => before + filling + after)) {
      expect(parser.parse(source)).toStrictEqual(parseJson(source));
    }
  });
  await fc.assert(property, SEED);
});

test("a shape gives any value back, with the keys in their order", async () => {
  const property = fc.property(fc.jsonValue({ stringUnit: "binary" }), fc.nat(2), (value, indent) => {
    const source = JSON.stringify([value], null, indent);
    const outline = outlineOf(source);
    fc.pre(outline !== undefined);
    for (const leaves of [outline.leaves, []]) {
      const shape = new Shape(outline);
      shape.learn({ ...outline, leaves });
      expect(JSON.stringify(shape.parse(source), null, indent)).toBe(source);
    }
  });
  await fc.assert(property, SEED);
});

test("a mix of shapes is learned, also after a stretch in which none repeats", () => {
  const parser = new RepeatParser();
  const mix = (index) => (index % 3 ? `{"id":${index},"method":"m"}` : `{"id":${index},"result":{"n":"${index % 7}"}}`);
  for (let index = 0; index < 5000; index++) parser.parse(`{"key${index}":1}`);
  for (let index = 0; index < 25_000; index++) parser.parse(mix(index));
  const native = vi.spyOn(JSON, "parse");
  const values = [1, 3].map((index) => parser.parse(mix(index)).value);
  const calls = native.mock.calls.length;
  native.mockRestore();
  expect(calls).toBe(0);
  expect(values).toEqual([
    { id: 1, method: "m" },
    { id: 3, result: { n: "3" } },
  ]);
});
