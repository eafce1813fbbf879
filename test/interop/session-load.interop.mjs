import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { wiredbg, wiredbgOk } from "./harness/cli.mjs";
import { describeEachAgent, test } from "./harness/suite.mjs";
import { PROMPTS, REPLIES } from "./mock-model/script.mjs";

const TOUCH = ["--prompt", PROMPTS.touch, "--permission", "allow"];

const madeFileIn = (folder) => existsSync(join(folder, "made.txt"));

describeEachAgent((agent) => {
  const greet = (workspace, ...flags) => wiredbgOk(workspace, "prompt", agent.id, "--prompt", PROMPTS.greet, ...flags);
  const load = (first) => ["session-load", agent.id, "--from", first.jsonl];

  function expectContinued(first, loaded, { replays = true } = {}) {
    expect(first.text).toContain(REPLIES.greeting);
    expect(loaded).toMatchObject({ session_id: first.session_id, stop_reason: "end_turn" });
    if (replays) expect(loaded.replayed_updates).toBeGreaterThanOrEqual(2);
    else expect(loaded.replayed_updates).toBe(0);
    expect(loaded.text).toContain(REPLIES.toolFinished);
    expect(loaded.text, "replayed history is not the new reply").not.toContain(REPLIES.greeting);
  }

  test("loads in the recording's folder by default", async ({ workspace }) => {
    const first = await greet(workspace, "--workdir", workspace.project);
    expectContinued(first, await wiredbgOk(workspace, ...load(first), ...TOUCH));
    expect(madeFileIn(workspace.project)).toBe(true);
  });

  test("loads a session whose folder was a temporary one", async ({ workspace }) => {
    const first = await greet(workspace);
    expectContinued(first, await wiredbgOk(workspace, ...load(first), ...TOUCH));
  });

  if (!agent.loadsInOtherFolder) {
    test("reports the refusal to load in another folder", async ({ workspace }) => {
      const first = await greet(workspace, "--workdir", workspace.project);
      const { exitCode, result } = await wiredbg(workspace, ...load(first), "--workdir", workspace.otherProject);

      expect(exitCode).toBe(1);
      expect(result).toMatchObject({ ok: false, status: "failed", error: expect.stringContaining("session/load") });
    });
    return;
  }

  for (const version of agent.protocolVersions) {
    test(`loads and works in another folder over ACP ${version}`, async ({ workspace }) => {
      const { project, otherProject } = workspace;
      const pin = ["--protocol-version", String(version)];
      const first = await greet(workspace, "--workdir", project, ...pin);
      const loaded = await wiredbgOk(workspace, ...load(first), "--workdir", otherProject, ...TOUCH, ...pin);

      expectContinued(first, loaded, { replays: agent.replaysInOtherFolder.includes(version) });
      expect([project, otherProject].filter(madeFileIn)).toEqual([otherProject]);
    });
  }
});
