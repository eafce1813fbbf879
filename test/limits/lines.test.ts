import fs from "node:fs";
import { expect } from "vitest";
import { Redactor } from "../../src/recording/redaction/redactor.ts";
import { readBack, record, streamOf } from "../support/recordings.ts";
import { test } from "../support/sandbox.ts";

const START = '{"ts":"2027-01-02T10:00:00Z","direction":"meta","event":"start","meta":{}}\n';
const stored = (frame) => `${START}{"ts":"2027-01-02T10:00:01Z","direction":"received","frame":${frame}}\n`;
const nested = (depth) => `{"a":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;

/** Runs a turn in which the agent does `act`, and then says "after". */
function turn(box, act, capMb) {
  const script = `(kit) => kit.agent({ "session/prompt"() { (${act})(kit); kit.say("after"); return { stopReason: "end_turn" }; } })`;
  return box.json(["prompt", "--prompt", "go", "--", ...box.peer(script)], { capMb });
}

test("a line past 64 MiB is stored in pieces and reported, and the run goes on", async ({ box }) => {
  const run = await turn(box, ({ write }) => write(`x${"é".repeat(33 * 2 ** 20)}\n`), 700);
  expect(run).toMatchObject({ code: 0, text: "after", rules: ["line-too-long"] });
  const pieces = (await readBack(box.path(run.jsonl))).entries.filter(({ piece }) => piece);
  expect(pieces.some(({ bytes }) => bytes)).toBe(false);
  expect(streamOf(pieces, "received").equals(Buffer.from(`x${"é".repeat(33 * 2 ** 20)}\n`))).toBe(true);
});

test("a frame is parsed to 500 levels, live and read back, and recorded exactly at any depth", async () => {
  const stream = `${nested(500)}\n${nested(501)}\n`;
  const { live, entries } = await record([stream]);
  for (const list of [live, entries]) {
    expect(list.slice(1).map(({ json }) => json !== undefined)).toEqual([true, false]);
    expect(streamOf(list, "received").toString()).toBe(stream);
  }
});

test("a frame that nests a million levels is reported, and the run goes on", async ({ box }) => {
  const run = await turn(box, ({ write }) => write(`${"[".repeat(1e6)}${"]".repeat(1e6)}\n`), 200);
  expect(run).toMatchObject({ code: 0, text: "after" });
  expect(run.finding("stdout-text").message).toContain("limit of 500 levels");
});

test.for([
  ["500 levels", () => nested(1e6)],
  ["5 million objects", () => `{"a":[${"{},".repeat(5e6)}1]}`],
])("a stored frame past the limit of %s is read whole, as a raw line", async ([limit, frame], { box }) => {
  const file = box.write("a.jsonl", stored(frame()));
  const { stdout, stderr } = await box.run(["lint", file], { capMb: 250 });
  expect([stdout, stderr]).toEqual([expect.stringContaining(`limit of ${limit}`), ""]);
  const { entries } = await readBack(file);
  expect(streamOf(entries, "received").toString() === `${frame()}\n`).toBe(true);
});

test("an event past the limit is skipped by name", async ({ box }) => {
  const file = box.write("a.jsonl", `${START}{"direction":"meta","event":"x","meta":${nested(501)}}\n`);
  expect((await readBack(file)).skipped).toEqual([[2, "it nests past the limit of 500 levels"]]);
});

test("a recording whose line never ends is refused", async ({ box }) => {
  const file = box.write("a.jsonl", START);
  fs.truncateSync(file, 2 ** 30);
  const { code, stderr } = await box.run(["lint", file], { capMb: 600 });
  expect([code, stderr]).toEqual([2, expect.stringContaining("line 2 is longer than the limit of 400 MiB")]);
});

test("past 1,000 learned values, a further one is masked only where it is found", () => {
  const redactor = new Redactor();
  const value = (index) => `value-${index}-of-many`;
  for (let index = 1; index <= 1001; index++) {
    expect(redactor.maskText(`API_KEY=${value(index)}`)).toBe("API_KEY=[redacted:API_KEY]");
  }
  expect(redactor.maskText(`${value(1000)} ${value(1001)}`)).toBe(`[redacted:API_KEY] ${value(1001)}`);
});

test("a value is learned up to 131,072 characters", () => {
  const redactor = new Redactor();
  const [longest, longer] = ["a1".repeat(2 ** 16), `${"b2".repeat(2 ** 16)}b`];
  const value = { env: { A_TOKEN: longest, B_TOKEN: longer } };
  redactor.maskJson({ value, source: JSON.stringify(value) });
  expect(redactor.maskText(longest)).toBe("[redacted:A_TOKEN]");
  expect(redactor.maskText(longer)).toBe(longer);
});
