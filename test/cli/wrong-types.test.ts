import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { bugReport } from "../../src/jobs/report/bug-report.ts";
import { matrixPage } from "../../src/jobs/report/matrix-page.ts";
import { runPage } from "../../src/jobs/report/run-page.ts";
import { trace } from "../../src/jobs/show/trace.ts";
import { renderBugReport } from "../../src/render/bug-report.ts";
import { renderMatrixReport } from "../../src/render/matrix-report.ts";
import { TimelineText } from "../../src/render/timeline.ts";
import { ROOT, test } from "../support/sandbox.ts";
import { said, serverRun, toolCall } from "../support/written-runs.ts";

const WRONG = [
  "null",
  "7",
  '"text"',
  "[null,{}]",
  '{"toString":1,"valueOf":1}',
  `${"[".repeat(480)}${"]".repeat(480)}`,
];
const KEPT_KEYS = new Set(["", "direction", "frame", "t", "ts"]);
const OFFSETS = 2;
const { signal } = new AbortController();

/** `value` as JSON, with one value in `period` replaced by the JSON text `wrong`. */
function spoil(value, wrong, period, offset) {
  let count = offset;
  const replacer = (key, item) => (!KEPT_KEYS.has(key) && ++count % period === 0 ? "@wrong" : item);
  return JSON.stringify(value, replacer).replaceAll('"@wrong"', wrong);
}

test("a wrong type anywhere in a recording stops no view of it", async ({ box }) => {
  const examples = ["claude-acp-prompt", "codex-acp-prompt-v2"].map((name) =>
    fs.readFileSync(path.join(ROOT, `recordings/examples/${name}.jsonl`), "utf8"),
  );
  const server = serverRun([...toolCall(3, {}, said("hi"))]);
  for (const content of [...examples, server]) {
    const entries = content.trim().split("\n").map(JSON.parse);
    for (const [index, wrong] of WRONG.entries()) {
      for (let offset = 0; offset < OFFSETS; offset++) {
        // The handshake stays whole in half of the runs, so that what follows is understood. wiredbg writes the events.
        const lines = entries.map((entry, line) =>
          entry.meta || (offset % 2 && line < 4)
            ? JSON.stringify(entry)
            : spoil(entry, wrong, 13, line + index + offset),
        );
        const file = box.write("run.jsonl", lines.join("\n"));
        const { steps } = await trace({ file, redact: true, grep: "." }, {}, signal);
        expect(steps.map((step) => new TimelineText().step(step)).join("")).toContain("close");
        expect([...(await runPage(file, {}, signal)).frames]).toHaveLength(lines.length);
        expect(renderBugReport(await bugReport(file, {}, {}, signal))).toContain("## Findings");
      }
    }
  }
});

test("nor does one in a matrix summary", () => {
  const finding = { rule: "r", severity: "error", side: "peer", line: 1, count: 1, message: "m", hint: "h" };
  const row = {
    agent_id: "a",
    status: "ok",
    protocol: "mcp",
    protocol_version: "1",
    duration_ms: 1,
    capabilities: { tools: {} },
    tools: ["t"],
    models_count: 1,
    findings: [finding],
  };
  for (const wrong of WRONG) {
    for (let offset = 0; offset < 30; offset++) {
      const summary = JSON.parse(spoil({ ts: "2027", shard: "1/2", agents: [row] }, wrong, 30, offset));
      expect(renderMatrixReport(matrixPage(new Map([["summary.json", summary]])))).toContain("| Target |");
    }
  }
});
