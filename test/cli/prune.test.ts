import fs from "node:fs";
import { expect } from "vitest";
import { thisWriter } from "../../src/recording/writer-state.ts";
import { test } from "../support/sandbox.ts";
import { Script } from "../support/scripted-recording.ts";

const closed = new Script().close().text;

function writeAged(box, name, text, days = 40) {
  const time = new Date(Date.now() - days * 86_400_000);
  fs.utimesSync(box.write(name, text), time, time);
}

test("deletes old recordings in both folders, and nothing else", async ({ box }) => {
  const doomed = {
    "recordings/old.jsonl": closed,
    "recordings/killed.jsonl": new Script({ wiredbg: { ...thisWriter(), pid: 2 ** 30 } }).text,
    "home/.local/state/wiredbg/recordings/old.jsonl": closed,
  };
  const kept = {
    "recordings/live.jsonl": new Script({ wiredbg: thisWriter() }).text,
    "recordings/in-a-container.jsonl": new Script({ wiredbg: { ...thisWriter(), host: "other" } }).text,
    "recordings/demo-probe-20200101-000000.jsonl": '{"tool":"a flow"}\n',
    "recordings/excerpt.jsonl": new Script().say("x").lines[1],
    "recordings/old.json": closed,
    "recordings/examples/old.jsonl": closed,
    "elsewhere.jsonl": closed,
  };
  for (const [name, text] of Object.entries({ ...doomed, ...kept })) writeAged(box, name, text);
  writeAged(box, "recordings/recent.jsonl", closed, 29);
  fs.symlinkSync(box.path("elsewhere.jsonl"), box.path("recordings/link.jsonl"));
  const existing = (names) => names.filter((name) => fs.existsSync(box.path(name)));

  const dry = await box.run(["prune", "--older-than", "30d", "--dry-run"]);
  expect(dry.stdout).toContain("would delete 3 recordings");
  expect(existing(Object.keys(doomed))).toHaveLength(3);

  const { code, deleted, spared } = await box.json(["prune", "--older-than", "30d"]);
  expect([code, deleted.length, spared.length]).toEqual([0, 3, 4]);
  expect(existing(Object.keys(doomed))).toEqual([]);
  const others = [...Object.keys(kept), "recordings/recent.jsonl", "recordings/link.jsonl"];
  expect(existing(others)).toEqual(others);
});

test("needs an age with a unit", async ({ box }) => {
  writeAged(box, "recordings/old.jsonl", closed);
  for (const flags of [[], ["--older-than", "30"]]) expect((await box.run(["prune", ...flags])).code).toBe(2);
  expect(box.read("recordings/old.jsonl")).toBe(closed);
});
