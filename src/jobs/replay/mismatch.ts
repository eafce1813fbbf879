import { PERMISSION_METHOD } from "../../acp/permission.ts";
import { dialectOffered } from "../../analysis/handshake.ts";
import { clip, counted } from "../../base/wording.ts";
import { canonical } from "../../json/canonical.ts";
import { isObject, without } from "../../json/value.ts";
import { ELICITATION_METHOD } from "../../mcp/client-answers.ts";
import { fitsRecorded } from "../../recording/redaction/masks.ts";
import { ERROR_CODES, errorOf, type Message, paramsOf, type RpcError } from "../../wire/message.ts";
import { exactMember, requestKey } from "./request-key.ts";
import { type Cue, callIn, dialectOf, type Question } from "./script.ts";

const SHOWN_CHARACTERS = 300;
// Keeps a client that misses again and again from making the replay quadratic.
const MAX_CANDIDATES = 2000;

interface Candidate {
  line: number;
  key: string;
  /** Of its tool or prompt. */
  name: unknown;
}

/** Words the error for a request that the recording cannot answer. */
export class Mismatches {
  /** By method. Under `undefined`, the first of each. */
  private recorded?: Map<string | undefined, Candidate[]>;

  constructor(
    private readonly cues: Cue[],
    private readonly mask: (text: string) => string,
  ) {}

  explain(request: Message, spent: Cue[]): RpcError {
    const wanted = this.mask(requestKey(request));
    const last = spent.at(-1);
    if (last) {
      const message = `${excerpt(wanted, 0)} was recorded ${counted(spent.length, "time")}, last at line ${last.line}, and this is one more.`;
      return { code: ERROR_CODES.invalidParams, message, data: { nearest_line: last.line } };
    }
    this.recorded ??= this.byMethod();
    const { method, params } = callIn(request);
    const sameMethod = this.recorded.get(method);
    const code = sameMethod ? ERROR_CODES.invalidParams : ERROR_CODES.methodNotFound;
    const candidates = sameMethod ?? this.recorded.get(undefined) ?? [];
    const named = candidates.filter(({ name }) => name === params.name);
    const nearest = nearestTo(wanted, named.length > 0 ? named : candidates);
    if (!nearest) return { code, message: `${excerpt(wanted, 0)} was not recorded, nor was any other request.` };
    const { line, key } = nearest;
    const alike = commonStart(key, wanted);
    const message = `${excerpt(wanted, alike)} was not recorded. The nearest is at line ${line}: ${excerpt(this.mask(key), alike)}`;
    const supported = this.versionsFor(request);
    if (supported.length === 0) return { code, message, data: { nearest_line: line } };
    return { code: ERROR_CODES.unsupportedVersion, message, data: { nearest_line: line, supported } };
  }

  /** Says so if the client answers otherwise than the recorded one did. */
  ofAnswer({ request, answer }: Question, live: Message): string | undefined {
    const { method } = request.value;
    if (!answer) return undefined;
    const [then, now] = [answer, live].map(gistOf);
    if (fitsRecorded(then, now)) return undefined;
    const [before, after] = [then, now].map((gist) => clip(this.mask(canonical(gist)), SHOWN_CHARACTERS));
    return `${method} was answered with ${after}, but the recording goes on from ${before}.`;
  }

  /** For an `initialize`, the recorded versions of its protocol, so that the client can offer one of them. */
  private versionsFor(message: Message): (string | number)[] {
    const call = callIn(message);
    const protocol = call.method === "initialize" ? dialectOffered(call)?.protocol : undefined;
    const agreed = protocol ? this.cues.flatMap((cue) => dialectOf(cue) ?? []) : [];
    return [...new Set(agreed.filter((dialect) => dialect.protocol === protocol).map(({ version }) => version))];
  }

  private byMethod(): Map<string | undefined, Candidate[]> {
    const byMethod = new Map<string | undefined, Candidate[]>();
    for (const { id, method, message, line } of this.cues) {
      if (id === undefined || !message) continue;
      for (const heading of byMethod.has(method) ? [method] : [method, undefined]) {
        const list = byMethod.getOrInsert(heading, []);
        if (list.length < MAX_CANDIDATES) list.push({ line, key: requestKey(message), name: paramsOf(message).name });
      }
    }
    return byMethod;
  }
}

/** Whether all that follows depends on the answer. */
export function decides({ request: { value } }: Question): boolean {
  return value.method === PERMISSION_METHOD || value.method === ELICITATION_METHOD;
}

function gistOf(answer: Message): unknown {
  const result = exactMember(answer, "result");
  return errorOf(answer) ? "an error" : isObject(result) ? without(result, ["_meta", "terminalId"]) : (result ?? {});
}

/** The one with the fewest characters between the start and the end that it shares with `wanted`. */
function nearestTo(wanted: string, candidates: Candidate[]): Candidate | undefined {
  const distances = candidates.map(({ key }) => {
    const start = commonStart(key, wanted);
    let [a, b] = [key.length, wanted.length];
    while (a > start && b > start && key.charCodeAt(a - 1) === wanted.charCodeAt(b - 1)) [a, b] = [a - 1, b - 1];
    return Math.max(a, b) - start;
  });
  return candidates[distances.indexOf(Math.min(...distances))];
}

function commonStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a.charCodeAt(length) === b.charCodeAt(length)) length++;
  return length;
}

/** Enough of a key to show its method, and what stands at `offset`. */
function excerpt(key: string, offset: number): string {
  if (offset < SHOWN_CHARACTERS - 50) return clip(key, SHOWN_CHARACTERS);
  return clip(key, 60) + clip(key.slice(offset - 50), SHOWN_CHARACTERS - 60).toWellFormed();
}
