import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { wiredbg, wiredbgOk } from "./harness/cli.mjs";
import { framesOf } from "./harness/recording.mjs";
import { describeEachAgent, test } from "./harness/suite.mjs";
import { PROMPTS, REPLIES, SHELL_COMMAND } from "./mock-model/script.mjs";

describeEachAgent((agent) => {
  const prompt = (workspace, text) => ["prompt", agent.id, "--prompt", text, "--workdir", workspace.project];
  const madeFile = (workspace) => existsSync(join(workspace.project, "made.txt"));

  for (const version of agent.protocolVersions) {
    const touch = (workspace) => [...prompt(workspace, PROMPTS.touch), "--protocol-version", String(version)];

    test(`runs an allowed command over ACP ${version}`, async ({ workspace }) => {
      const result = await wiredbgOk(workspace, ...touch(workspace), "--permission", "allow");

      expect(framesOf(result.jsonl, "session/request_permission")).toHaveLength(1);
      expect(madeFile(workspace)).toBe(true);
      expect(result).toMatchObject({
        protocol_version: version,
        stop_reason: "end_turn",
        text: expect.stringContaining(REPLIES.toolFinished),
        tool_calls: [
          {
            id: expect.any(String),
            title: expect.stringContaining(SHELL_COMMAND),
            kind: "execute",
            status: "completed",
          },
        ],
      });
    });

    test(`does not run a rejected command over ACP ${version}`, async ({ workspace }) => {
      const result = await wiredbgOk(workspace, ...touch(workspace), "--permission", "reject");

      expect(framesOf(result.jsonl, "session/request_permission")).toHaveLength(1);
      expect(madeFile(workspace)).toBe(false);
      expect(result.tool_calls).toHaveLength(1);
      expect(result.tool_calls[0].status).not.toBe("completed");
    });
  }

  test("grants nothing unless told to", async ({ workspace }) => {
    const { result } = await wiredbg(workspace, ...prompt(workspace, PROMPTS.touch));

    expect(framesOf(result.jsonl, "session/request_permission")).toHaveLength(1);
    expect(madeFile(workspace)).toBe(false);
  });

  test("sets the model and the mode", async ({ workspace }) => {
    const choices = ["--model", agent.otherModel, "--mode", agent.otherMode];
    const result = await wiredbgOk(workspace, ...prompt(workspace, PROMPTS.model), ...choices);

    expect(result).toMatchObject({ current_model_id: agent.otherModel, current_mode_id: agent.otherMode });
    expect(result.text).toMatch(new RegExp(`I am \\S*${agent.otherModel}`));
  });

  // Every run is searched for the key; this is the one where it really crosses the wire.
  test("masks a key that the agent repeats", async ({ workspace }) => {
    const result = await wiredbgOk(workspace, ...prompt(workspace, PROMPTS.leak));

    const masked = /My key is \[redacted:\w+_API_KEY\] today\./;
    expect(result.text).toMatch(masked);
    expect(readFileSync(result.jsonl, "utf8")).toMatch(masked);
  });
});
