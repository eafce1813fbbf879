import { asArray, asString, type JsonObject } from "../json/value.ts";
import type { Entry } from "../recording/entry.ts";
import type { Link } from "./links.ts";
import type { Exchange } from "./observer.ts";
import { shown } from "./shown.ts";

/** The end of a connection. */
export interface Ending {
  /** Its `exit`, or else the recording's `close`, or else the recording's last entry. */
  entry: Entry;
  link: Link;
  /** The fields of an `exit` entry, as far as they are known. */
  facts: JsonObject;
  /** The requests that are left without an answer. */
  open: Exchange[];
  /** What the peer never answered, also where the client gave up and cancelled. */
  peerDebts: Exchange[];
  /** The recording just stops. The connection may have gone on. */
  cut: boolean;
}

/** "exited with code 1", from the fields of an `exit` entry. */
export function describeExit({ exit_code, signal, closed_stdout }: JsonObject): string {
  if (closed_stdout) return "closed its stdout";
  return signal ? `was killed by ${shown(signal)}` : `exited with code ${shown(exit_code)}`;
}

/** acpdbg writes no `exit`, and does not say what ended the child; its `close` lets some of that be worked out. */
export function factsFromClose(close: JsonObject, peerOwes: boolean, stopped: boolean): JsonObject {
  if (close.ended_by !== undefined) return close;
  const { exit_code, signal } = close;
  const reason = asString(close.reason) ?? "";
  const survivors = asArray(close.left_running).map((command) => ({ command: [command] }));
  const facts = { exit_code, signal, survivors, survivors_unended: true, hurried: stopped };
  const failed = typeof exit_code === "number" && exit_code > 0 && !signal;
  if (failed && !stopped && peerOwes) return { ...facts, ended_by: "itself" };
  if (reason.startsWith("killed_after")) return { ...facts, ended_by: "killed" };
  return { ...facts, ended_by: reason === "stdin_eof" ? reason : undefined };
}
