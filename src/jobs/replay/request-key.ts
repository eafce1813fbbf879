import { SESSION_OPENERS } from "../../acp/calls.ts";
import { dialectOffered } from "../../analysis/handshake.ts";
import { canonical } from "../../json/canonical.ts";
import { parseExact } from "../../json/exact.ts";
import { asObject, isObject, without } from "../../json/value.ts";
import type { Message } from "../../wire/message.ts";
import { callIn } from "./script.ts";

/** Sees a string with its place, and says whether to leave it out. */
export type Blank = (text: string, place: string) => boolean;

/** A member of a message, with its big integers exact. */
export function exactMember({ source, value }: Message, key: string): unknown {
  return /\d{16}/.test(source) ? asObject(parseExact(source))[key] : value[key];
}

/** A request's params, without what varies between clients. */
export function stableParams(message: Message): unknown {
  const call = callIn(message);
  const { method } = call;
  const offer = dialectOffered(call);
  if (offer) return { protocolVersion: offer.version };
  const params = exactMember(message, "params") ?? {};
  if (!isObject(params)) return params;
  const opensSession = SESSION_OPENERS.has(method) || method === "session/fork";
  const stable = without(params, ["_meta", "cwd", ...(opensSession ? ["mcpServers", "additionalDirectories"] : [])]);
  return method === "tools/call" || method === "prompts/get"
    ? { ...stable, arguments: stable.arguments ?? {} }
    : stable;
}

export function requestKey(message: Message, blank?: Blank): string {
  const spell = (text: string, place: string): string => (blank?.(text, place) ? "*" : JSON.stringify(text));
  return `${callIn(message).method} ${canonical(stableParams(message), spell)}`;
}
