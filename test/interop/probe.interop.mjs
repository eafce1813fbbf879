import { expect } from "vitest";
import { wiredbgOk } from "./harness/cli.mjs";
import { readEntries } from "./harness/recording.mjs";
import { describeEachAgent, test } from "./harness/suite.mjs";

describeEachAgent((agent) => {
  for (const version of agent.protocolVersions) {
    test(`reports what it advertises over ACP ${version}`, async ({ workspace }) => {
      // Version 1 is left to detection.
      const pin = version === 1 ? [] : ["--protocol-version", String(version)];
      const result = await wiredbgOk(workspace, "probe", agent.id, ...pin);

      expect(result).toMatchObject({
        agent_id: agent.id,
        agent_version: agent.version,
        protocol: "acp",
        protocol_version: version,
        session_id: expect.any(String),
        models: expect.arrayContaining([agent.otherModel]),
        current_model_id: expect.any(String),
        modes: expect.arrayContaining([agent.otherMode, result.current_mode_id]),
        models_count: result.models.length,
      });
      expect(result.commands.length).toBeGreaterThan(0);
      expect(result.findings.filter(({ severity }) => severity === "error")).toEqual([]);

      const entries = readEntries(result.jsonl);
      expect(entries[0].event).toBe("start");
      expect(entries.find(({ frame }) => frame).frame).toMatchObject({ id: 1, method: "initialize" });
      expect(entries.at(-1).event).toBe("close");
    });
  }

  test("finds every protocol version", async ({ workspace }) => {
    const result = await wiredbgOk(workspace, "probe", agent.id, "--all-versions");
    expect(result.protocol_versions).toEqual(agent.protocolVersions);
  });
});
