import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { Analysis } from "../../src/analysis/analysis.ts";
import { readBack } from "../support/recordings.ts";
import { ROOT, test } from "../support/sandbox.ts";

const line = (id) => `{"frame":{"id":${id}},"direction":"received","ts":"2027-01-02T10:00:0${id}.5Z"}`;

test("reads acpdbg's entries, also after an editor added a BOM, CRLF and blank lines", async ({ box }) => {
  const { entries, skipped } = await readBack(box.write("a.jsonl", `\ufeff${line(1)}\r\n\r\n${line(3)}\r\n`));
  expect(entries.map(({ line, t, json }) => [line, t, json.source])).toEqual([
    [1, 0, '{"id":1}'],
    [3, 2000, '{"id":3}'],
  ]);
  expect(skipped).toEqual([]);
});

test("names foreign and torn lines, and goes on", async ({ box }) => {
  const { entries, skipped } = await readBack(box.write("a.jsonl", `hello\n${line(1)}\n${line(2).slice(0, 20)}`));
  expect(entries).toHaveLength(1);
  expect(skipped).toEqual([
    [1, "not an entry"],
    [3, expect.stringContaining("torn")],
  ]);
});

test("refuses a file that is no recording, or is missing", async ({ box }) => {
  await expect(readBack(box.write("a.json", { agents: {} }))).rejects.toThrow("is not a recording");
  await expect(readBack(box.path("absent"))).rejects.toThrow("Cannot read");
});

test("the example recordings of real agents open whole, and yield no false alarm", async () => {
  const folder = path.join(ROOT, "recordings/examples");
  const files = fs.readdirSync(folder).filter((file) => file.endsWith(".jsonl"));
  expect(files.length).toBeGreaterThan(2);
  for (const file of files) {
    const { entries, skipped } = await readBack(path.join(folder, file));
    const analysis = new Analysis();
    for (const entry of entries) analysis.add(entry);
    expect(skipped).toEqual([]);
    expect(analysis.surface.handshake.name).toBeTypeOf("string");
    const errors = analysis.findings.list().filter(({ severity }) => severity === "error");
    expect(errors.map(({ rule }) => rule)).toEqual(file.includes("refused") ? ["error-response"] : []);
  }
});
