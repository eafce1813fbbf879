import { randomUUID } from "node:crypto";
import path from "node:path";
import * as z from "zod";
import { bugReport } from "../../jobs/report/bug-report.ts";
import { writeAside } from "../../recording/output-file.ts";
import { createOutputFolder, writing } from "../../recording/recording-file.ts";
import { renderBugReport } from "../../render/bug-report.ts";
import { SOURCE, text } from "../shapes.ts";
import { defineTool } from "../tool.ts";

export const issueCreate = defineTool({
  name: "issue_create",
  description:
    "Writes a local Markdown bug report, with the run's exact calls, findings and masked frames, and returns its path. It posts nothing.",
  effect: "writes",
  input: {
    title: text("One line."),
    expected: text("What should have happened."),
    actual: text("What did happen."),
    ...SOURCE,
  },
  output: { path: z.string() },
  async run({ title, expected, actual, ...source }, { studio, signal }) {
    const recording = studio.recordingOf(source);
    const report = renderBugReport(
      await studio.reads(() => bugReport(recording, { title, expected, actual }, {}, signal)),
    );
    const folder = path.join(studio.out, "issues");
    writing(folder, () => createOutputFolder(folder));
    // Not named after its title, which may hold a secret.
    const file = path.join(folder, `${path.parse(recording).name}-${randomUUID().slice(0, 8)}.md`);
    writeAside(file, report, () => {});
    return { path: file };
  },
});
