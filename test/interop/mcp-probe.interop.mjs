import { expect } from "vitest";
import { wiredbgOk } from "./harness/cli.mjs";
import { describeEachAgent, test } from "./harness/suite.mjs";
import { PROMPTS } from "./mock-model/script.mjs";

const ATTACHED = {
  mcp_http_advertised: true,
  sentinel_delivered: true,
  initialize_observed: true,
  tools_list_observed: true,
};

const TRANSPORT_FLAGS = { http: [], stdio: ["--transport", "stdio"] };

describeEachAgent((agent) => {
  for (const [transport, flags] of Object.entries(TRANSPORT_FLAGS)) {
    // The default wait is too short for a busy machine, and a longer one costs nothing when all is well.
    const probe = ["mcp-probe", agent.id, ...flags, "--wait", "20s"];

    test(`attaches the sentinel over ${transport}`, async ({ workspace }) => {
      const result = await wiredbgOk(workspace, ...probe);
      expect(result).toMatchObject(ATTACHED);
      expect(result.tool_call_observed).toBeFalsy();
    });

    test(`calls the sentinel over ${transport}`, async ({ workspace }) => {
      const result = await wiredbgOk(workspace, ...probe, "--prompt", PROMPTS.ping, "--permission", "allow");
      expect(result).toMatchObject({ ...ATTACHED, tool_call_observed: true });
    });
  }
});
