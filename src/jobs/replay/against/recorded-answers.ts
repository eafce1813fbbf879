import { PERMISSION_METHOD } from "../../../acp/permission.ts";
import { steadyText } from "../../../analysis/diff/volatile.ts";
import type { Protocol } from "../../../analysis/handshake.ts";
import { canonical } from "../../../json/canonical.ts";
import { sourceAt } from "../../../json/spans.ts";
import { RawJson } from "../../../json/stringify.ts";
import { asObject, asString, without } from "../../../json/value.ts";
import { answerServer } from "../../../mcp/client-answers.ts";
import { peerRequestHandler } from "../../../session/peer-requests.ts";
import type { Run } from "../../../session/run.ts";
import type { Answer, RequestHandler } from "../../../wire/answer.ts";
import { errorOf, type Message } from "../../../wire/message.ts";
import { moved } from "../renames.ts";
import { stableParams } from "../request-key.ts";
import type { Question } from "../script.ts";
import type { Secrets } from "./secrets.ts";

const GRANTS_NOTHING = /^(?:fs|terminal|roots|sampling)\//;

/**
 * Answers the live peer's requests. Permissions follow `--permission`, and files `--fs` if it is given. Any
 * other gets the recorded client's answer to the same question, and is declined if that was never asked. An
 * agent may ask for consent in other ways too, so its own questions count as permissions.
 */
export function recordedAnswers(
  run: Run,
  protocol: Protocol | undefined,
  questions: Question[],
  secrets: Secrets,
  folders: Map<string, string>,
): RequestHandler {
  const byFlags = peerRequestHandler(run);
  const recorded = new Map<string, Message[]>();
  for (const { request, answer } of questions.toReversed()) {
    const method = String(request.value.method);
    const asksConsent = protocol !== "mcp" && !GRANTS_NOTHING.test(method);
    if (!answer || method === PERMISSION_METHOD || (asksConsent && run.plan.options.permission !== "allow")) continue;
    const key = keyOf(request, folders);
    recorded.getOrInsert(key, []).push(answer);
  }
  return async (request) => {
    const { method } = request.value;
    if (run.plan.options.fs && String(method).startsWith("fs/")) return byFlags(request);
    const answers = recorded.get(keyOf(request, new Map()));
    // The roots are a standing fact. Any other answer was given once.
    const answer = method === "roots/list" && answers?.length === 1 ? answers[0] : answers?.pop();
    const declined = answerServer(method);
    return (answer && repeat(answer, secrets)) ?? (await byFlags(request)) ?? (declined && { result: declined });
  };
}

function keyOf(request: Message, folders: Map<string, string>): string {
  const params = without(asObject(stableParams(request)), ["sessionId", "toolCallId", "elicitationId"]);
  const path = asString(params.path);
  const here = path === undefined ? params : { ...params, path: moved(path, folders) ?? path };
  return `${request.value.method} ${steadyText(canonical(here))}`;
}

function repeat(answer: Message, secrets: Secrets): Answer | undefined {
  const error = errorOf(answer);
  if (error) return { error };
  const result = secrets.fill(sourceAt(answer.source, "result") ?? "null");
  return result === undefined ? undefined : { result: new RawJson(result) };
}
