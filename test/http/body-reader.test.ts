import * as fc from "fast-check";
import { expect, test } from "vitest";
import { BodyReader } from "../../src/wire/http/body-reader.ts";

const events = fc.array(
  fc.record({ lines: fc.array(fc.constantFrom("a", "é 😀", "{}"), { minLength: 1 }), pad: fc.boolean() }),
);
const cuts = fc.array(fc.integer({ min: 1, max: 20 }), { minLength: 1 });

test("each event comes whole and nothing is left over, whatever the line ends and the cuts", async () => {
  const property = fc.property(events, fc.constantFrom("\n", "\r\n", "\r"), cuts, (sent, eol, sizes) => {
    const written = sent.map(({ lines, pad }) => [
      ...(pad ? [": wait", ""] : []),
      ...lines.map((line) => `data: ${line}`),
      "",
      "",
    ]);
    const stream = Buffer.from(written.map((lines) => lines.join(eol)).join(""));
    const heard = [];
    const reader = new BodyReader(true, {
      event: ({ data }) => heard.push(data.toString()),
      leftover: (rest) => heard.push({ rest }),
    });
    for (let at = 0, nth = 0; at < stream.length; at += sizes[nth++ % sizes.length]) {
      reader.push(stream.subarray(at, at + sizes[nth % sizes.length]));
    }
    reader.end();
    expect(heard).toEqual(sent.map(({ lines }) => lines.join("\n")));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});
