import { clip } from "../base/wording.ts";
import { sourceAt } from "../json/spans.ts";
import { asString, isObject } from "../json/value.ts";
import type { Entry } from "../recording/entry.ts";
import { type Message, paramsOf } from "../wire/message.ts";
import { inert, inertLine } from "./terminal-text.ts";

const SHOWN_CHARACTERS = 10_000;

/** What an MCP server says beside its answers: stderr, progress and logs. Any other entry gives "". */
export function renderServerTalk({ direction, text = "", json }: Entry): string {
  if (direction === "stderr") return `[stderr] ${inert(clip(text, SHOWN_CHARACTERS))}\n`;
  if (direction !== "received" || !json || !isObject(json.value)) return "";
  const { method } = json.value;
  const { progress, total, message, level, logger, data } = paramsOf(json as Message);
  if (method === "notifications/progress") {
    return words("[progress]", progress, ...(total === undefined ? [] : ["of", total]), message);
  }
  if (method !== "notifications/message") return "";
  return words(`[${asString(level) ?? "log"}]`, logger, asString(data) ?? sourceAt(json.source, "params", "data"));
}

function words(...parts: unknown[]): string {
  const plain = parts.filter((part) => typeof part === "string" || typeof part === "number");
  return `${inertLine(plain.map((part) => clip(String(part), SHOWN_CHARACTERS)).join(" "))}\n`;
}
