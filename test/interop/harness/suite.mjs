import { test as base, describe } from "vitest";
import { AGENTS } from "../agents/index.mjs";
import { startMockModel } from "../mock-model/server.mjs";
import { createWorkspace } from "./workspace.mjs";

/** vitest's `test`, with a `workspace` whose agents talk to a mock model of their own. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern
  workspace: async ({}, use) => {
    const model = await startMockModel();
    await use(createWorkspace(AGENTS, model.url));
    model.close();
  },
});

export function describeEachAgent(defineTests) {
  for (const agent of AGENTS) describe(agent.id, () => defineTests(agent));
}
