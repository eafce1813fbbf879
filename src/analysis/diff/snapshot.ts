import { textOf } from "../../acp/updates.ts";
import { decodeString, eachString, rewrite } from "../../json/spans.ts";
import { asString, type JsonObject } from "../../json/value.ts";
import { listFor } from "../../mcp/lists.ts";
import type { Entry } from "../../recording/entry.ts";
import { errorOf, type Message, paramsOf } from "../../wire/message.ts";
import type { Analysis } from "../analysis.ts";
import type { Ending } from "../ending.ts";
import { isHandshake } from "../handshake.ts";
import type { Exchange, Observer } from "../observer.ts";
import { ReplyText } from "../reply-text.ts";
import type { Session, Turn } from "../turn-state.ts";
import { Advertised } from "./advertised.ts";
import { CallLog } from "./call-log.ts";

export const MAX_REPLY_LENGTH = 2 ** 20;
/** Their results are in the profile, or describe this run only. What is left to compare is whether they succeed. */
const OUTCOME_ONLY = /^session\/(?:new|load|resume|fork|list|set_config_option)$|^tasks\/list$/;
/** Whether these are answered is a matter of timing. */
const UNCOMPARED = ["ping", "subscriptions/listen"];

interface Reply {
  text: ReplyText;
  length: number;
}

/** All that `diff` compares of one run. It attaches itself to the analysis, live or over a file. */
export class Snapshot implements Observer {
  readonly advertised: Advertised;
  readonly calls = new CallLog();
  /** Whether a reply was longer than what is compared. */
  hasCutReply = false;
  private readonly replies = new WeakMap<Turn, Reply>();

  /** `mask` is for reply text: a secret may be whole only once its chunks are joined. */
  constructor(
    private readonly analysis: Analysis,
    private readonly mask: (text: string) => string = String,
  ) {
    this.advertised = analysis.attach(new Advertised(analysis));
    analysis.attach(this);
  }

  response(exchange: Exchange, response: Message, entry: Entry): void {
    const { method } = exchange;
    if (exchange.withdrawn) return;
    if (errorOf(response)) this.log(exchange, entry, response.source);
    else if (listFor(method) || OUTCOME_ONLY.test(method)) this.log(exchange, entry, '{"result":{}}');
    else if (method !== "session/prompt") this.log(exchange, entry, response.source);
  }

  /** A client cancels a call that hangs, and that hang must not pass for a call that was never made. */
  withdrawal(_id: string, exchange: Exchange | undefined): void {
    if (exchange && !exchange.withdrawn) this.log(exchange, exchange.entry, "{}");
  }

  chunk({ messageId, content }: JsonObject, session: Session): void {
    const text = textOf(content);
    this.replyWithRoom(session, text)?.append(messageId, text);
  }

  update({ sessionUpdate, messageId, content }: JsonObject, session: Session): void {
    if (sessionUpdate !== "agent_message" || content === undefined) return;
    const text = textOf(content);
    this.replyWithRoom(session, text)?.replace(messageId, text);
  }

  turnEnd(turn: Turn, entry: Entry): void {
    if (turn.answer && errorOf(turn.answer)) return;
    const reply = this.replies.get(turn);
    const text = this.mask(reply?.text.text ?? "").slice(0, MAX_REPLY_LENGTH);
    this.hasCutReply ||= (reply?.length ?? 0) > MAX_REPLY_LENGTH;
    this.replies.delete(turn);
    this.log(turn.prompt, entry, JSON.stringify({ result: { stopReason: turn.stopReason ?? null, text } }));
  }

  ending({ link, open }: Ending): void {
    // In version 2 a prompt is answered long before its turn ends.
    const prompts = [...link.sessions.values()].flatMap(({ turns }) => [...turns].map(({ prompt }) => prompt));
    for (const exchange of new Set([...open, ...prompts])) this.log(exchange, exchange.entry, "{}");
  }

  /** The reply that `text` belongs to. It takes a little more than is compared, so that no secret is cut in two. */
  private replyWithRoom({ latest: turn }: Session, text: string): ReplyText | undefined {
    if (!turn || turn.ended) return undefined;
    const reply = this.replies.get(turn) ?? { text: new ReplyText(true), length: 0 };
    if (reply.length === 0) this.replies.set(turn, reply);
    if (reply.length > MAX_REPLY_LENGTH + 10_000) return undefined;
    reply.length += text.length;
    return reply.text;
  }

  private log(exchange: Exchange, { line }: Entry, answer: string): void {
    const { owedBy, entry, method, request } = exchange;
    if (owedBy !== "peer" || entry.deliberate || UNCOMPARED.includes(method) || isHandshake(exchange)) return;
    const { sessionId, cwd } = this.analysis.surface;
    const session = asString(paramsOf(request).sessionId) ?? sessionId;
    const steady = replaceLong(replaceLong(answer, session, "<session>"), cwd, "<workdir>");
    this.calls.add({ method, request, line, answer: steady });
  }
}

/** A short value could stand in the text by chance. */
function replaceLong(source: string, value: string | undefined, placeholder: string): string {
  if (value === undefined || value.length < 8 || !source.includes(JSON.stringify(value).slice(1, -1))) return source;
  return rewrite(source, eachString, (span) =>
    JSON.stringify(decodeString(source, span).replaceAll(value, placeholder)),
  );
}
