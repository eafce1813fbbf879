import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { AGENTS } from "./agents/index.mjs";
import { wiredbg } from "./harness/cli.mjs";
import { readEntries } from "./harness/recording.mjs";
import { test } from "./harness/suite.mjs";

test("probes all agents side by side, with one recording each", async ({ workspace }) => {
  const ids = AGENTS.map(({ id }) => id);
  const { exitCode, result } = await wiredbg(workspace, "matrix", ...ids, "--jobs", "2", "--all-versions");
  const summary = JSON.parse(readFileSync(join(workspace.recordings, "matrix-summary.json"), "utf8"));

  expect(exitCode).toBe(0);
  expect(result.agents).toEqual(summary.agents);
  expect(summary.agents).toMatchObject(
    AGENTS.map(({ id, version, protocolVersions }) => ({
      agent_id: id,
      status: "ok",
      agent_version: version,
      protocol_versions: protocolVersions,
    })),
  );
  expect(summary.agents.map(({ jsonl }) => readEntries(jsonl)[0].meta.agent)).toEqual(ids);
});
