import * as fc from "fast-check";
import { expect, test } from "vitest";
import { LineFramer } from "../../src/framer/line-framer.ts";
import { cutAt, SEED } from "../support/recordings.ts";

test("loses no byte, and marks as pieces exactly the lines past the limit", async () => {
  const limit = 12;
  const lines = fc.array(fc.string({ unit: fc.constantFrom("a", "é", "\r", "🙂"), maxLength: 12 }));
  const property = fc.property(lines, fc.array(fc.nat()), (texts, offsets) => {
    const stream = Buffer.from(texts.map((text) => `${text}\n`).join(""));
    const framer = new LineFramer(limit);
    const blocks = [...cutAt(stream, offsets).flatMap((chunk) => framer.push(chunk)), ...framer.end()];
    const short = texts.filter((text) => Buffer.byteLength(text) <= limit);
    expect(Buffer.concat(blocks.map(({ bytes }) => bytes))).toEqual(stream);
    expect(blocks.flatMap(({ bytes, piece }) => (piece ? [] : bytes.toString().split("\n").slice(0, -1)))).toEqual(
      short,
    );
    expect(blocks.filter(({ piece }) => piece === "first")).toHaveLength(texts.length - short.length);
  });
  await fc.assert(property, { ...SEED, numRuns: 500 });
});
