// The places where one message points to a request. Each gives JSON text, so that `1` differs from `"1"`.
import { childSpans, type Path } from "../../json/spans.ts";
import { META_PREFIX } from "../../mcp/revisions.ts";
import { idAt, idOf, type Message } from "../../wire/message.ts";

export const REFERENCE_PATHS = {
  duplicate: ["id"],
  progress: ["params", "progressToken"],
  subscription: ["params", "_meta", `${META_PREFIX}subscriptionId`],
};

export function progressTokenOf(request: Message): string | undefined {
  return idAt(request, "params", "_meta", "progressToken");
}

export function reportedToken(message: Message): string | undefined {
  return message.value.method === "notifications/progress" ? idAt(message, ...REFERENCE_PATHS.progress) : undefined;
}

export function subscriptionIdOf(message: Message): string | undefined {
  return idAt(message, ...REFERENCE_PATHS.subscription);
}

export function cancelledId(message: Message): string | undefined {
  const cancels = message.value.method === "notifications/cancelled" || message.value.method === "$/cancel_request";
  return cancels ? idAt(message, "params", "requestId") : undefined;
}

/** The name by which `message` cancels requests, if it does. */
export function cancelledName(message: Message): string | undefined {
  return message.value.method === "session/cancel" ? sessionName(message) : cancelledId(message);
}

/** The names by which a request can be cancelled. */
export function namesOf(request: Message): (string | undefined)[] {
  return [idOf(request), sessionName(request)];
}

function sessionName(message: Message): string | undefined {
  const id = idAt(message, "params", "sessionId");
  return id && `session ${id}`;
}

/** `source` with the JSON text `value` at `path`, if something is there. Every other character stays. */
export function replaceAt(source: string, [step, ...rest]: Path, value: string): string {
  if (step === undefined) return source.replace(source.trim(), () => value);
  const child = childSpans(source).findLast(({ key }) => key === step);
  if (!child) return source;
  const { start, end } = child;
  return source.slice(0, start) + replaceAt(source.slice(start, end), rest, value) + source.slice(end);
}
