import fs from "node:fs";
import zlib from "node:zlib";
import { expect } from "vitest";
import { analyseRecording, chooseRecording } from "../../src/jobs/read-input.ts";
import { wallClockOf } from "../../src/recording/reader.ts";
import { thisWriter, writerState } from "../../src/recording/writer-state.ts";
import { readBack } from "../support/recordings.ts";
import { test } from "../support/sandbox.ts";
import { Script, START_MS } from "../support/scripted-recording.ts";

const SECRET = "hunter2-very-secret";
const live = { wiredbg: thisWriter() };
// No system hands out a pid this high.
const dead = { wiredbg: { ...thisWriter(), pid: 2 ** 30 } };

async function read(file, options = {}, fold = {}) {
  const [entries, notes] = [[], []];
  const sink = { note: (text) => notes.push(text) };
  await analyseRecording(file, { redact: true, ...options }, sink, { add: (entry) => entries.push(entry), ...fold });
  return { entries, notes };
}

function leaky(start) {
  const base64 = Buffer.from(`\xff ${SECRET}`, "latin1").toString("base64");
  return new Script({ command: ["server", "--api-key", SECRET], ...start })
    .say(`it is ${SECRET}`)
    .entry("stderr", `"line":"using ${SECRET}"`)
    .entry("received", `"raw_base64":"${base64}"`)
    .entry("received", `"raw":"{\\n\\"a\\": \\"${SECRET}\\"}","frame":{ "a": "${SECRET}"}`)
    .entry("received", '"prefix":"\\u001b[0m","frame":{"command":"harmless"}');
}

test("masks a recording that was not masked, in every kind of entry and in its stored line", async ({ box }) => {
  const script = leaky();
  const { entries } = await read(box.write("a.jsonl", script.text));
  expect(entries.map(({ redacted }) => redacted)).toEqual([true, true, true, true, true, undefined]);
  expect(entries.at(-1).stored).toBe(script.lines.at(-1));
  expect(entries[1].unmasked.source).toContain(SECRET);
  const again = await readBack(box.write("b.jsonl", entries.map(({ stored }) => stored).join("\n")));
  for (const list of [entries, again.entries]) {
    expect(list).toHaveLength(6);
    expect(JSON.stringify(list.map(({ unmasked, ...shown }) => shown))).not.toContain(SECRET);
  }
});

test("masks nothing with --no-redact, or where the writer has done it", async ({ box }) => {
  for (const [script, redact] of [
    [leaky(), false],
    [leaky({ wiredbg: { redact: true } }), true],
  ]) {
    const { entries } = await read(box.write("a.jsonl", script.text), { redact });
    expect(entries.map(({ stored }) => stored)).toEqual(script.lines);
  }
});

test("an entry reads the same in any key order, spacing and encoding", async ({ box }) => {
  const script = new Script().wait(1234.567).entry("sent", '"conn":12,"frame":{"id":"é"}').wait(1).say("x");
  const sorted = script.lines.map((line) =>
    JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(line)).sort())),
  );
  const forms = [script.text, sorted.join("\r\n"), script.text.replaceAll(',"direction":', ', "direction": ')];
  for (const form of forms) {
    const [, first, second] = (await read(box.write("a.jsonl", form))).entries;
    expect(first).toMatchObject({ t: 1234.567, direction: "sent", conn: 12, size: 11, json: { source: '{"id":"é"}' } });
    expect(second).toMatchObject({ t: 1235.567, direction: "received", conn: 1 });
    expect(wallClockOf(first)).toBe(START_MS + 1234);
  }
});

test("names ten foreign lines and counts the rest; a file of nothing else gets only an error", async ({ box }) => {
  const junk = "not json\n".repeat(50_000);
  const { notes } = await read(box.write("a.jsonl", `${junk}${new Script().text}{"ts":`));
  expect(notes).toHaveLength(12);
  expect(notes.slice(-2)).toEqual([
    expect.stringContaining(":50002 is skipped: torn"),
    expect.stringContaining("50001 lines"),
  ]);
  await expect(read(box.write("b.jsonl", junk))).rejects.toThrow("none of its lines");
  await expect(read(box.write("c.jsonl", zlib.gzipSync(junk)))).rejects.toThrow("Unpack it");
  await expect(read(box.write("e.jsonl", Buffer.from(`\ufeff${junk}`, "utf16le")))).rejects.toThrow("is UTF-16");
  await expect(read(box.write("d.jsonl", ""))).rejects.toThrow("empty");
});

test("follows a growing file, a line written in two parts too, until it is closed", async ({ box }) => {
  const [start, ...rest] = new Script(live).say("x").close().lines;
  const file = box.write("a.jsonl", `${start}\n`);
  const parts = [rest[0].slice(0, 30), `${rest[0].slice(30)}\n`, `${rest[1]}\n`];
  const { entries, notes } = await read(
    file,
    { follow: true },
    { idle: () => fs.appendFileSync(file, parts.shift() ?? "") },
  );
  expect([entries.length, notes]).toEqual([3, []]);
});

test("stops following at a dead writer, and reading at an abort", async ({ box }) => {
  expect((await read(box.write("a.jsonl", new Script(dead).text), { follow: true })).entries).toHaveLength(1);
  const script = new Script(live);
  for (let index = 0; index < 5000; index++) script.say("some text");
  const stop = new AbortController();
  const options = { follow: true, signal: stop.signal };
  const { entries } = await read(box.write("b.jsonl", script.text), options, { afterRead: () => stop.abort() });
  expect(entries.length).toBeLessThan(1000);
});

test("a pid counts only on its own machine, and only if the process is as old as the writer", () => {
  const stateOf = (changes) => writerState({ wiredbg: { ...thisWriter(), ...changes } }, "absent");
  expect(stateOf({})).toBe("alive");
  expect(stateOf({ host: undefined })).toBe("alive");
  expect(stateOf({ started: "2020-01-01T00:00:00Z" })).toBe("dead");
  expect(stateOf({ host: "another" })).toBe("elsewhere");
  expect(stateOf({ pid: -1 })).toBe("unknown");
});

test("with no file, it takes the newest recording, or a live one if asked", ({ box }) => {
  const texts = [new Script(live).text, new Script(live).close().text, '{"tool":"a flow"}\n'];
  const files = texts.map((text, index) => box.write(`out/${index}.jsonl`, text));
  for (const [index, file] of files.entries()) fs.utimesSync(file, index + 1, index + 1);
  const out = box.path("out");
  expect(chooseRecording(undefined, { out }, {})).toBe(files[1]);
  expect(chooseRecording(undefined, { out, preferLive: true }, {})).toBe(files[0]);
  expect(() => chooseRecording(undefined, { out: box.path("none") }, {})).toThrow("There is no recording");
});
