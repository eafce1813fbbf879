// A recording as a script: each message of the client's is a cue, and owns the beats with which the peer followed it.
import { type Dialect, dialectAgreed, dialectOffered, HANDSHAKE_METHODS } from "../../analysis/handshake.ts";
import { asString } from "../../json/value.ts";
import { type Call, type Message, paramsOf } from "../../wire/message.ts";
import type { ExitStatus } from "../record/record.ts";
import type { StoredLine } from "./line-store.ts";

/** A place in the recording. */
export interface Moment {
  line: number;
  t: number;
}

export interface Cue extends Moment {
  conn: number;
  /** Empty where there is no message. */
  method: string;
  /** Absent for the start of a connection, and for a line that is no message. */
  message?: StoredLine;
  /** The message with the masks that reading gave it, if `message` lacks them. */
  shown?: StoredLine;
  garbage?: StoredLine;
  deliberate?: boolean;
  /** Of a request, as JSON text. */
  id?: string;
  response?: Output;
  /** When the client cancelled it. */
  cancel?: Moment & { method?: string };
  /** Where its work ended: at the response, or for a turn of ACP 2, when the agent went idle. */
  endLine?: number;
  /** An output other than its response is `about` it. */
  referredTo?: boolean;
  beats: Beat[];
}

/** A request of the peer's. */
export interface Question {
  request: Message;
  answer?: Message;
}

export interface Output extends Moment {
  kind: "output";
  to: "stdout" | "stderr";
  /** What stood before the message on its line. */
  prefix: string;
  /** The rest of the line, with its ending. Or several lines that need nothing done to them. */
  body: StoredLine;
  masked: boolean;
  /** The request that it is `as` to. */
  about?: Cue;
  as?: "response" | "duplicate" | "progress" | "subscription";
  question?: Question;
  /** It names a terminal, whose id the client chose. */
  namesTerminal?: boolean;
}

export type Beat =
  | Output
  | (Moment & { kind: "answer"; question: Question })
  | (Moment & { kind: "cancel" | "refusal" })
  | (Moment & { kind: "exit"; status: ExitStatus });

export interface Scene {
  conn: number;
  /** Owns what the peer wrote before the client spoke. */
  opening: Cue;
  cues: Cue[];
  questions: Question[];
  /** How the peer ended once its stdin was closed. */
  atEof?: ExitStatus;
}

export interface Script {
  /** The main one first. */
  scenes: Scene[];
  /** The connection that did the work, as against failed guesses at the protocol. */
  main: Scene;
}

export function callIn(message: Message | undefined): Call {
  return message
    ? { method: asString(message.value.method) ?? "", params: paramsOf(message) }
    : { method: "", params: {} };
}

export function sourceOf({ message, garbage }: Cue): string {
  return (message ?? garbage)?.source ?? "";
}

export function opensConnection({ method, message }: Cue): boolean {
  return HANDSHAKE_METHODS.includes(method) && dialectOffered(callIn(message)) !== undefined;
}

export function dialectOf(cue: Cue): Dialect | undefined {
  return cue.response && opensConnection(cue) ? dialectAgreed(callIn(cue.message), cue.response.body) : undefined;
}

/** A subscription stays open throughout, so it is no sign of work under way. */
export function subscribes({ method }: Cue): boolean {
  return method === "subscriptions/listen";
}
