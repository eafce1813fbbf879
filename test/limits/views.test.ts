import { expect } from "vitest";
import { runPage } from "../../src/jobs/report/run-page.ts";
import { test } from "../support/sandbox.ts";
import { agentRun, chunk, entry, recording, said, serverRun, stderr, toolCall } from "../support/written-runs.ts";

const pageOf = (box, content) => runPage(box.write("run.jsonl", content), {}, new AbortController().signal);
const stray = (raw) => entry({ direction: "received", raw });
const batchOf = (members) => entry({ direction: "received", batch: Array(members).fill({}) });

test("a pattern that backtracks is refused", async ({ box }) => {
  box.write("run.jsonl", recording([stderr(`${"a".repeat(60)}!`)]));
  expect(await box.run(["show", "run.jsonl", "--grep", "(a+)+$"], { capMb: 200 })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--grep is stuck: it took over 3 s"),
  });
});

test("a row shows the start of a huge text", async ({ box }) => {
  box.write("run.jsonl", agentRun([chunk("x".repeat(4_000_100))]));
  const { stdout } = await box.run(["show", "run.jsonl", "--method", "*_chunk"], { capMb: 200 });
  expect(/x+…/.exec(stdout)[0]).toHaveLength(4_000_001);
});

test("a huge batch is one row, and a page holds only so many members", async ({ box }) => {
  box.write("one.jsonl", recording([batchOf(10_001)]));
  expect((await box.run(["show", "one.jsonl"], { capMb: 200 })).stdout.match(/ <- /g)).toHaveLength(1);
  const { page } = await pageOf(box, recording(Array(20).fill(batchOf(10_000))));
  expect(page.notes[0]).toMatch(/holds 1\d of the recording's 20 entries/);
});

test("a page holds the start of a huge reply", async ({ box }) => {
  const { page } = await pageOf(box, agentRun([chunk("word ".repeat(400_000)), chunk("more")]));
  expect(page.conversation.find(({ kind }) => kind === "agent").text).toHaveLength(1_000_001);
  expect(page.rows.find(({ kind }) => kind === "text").text).toHaveLength(100_001);
});

test("a large recording keeps its start, its end, its findings, and both halves of each exchange", async ({ box }) => {
  const filler = Array(65_000).fill(stderr("x"));
  const [early, earlyAnswer] = toolCall(3, {}, said("early"));
  const [late, lateAnswer] = toolCall(4, {}, said("late"));
  const { page } = await pageOf(
    box,
    serverRun([
      early,
      ...filler,
      ...filler.slice(15_000),
      earlyAnswer,
      late,
      stderr("y"),
      stray("Oops"),
      ...filler.slice(50_000),
      lateAnswer,
    ]),
  );
  expect(page.notes[0]).toMatch(/holds 120,00\d of the recording's 130,013 entries/);
  expect(page.rows.filter(({ name }) => name === "tools/call").map(({ answer }) => answer)).toEqual(["early", "late"]);
  expect(page.rows.find(({ text }) => text === "Oops").findings).toEqual([0]);
  expect(page.rows.filter(({ kind }) => kind === "gap")).toHaveLength(3);
  expect(page.rows.at(-1).name).toBe("close");
});
