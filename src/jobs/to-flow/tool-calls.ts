import type { RecordedCall } from "../../flows/derive/steps.ts";
import { sourceAt } from "../../json/spans.ts";
import { RawJson } from "../../json/stringify.ts";
import { asObject, asString, type JsonObject, pluck } from "../../json/value.ts";
import { type ClientAnswers, ELICITATION_METHOD } from "../../mcp/client-answers.ts";
import { type Message, resultOf } from "../../wire/message.ts";
import { type Cue, callIn, type Question, type Scene } from "../replay/script.ts";

export interface SkippedCall {
  line: number;
  tool: string;
  reason: string;
}

/** The tool calls of one connection, each with what the client answered during it. */
export function callsIn(scene: Scene): { calls: RecordedCall[]; skipped: SkippedCall[] } {
  const calls: RecordedCall[] = [];
  const skipped: SkippedCall[] = [];
  /** Calls that the server answered with `input_required`. A retry completes each. */
  const asking = new Map<string, { call: RecordedCall; asked: JsonObject }>();
  const standing = namesIn(
    resultsOf(scene.questions.filter(({ request }) => request.value.method === "roots/list")).slice(-1),
  );
  for (const cue of scene.cues) {
    const { method, params } = callIn(cue.message);
    const tool = asString(params.name);
    if (method !== "tools/call" || tool === undefined || !cue.message) continue;
    const args = sourceAt(cue.message.source, "params", "arguments") ?? "{}";
    const reason = whyNoStep(cue, args);
    if (reason || !cue.response) {
      skipped.push({ line: cue.line, tool, reason: reason ?? "it got no answer" });
      continue;
    }
    const response = cue.response.body;
    const key = `${tool} ${args}`;
    const retried = (params.inputResponses ?? params.requestState) === undefined ? undefined : asking.get(key);
    const asked = cue.beats.flatMap((beat) => (beat.kind === "answer" ? beat.question : []));
    const call: RecordedCall = retried?.call ?? { tool, args, response, t: cue.t, answers: answersIn(asked) };
    const named = namesIn([...resultsOf(asked), ...Object.values(asObject(params.inputResponses))]);
    call.unsaid = named.length > 0 ? [...named, ...standing] : standing;
    if (retried) Object.assign(call, { response, answers: inputGiven(cue.message, retried.asked, call.answers) });
    else calls.push(call);
    const { inputRequests, requestState } = resultOf(response);
    if (retried || (inputRequests ?? requestState) !== undefined)
      asking.set(key, { call, asked: asObject(inputRequests) });
  }
  const [first] = calls;
  // A server may offer some tools only to a client that has roots.
  if (first && answersIn(scene.questions).roots) first.answers = { roots: rootsIn(scene), ...first.answers };
  return { calls, skipped };
}

/** The roots that the client named. A server may ask for them at any time, also before the first call. */
export function rootsIn({ questions }: Scene): string[] {
  return answersIn(questions).roots ?? [];
}

function whyNoStep(cue: Cue, args: string): string | undefined {
  if (cue.deliberate) return "it was wrong on purpose";
  if (cue.cancel) return "it was cancelled";
  if (!args.startsWith("{")) return "its arguments are no object";
  return callIn(cue.message).params.task === undefined ? undefined : "it ran as a task";
}

function resultsOf(questions: Question[]): JsonObject[] {
  return questions.flatMap(({ answer }) => (answer ? [resultOf(answer)] : []));
}

/** Of models and roots. */
function namesIn(answers: unknown[]): string[] {
  return [...pluck(answers, "model"), ...answers.flatMap((answer) => pluck(asObject(answer).roots, "name"))].filter(
    Boolean,
  );
}

function answersIn(questions: Question[]): ClientAnswers {
  return questions.reduce<ClientAnswers>(
    (answers, { request, answer }) =>
      withAnswer(answers, request.value.method, answer && sourceAt(answer.source, "result")),
    {},
  );
}

/** What a retry in the stateless era says to the requests in `asked`. */
function inputGiven(retry: Message, asked: JsonObject, earlier: ClientAnswers = {}): ClientAnswers {
  return Object.entries(asked).reduce(
    (answers, [key, request]) =>
      withAnswer(answers, asObject(request).method, sourceAt(retry.source, "params", "inputResponses", key)),
    earlier,
  );
}

function withAnswer(answers: ClientAnswers, method: unknown, source = "null"): ClientAnswers {
  const { roots, action, content } = asObject(JSON.parse(source));
  if (method === "roots/list" && roots) return { ...answers, roots: pluck(roots, "uri") };
  if (method === ELICITATION_METHOD && action === "accept") {
    return { ...answers, elicit: new RawJson(sourceAt(source, "content") ?? "{}") };
  }
  const [sample] = method === "sampling/createMessage" ? pluck([content].flat(), "text") : [];
  return sample === undefined ? answers : { ...answers, sample };
}
