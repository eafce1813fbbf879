import fs from "node:fs";
import path from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Analysis } from "../../src/analysis/analysis.ts";
import { Conversation } from "../../src/analysis/conversation.ts";
import { Recorder } from "../../src/recording/recorder.ts";
import { Redactor } from "../../src/recording/redaction/redactor.ts";
import { damage, damaged } from "../support/damage.ts";
import { SEED } from "../support/recordings.ts";
import { ROOT } from "../support/sandbox.ts";

const folder = path.join(ROOT, "recordings/examples");
const runs = fs
  .readdirSync(folder)
  .filter((file) => file.endsWith(".jsonl"))
  .map((file) => fs.readFileSync(path.join(folder, file), "utf8").trim().split("\n").map(JSON.parse));

test("no damage to the frames of real runs makes the recorder or a fold throw", async () => {
  const fd = fs.openSync("/dev/null", "w");
  const plans = fc.array(fc.option(damage, { freq: 2 }), { minLength: 40, maxLength: 40 });
  const property = fc.property(fc.constantFrom(...runs), plans, (run, plan) => {
    const analysis = new Analysis();
    analysis.attach(new Conversation(analysis, true, { text() {}, attachment() {}, toolCall() {} }));
    const onEntries = (entries) => entries.map((entry) => analysis.add(entry));
    const recorder = new Recorder({ fd, redactor: new Redactor(), onEntries, onWriteError: console.error });
    for (const [index, { direction, frame }] of run.filter(({ frame }) => frame).entries()) {
      const sent = direction === "received" && plan[index] ? damaged(frame, ...plan[index]) : frame;
      recorder.record({ direction, conn: 1 }, { bytes: Buffer.from(`${JSON.stringify(sent)}\n`) });
    }
    recorder.meta("timeout", { limit_ms: 1 });
    expect(analysis.findings.list().map(({ rule }) => rule)).toContain("timeout");
  });
  await fc.assert(property, { ...SEED, numRuns: 400 });
  fs.closeSync(fd);
});
