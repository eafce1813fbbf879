import { expect } from "vitest";
import { sdkAgent, test } from "../support/sandbox.ts";

const stored = (box, env) => ({ env: { SDK_AGENT_STORE: box.folder("store"), ...env } });

test.for([
  ["v1", {}, "session/load", true],
  ["v1", { SDK_AGENT_NO_LOAD: "1" }, "session/resume", false],
  ["v2", {}, "session/resume", true],
])(
  "--from reopens a %s %j session with %s, in its old temporary folder",
  async ([version, env, method, replays], { box }) => {
    const first = await box.json(["prompt", "--prompt", "old", "--", ...sdkAgent(version)], stored(box, env));
    const args = ["session-load", "--from", first.jsonl, "--prompt", "new", "--", ...sdkAgent(version)];
    const run = await box.json(args, stored(box, env));
    expect(run).toMatchObject({ code: 0, session_id: first.session_id, text: "echo: new", findings: [] });
    expect(run.sent.at(-2)).toMatchObject({ method, params: { cwd: first.meta("start").workdir } });
    expect(run.replayed_updates > 0).toBe(replays);
  },
);

test("--workdir is sent as the cwd, and an unknown id fails with the agent's error", async ({ box }) => {
  const run = await box.json(
    ["session-load", "--session-id", "nope", "--workdir", "home", "--", ...sdkAgent("v1")],
    stored(box),
  );
  expect(run.sent[1].params).toEqual({ sessionId: "nope", cwd: box.env.HOME, mcpServers: [] });
  expect(run).toMatchObject({ code: 1, error: expect.stringContaining("-32002") });
});

test("history that follows the answer is still kept apart from the reply", async ({ box }) => {
  const peer = box.peer(({ agent, say, write, frame, chunkFrame }) =>
    agent({
      "session/load": (_, id) => void write(`${frame({ id, result: null })}\n${chunkFrame("old")}\n`),
      "session/prompt": () => say("new") && { stopReason: "end_turn" },
    }),
  );
  const run = await box.json(["session-load", "--session-id", "s1", "--prompt", "x", "--", ...peer]);
  expect(run).toMatchObject({ text: "new", replayed_updates: 1 });
});

test("a recording supplies neither a command nor a folder of its choosing", async ({ box }) => {
  const { jsonl, meta } = await box.json(["probe", "demo-acp"]);
  expect(await box.json(["session-load", "--from", jsonl])).toMatchObject({
    code: 2,
    error: expect.stringContaining("Say what to talk to"),
  });
  box.write("edited.jsonl", box.read(jsonl).replaceAll(meta("start").workdir, box.path("elsewhere")));
  const run = await box.json(["session-load", "--from", "edited.jsonl", "demo-acp"]);
  expect(run).toMatchObject({ code: 2, error: expect.stringContaining("is gone") });
});
