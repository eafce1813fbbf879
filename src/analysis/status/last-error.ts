import { textOf } from "../../acp/updates.ts";
import { clip, formatDuration } from "../../base/wording.ts";
import { asString, type JsonObject, objectsIn } from "../../json/value.ts";
import { opensSession } from "../../mcp/http/headers.ts";
import { textOfAnswer } from "../../mcp/tools.ts";
import type { Entry } from "../../recording/entry.ts";
import { errorOf, type Message, paramsOf } from "../../wire/message.ts";
import { describeExit, type Ending } from "../ending.ts";
import { isHandshake } from "../handshake.ts";
import type { HttpExchange } from "../http-exchanges.ts";
import type { Exchange } from "../observer.ts";

export interface LastError {
  line: number;
  /** The request that failed, if one did. */
  method: string | null;
  code: number | null;
  message: string;
}

/** The latest error answer, failed tool call, or event that ended the run badly. */
export class Errors {
  private latest: LastError | null = null;
  /** A refused opening is an error only until another succeeds. */
  private refusal: LastError | null = null;

  last(handshakeDone: boolean): LastError | null {
    return handshakeDone ? this.latest : (this.latest ?? this.refusal);
  }

  answer(exchange: Exchange | undefined, response: Message, entry: Entry): void {
    const error = errorOf(response);
    const message =
      error?.message ?? `${asString(exchange && paramsOf(exchange.request).name)}: ${textOfAnswer(response)}`;
    const found = describe(entry, message, exchange?.method, error?.code);
    if (exchange && isHandshake(exchange)) this.refusal = found;
    else if (!exchange?.entry.deliberate) this.latest = found;
  }

  /** A GET or a DELETE may be refused in the ordinary course of things. */
  httpStatus(exchange: HttpExchange | undefined, entry: Entry): void {
    const { method, status = 0, rpcMethod, deliberate } = exchange ?? {};
    if (method !== "POST" || status < 400) return;
    const found = describe(entry, `HTTP status ${status}`, rpcMethod);
    if (opensSession(rpcMethod)) this.refusal = found;
    else if (!deliberate) this.latest = found;
  }

  toolCall(title: string, update: JsonObject, entry: Entry): void {
    const why = textOf(objectsIn(update.content).map(({ content }) => content));
    this.latest = describe(entry, `The tool call "${title}" failed${why && `: ${why}`}`);
  }

  event(entry: Entry): void {
    const message = badNews(entry);
    const awaited = asString(objectsIn(entry.meta?.pending)[0]?.method);
    if (message !== undefined) this.latest = describe(entry, message, awaited);
  }

  /** `main` is false for the child of a guess that another has beaten. */
  ending({ entry, facts }: Ending, main: boolean): void {
    if (facts.ended_by !== "itself") return;
    const { signal, exit_code } = facts;
    if (typeof signal !== "string" && (typeof exit_code !== "number" || exit_code === 0)) return;
    const found = describe(entry, `The peer ${describeExit({ signal, exit_code })}.`);
    if (main) this.latest = found;
    else this.refusal ??= found;
  }
}

function describe({ line }: Entry, message: string, method?: string, code?: number): LastError {
  return { line, method: method ?? null, code: code ?? null, message: clip(message, 500) };
}

function badNews({ event, meta = {} }: Entry): string | undefined {
  if (event === "failure" || event === "spawn_error" || event === "http_error") return asString(meta.message);
  if (event === "timeout") {
    return `Timed out${typeof meta.limit_ms === "number" ? ` at the ${asString(meta.limit)} limit of ${formatDuration(meta.limit_ms)}` : ""}.`;
  }
  // acpdbg stops reading at a line that is not JSON, and says so only here.
  return event === "close" ? asString(meta.read_err) : undefined;
}
