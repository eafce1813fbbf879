import { detached } from "../../base/detached.ts";
import type { Entry } from "../../recording/entry.ts";
import { wireLine } from "../../recording/line-bytes.ts";
import { kindOf, type Message, messagesIn } from "../../wire/message.ts";
import type { LineStore } from "./line-store.ts";
import type { Output } from "./script.ts";

/** A line of the peer's, or one message of it, as it is played. */
export function outputOf(store: LineStore, entry: Entry, message?: Message): Output {
  const { line, t, direction, json, redacted = false } = entry;
  const to = direction === "stderr" ? "stderr" : "stdout";
  const prefix = message && entry.prefix ? detached(entry.prefix) : "";
  const isMember = message !== undefined && message !== json;
  const body = store.add(isMember ? `${message.source}\n` : afterPrefix(entry, prefix));
  const output: Output = {
    kind: "output",
    line,
    t,
    to,
    prefix,
    body,
    masked: redacted,
    about: undefined,
    as: undefined,
  };
  if (message?.source.includes('"terminalId"')) output.namesTerminal = true;
  return output;
}

/** A batch with requests or responses is played member by member, since the next client may batch otherwise. */
export function messagesToPlay({ json, direction }: Entry): Message[] {
  const messages = json && direction === "received" ? messagesIn(json) : [];
  const isPlayed = ({ value }: Message): boolean =>
    kindOf(value) !== undefined && (kindOf(value) !== "notification" || messages[0] === json);
  return messages.some(isPlayed) ? messages : [];
}

/** Makes one output of two that follow each other, if each goes out as it is. Most of a long turn is such a run. */
export function join(first: Output, second: Output): boolean {
  const alike = first.to === second.to && first.masked === second.masked;
  return alike && isPlain(first) && isPlain(second) && first.body.absorb(second.body);
}

function isPlain({ prefix, about, question, namesTerminal }: Output): boolean {
  return !(prefix || about || question || namesTerminal);
}

function afterPrefix(entry: Entry, prefix: string): string | Buffer {
  // Bytes count only where the text was read from them, and where the prefix has a known length among them.
  const hasOddBytes = entry.bytes && (entry.text === undefined || prefix.includes("\ufffd"));
  const whole = wireLine(hasOddBytes ? { ...entry, bytes: undefined } : entry);
  return typeof whole === "string" ? whole.slice(prefix.length) : whole.subarray(Buffer.byteLength(prefix));
}
