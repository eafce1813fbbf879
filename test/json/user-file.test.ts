import { expect, test } from "vitest";
import { UserFile } from "../../src/json/user-file.ts";

const list = (text) => new UserFile("f", text, { list: true });

test("gives a value's text as strict JSON, with numbers as typed", () => {
  const file = new UserFile(
    "f",
    '{"a": [1, { // why\r\n "n": 9007199254740993, "f": 1.50, "e": [],},], "b": 1, "b": 2}',
  );
  expect(file.sourceAt("a", 1)).toBe('{"n":9007199254740993,"f":1.50,"e":[]}');
  expect([file.sourceAt("b"), file.sourceAt("a", 2), file.sourceAt("b", "c")]).toEqual(["2", undefined, undefined]);
  expect(file.errorAt(["a", 1, "n"], "too big").message).toBe("f:2:7: too big");
});

test.for(['[{"a":1},{"a":2},]', '{"a":1}\r\n\r\n// next\n{"a":2}\n', '{"a":1}\n{"a":2} // last', '{"a":1}{"a":2,}'])(
  "reads a list from %j",
  (text) => expect(list(text).value).toEqual([{ a: 1 }, { a: 2 }]),
);

test("places in a list are those of the user's text", () => {
  expect(list('{"a":1}\n{"a":2}').placeOf(0, "a")).toBe("f:1:6");
  expect(() => list('{"a":1}\n{"a":2 "b":3}')).toThrow("f:2:8: not valid JSON: comma expected");
  expect(() => list('[{"a":1} {"a":2}]')).toThrow("f:1:10: not valid JSON: comma expected");
  expect(() => list('{"a":1')).toThrow("f:1:7: not valid JSON");
  expect(() => list("[".repeat(100_000))).toThrow("f:1:500: the JSON nests deeper than the limit of 500 levels");
});

test("strict JSON reads as it would with a comment in it", () => {
  const text = '{"a": [1.50, {"s": " x\\" "}], "b": 1, "b": 9007199254740993}\r\n{"a": null}';
  for (const file of [list(text), list(`// why\n${text}`)]) {
    expect([file.sourceAt(0, "a"), file.sourceAt(0, "b")]).toEqual(['[1.50,{"s":" x\\" "}]', "9007199254740993"]);
    expect([file.sourceAt(1, "a"), file.sourceAt(0, "a", 1, "s", 0)]).toEqual(["null", undefined]);
  }
  expect(() => list('{"a":1\n"b":2}')).toThrow("f:2:1: not valid JSON: comma expected");
});

test("a string may have millions of escapes", () => {
  const source = JSON.stringify("\n".repeat(5e6));
  expect(list(`{"a": ${source}}`).sourceAt(0, "a") === source).toBe(true);
});
