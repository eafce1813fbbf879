import Ajv from "ajv/dist/2020.js";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import schema from "../../docs/schemas/entry.schema.json";
import { stopsJq } from "../../src/json/jq-limits.ts";
import { Redactor } from "../../src/recording/redaction/redactor.ts";
import { cutAt, record, SEED, streamOf } from "../support/recordings.ts";

const fitsSchema = new Ajv({ validateFormats: false }).compile(schema);

const fragments = fc.oneof(
  fc.uint8Array({ maxLength: 12 }),
  fc.json({ stringUnit: "binary" }),
  fc.constantFrom("\n", "\n", "\r\n", "\r", " ", "\ufeff", "\x1b]0;t\x07", "\x1b[2K", "\u2028"),
  fc.constantFrom('{"b":1,"a":1.50,"a":12345678901234567890}', '{"s":"\\ud800"}', '{"frame":{}}', "[{}]"),
  fc.constant(Buffer.from('{"s":"\xff"}', "latin1")),
);
const streams = fc
  .array(fragments, { maxLength: 20 })
  .map((parts) => Buffer.concat(parts.map((part) => Buffer.from(part))));

test.each(["received", "stderr"])("any bytes in any chunking come back exactly from %s", async (direction) => {
  const property = fc.property(streams, fc.array(fc.nat()), async (stream, offsets) => {
    const { text, live, entries, skipped } = await record(cutAt(stream, offsets), { direction });
    expect(skipped).toEqual([]);
    expect(streamOf(entries, direction)).toEqual(stream);
    const facts = ({ line, json, prefix, text }) => [line, json?.source, JSON.stringify(json?.value), prefix, text];
    expect(entries.map(facts)).toEqual(live.map(facts));
    for (const line of text.split("\n").slice(0, -1)) {
      expect(fitsSchema(JSON.parse(line)) && !stopsJq(line), line).toBe(true);
    }
  });
  await fc.assert(property, { ...SEED, numRuns: 400 });
});

test("masking changes no byte but the secret's, in any line and any chunking", async () => {
  const secret = "s3cr3t-Value-91";
  const property = fc.property(streams, streams, fc.array(fc.nat()), async (before, after, offsets) => {
    const around = (text) => Buffer.concat([before, Buffer.from(`${text}\n{"a":["${text}"]}\n`), after]);
    const { entries } = await record(cutAt(around(secret), offsets), { redactor: new Redactor({ MY_TOKEN: secret }) });
    expect(streamOf(entries, "received")).toEqual(around("[redacted:MY_TOKEN]"));
  });
  await fc.assert(property, { ...SEED, numRuns: 300 });
});

test("a frame is spliced in as it arrived, as the entry's last key", async () => {
  const frame = '{ "z":1, "id":9007199254740993,"z":1.0e0,"s":"\\u00e9é" }';
  const { text } = await record([`${frame}\r\n[${frame}]`]);
  const lines = text.split("\n");
  expect(lines[1].endsWith(`"direction":"received","eol":"crlf","frame":${frame}}`)).toBe(true);
  expect(lines[2].endsWith(`"eol":"none","batch":[${frame}]}`)).toBe(true);
});

test("a frame behind a space is read back with it", async () => {
  const { entries } = await record([" {}\n"]);
  expect(streamOf(entries, "received").toString()).toBe(" {}\n");
});
