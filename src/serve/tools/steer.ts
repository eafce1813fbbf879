import * as z from "zod";
import { optionFor } from "../../acp/permission.ts";
import type { Decision, Question } from "../../jobs/live/questions.ts";
import { RawJson } from "../../json/stringify.ts";
import {
  anyObject,
  DEFAULT_WAIT_MS,
  handle,
  objects,
  REPLY_RESULT,
  TURN_RESULT,
  text,
  waitMs,
  work,
} from "../shapes.ts";
import { defineTool, ToolError } from "../tool.ts";
import { awaitOutcome, describeWork, runningPeer, workOf } from "../work-results.ts";

interface Given {
  decision?: "allow" | "reject";
  option?: string;
  content?: string;
}

function decide(question: Question, { decision, option, content }: Given): Decision {
  if (question.kind === "elicitation") {
    if (option !== undefined || (decision === undefined && content === undefined)) {
      throw new ToolError("BAD_REQUEST", "An elicitation takes `content` to accept it, or a `decision`.");
    }
    if (decision === "reject") return { action: "decline" };
    return { action: "accept", content: content === undefined ? undefined : new RawJson(content) };
  }
  const { options } = question;
  const chosen = decision ? optionFor(decision, options) : options.find(({ id }) => id === option);
  // An agent that offers no way to say no is told that the question is cancelled.
  if (!chosen && decision === "reject") return undefined;
  if (chosen && (option === undefined || chosen.id === option)) return options.indexOf(chosen);
  const offered = options.map(({ id, kind }) => `${id} (${kind})`).join(", ");
  throw new ToolError(
    "BAD_REQUEST",
    `A permission request takes either a \`decision\`, or as \`option\` one of: ${offered}.`,
  );
}

export const answer = defineTool({
  name: "answer",
  description: "Settles a permission request or an elicitation, and then waits for the work as `call` and `prompt` do.",
  effect: "drives",
  input: {
    handle,
    question: z.int().optional().describe("The question's id. Needed only when several are open."),
    decision: z
      .enum(["allow", "reject"])
      .optional()
      .describe("Picks a permission's one-time option; accepts or declines an elicitation."),
    option: text("In place of a decision, the id of one of a permission's options.").optional(),
    content: anyObject.optional().describe("Accepts an elicitation with these values."),
    wait_ms: waitMs(DEFAULT_WAIT_MS),
  },
  output: { ...REPLY_RESULT, ...TURN_RESULT },
  async run({ handle: id, question, decision, option, wait_ms }, invocation) {
    const held = invocation.studio.handle(id);
    const live = await runningPeer(held);
    const open = live.questions.list();
    const [meant, another] = open.filter((candidate) => question === undefined || candidate.id === question);
    if (!meant || another) {
      const ids = open.map((candidate) => candidate.id).join(", ");
      throw new ToolError("BAD_REQUEST", ids ? `Say which \`question\`: ${ids}.` : `No question of ${id} is open.`);
    }
    const decided = decide(meant, { decision, option, content: invocation.exact("content") });
    const askers = live.questions.answer(meant.id, decided);
    return askers.length > 0 ? awaitOutcome(held, askers, wait_ms, invocation) : { handle: id, running: false };
  },
});

export const cancel = defineTool({
  name: "cancel",
  description: "Stops a handle's running calls, requests and turn, or the one that is named. The peer stays open.",
  effect: "stops",
  input: { handle, work },
  output: {
    handle: z.string(),
    stopped: objects.describe(
      "How each ended, or `running: true` for a turn that has not stopped yet. Empty if nothing ran.",
    ),
  },
  async run({ handle: id, work: number }, { studio }) {
    const held = studio.handle(id);
    const { live } = held;
    const works = number === undefined ? [...live.running] : [workOf(held, number)].filter(({ running }) => running);
    await live.cancel(works);
    return { handle: id, stopped: works.map((each) => ({ ...describeWork(id, live, each), ...each.outcome })) };
  },
});
