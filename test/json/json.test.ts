import * as fc from "fast-check";
import { expect, test } from "vitest";
import { stopsJq } from "../../src/json/jq-limits.ts";
import { childSpans, decodeString, eachString, sourceAt } from "../../src/json/spans.ts";
import { RawJson, stringify } from "../../src/json/stringify.ts";
import { SEED } from "../support/recordings.ts";

const objects = fc.dictionary(fc.string(), fc.jsonValue());

test("the spans of an object's members parse to its values, with any indentation", async () => {
  const property = fc.property(objects, fc.nat(3), (value, indent) => {
    const source = JSON.stringify(value, null, indent);
    const members = childSpans(source).map(({ key, start, end }) => [key, JSON.parse(source.slice(start, end))]);
    expect(members).toEqual(Object.entries(JSON.parse(source)));
  });
  await fc.assert(property, SEED);
});

test("each string is visited under the path that leads to it", async () => {
  const property = fc.property(objects, (value) => {
    const source = JSON.stringify({ value, last: "x" });
    const paths = [];
    eachString(source, (span, path) => {
      expect(decodeString(source, span)).toBe(path.reduce((inner, key) => inner[key], JSON.parse(source)));
      paths.push([...path]);
    });
    expect(paths.at(-1)).toEqual(["last"]);
  });
  await fc.assert(property, SEED);
});

test("source text keeps big integers, and the last of duplicate keys counts", () => {
  const id = sourceAt('{"id":1, "a":{"id":2}, "\\u0069d" : 12345678901234567890123 }', "id");
  expect(stringify({ id: new RawJson(id), text: "$&" })).toBe('{"id":12345678901234567890123,"text":"$&"}');
});

test.each([
  ['"\\ud800"', true],
  ['"\\uDC00x"', true],
  ['"\\ud83d\\ude00"', false],
  ['"\\\\ud800"', false],
  [`${"[".repeat(100)}${"]".repeat(100)}`, false],
  [`${"[".repeat(101)}${"]".repeat(101)}`, true],
  [`${'{"":'.repeat(101)}0${"}".repeat(101)}`, true],
  [`"${"[".repeat(300)}"`, false],
])("whether jq would stop at %.30s", (source, expected) => {
  expect(stopsJq(source)).toBe(expected);
});
