import * as z from "zod";
import { status as statusOfFile } from "../../jobs/status.ts";
import { anyObject, objects, SOURCE, WORK_RESULT, waitMs, work } from "../shapes.ts";
import { defineTool, describeError } from "../tool.ts";
import { describeWork, workOf } from "../work-results.ts";

export const status = defineTool({
  name: "status",
  description:
    "Where a handle or a recording stands: open requests and who owes the answer, open questions, the last error, latencies. " +
    "It answers at once while work runs, and carries the `outcome` of the latest work once that settles.",
  effect: "reads",
  input: { ...SOURCE, work, wait_ms: waitMs(0) },
  output: {
    ...WORK_RESULT,
    state: z.enum(["running", "idle", "stalled", "closed", "aborted"]),
    outcome: anyObject.describe("What `call`, `prompt` or `request` would have returned."),
    pending: objects,
    last_error: anyObject.nullable(),
    methods: anyObject,
    jsonl: z.string().nullable(),
  },
  async run(args, { studio, signal }) {
    const file = studio.recordingOf(args);
    const held = args.handle === undefined ? undefined : studio.handle(args.handle);
    if (held?.live.run.file.path !== file) {
      const report = await studio.read(statusOfFile, { file }, signal);
      return { handle: held?.id, running: held && false, ...report };
    }
    const { id, live } = held;
    const meant = args.work === undefined ? live.work() : workOf(held, args.work);
    if (meant && args.wait_ms > 0) await live.waitFor([meant], args.wait_ms);
    return {
      handle: id,
      running: false,
      ...(meant && describeWork(id, live, meant)),
      questions: live.questions.list(),
      outcome: meant?.failure ? describeError(meant.failure, studio) : meant?.outcome,
      ...live.status.report(undefined, live.alive ? live.run.recorder.now() : undefined),
      agent_id: live.run.plan.target.id,
      writer: live.alive ? "alive" : null,
      jsonl: file,
    };
  },
});
