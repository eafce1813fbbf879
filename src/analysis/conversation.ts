import { PERMISSION_METHOD, readPermissionRequest } from "../acp/permission.ts";
import { type Attachment, attachmentsIn, HISTORY_KINDS, textOf, updateIn } from "../acp/updates.ts";
import { asObject, asString, type Json, type JsonObject, objectsIn } from "../json/value.ts";
import type { Entry } from "../recording/entry.ts";
import { errorOf, type Message, messagesIn, paramsOf, resultOf } from "../wire/message.ts";
import type { Exchange, Observer } from "./observer.ts";
import { ReplyText } from "./reply-text.ts";
import type { Context } from "./rule.ts";
import type { Turn } from "./turn-state.ts";

export interface ToolCall {
  id: string;
  title: string | null;
  kind: string | null;
  status: string;
  /** The kind of the option chosen, `cancelled` or `refused`; null if it asked for none. */
  permission: string | null;
}

interface ConversationListener {
  /** Not yet masked: a secret may span chunks, so it is masked once joined. */
  text(text: string, entry: Entry): void;
  attachment(attachment: Attachment): void;
  /** A call appeared, or its status or permission changed. */
  toolCall(call: ToolCall, change: "status" | "permission"): void;
}

/** An ACP session's replies and tool calls. What comes before the first prompt is history, and only counted. */
export class Conversation implements Observer {
  readonly turns: { turn: Turn; reply: ReplyText }[] = [];
  readonly toolCalls: ToolCall[] = [];
  readonly attachments: Attachment[] = [];
  replayedUpdates = 0;
  /** Some agents use an id again in a later turn. */
  private callsOfTurn = new Map<string, ToolCall>();
  private reply?: ReplyText;

  constructor(
    private readonly context: Context,
    private readonly keepText: boolean,
    private readonly listener: ConversationListener,
  ) {}

  request(exchange: Exchange): void {
    const turn = this.context.turns.current;
    if (turn?.prompt === exchange) {
      this.reply = new ReplyText(this.keepText);
      this.turns.push({ turn, reply: this.reply });
      this.callsOfTurn = new Map([...this.callsOfTurn].filter(([, { status }]) => !/completed|failed/.test(status)));
    } else if (exchange.method === PERMISSION_METHOD) {
      const { toolCall, title } = readPermissionRequest(paramsOf(exchange.request));
      if (!this.callsOfTurn.has(asString(toolCall.toolCallId) ?? "")) this.updateToolCall({ title, ...toolCall });
    }
  }

  response(exchange: Exchange, response: Message): void {
    if (exchange.method !== PERMISSION_METHOD) return;
    const { toolCall, options } = readPermissionRequest(paramsOf(exchange.request));
    const call = this.callsOfTurn.get(asString(toolCall.toolCallId) ?? "");
    if (!call) return;
    const { optionId } = asObject(resultOf(response).outcome);
    call.permission = errorOf(response) ? "refused" : (options.find(({ id }) => id === optionId)?.kind ?? "cancelled");
    this.listener.toolCall(call, "permission");
  }

  notification(notification: Message, entry: Entry): void {
    const { sessionId, handshake } = this.context.surface;
    const update = updateIn(notification, sessionId);
    if (!update || entry.conn !== handshake?.conn) return;
    const kind = update.sessionUpdate;
    if (!this.reply) {
      if (HISTORY_KINDS.has(kind)) this.replayedUpdates++;
    } else if (kind === "agent_message_chunk") {
      const text = textOf(contentOnWire(update, notification, entry));
      this.reply.append(update.messageId, text);
      this.listener.text(text, entry);
      if (text === "") this.addAttachments(update.content);
    } else if (kind === "agent_message" && update.content !== undefined) {
      this.listener.text(
        this.reply.replace(update.messageId, textOf(contentOnWire(update, notification, entry))),
        entry,
      );
      this.addAttachments(update.content);
    } else if (kind === "tool_call" || kind === "tool_call_update") this.updateToolCall(update);
  }

  private addAttachments(content: unknown): void {
    for (const attachment of attachmentsIn(content)) {
      this.attachments.push(attachment);
      this.listener.attachment(attachment);
    }
  }

  private updateToolCall(update: JsonObject): void {
    const id = asString(update.toolCallId);
    if (id === undefined) return;
    const known = this.callsOfTurn.get(id);
    const call = known ?? { id, title: null, kind: null, status: "pending", permission: null };
    const before = `${call.title} ${call.status}`;
    call.title = asString(update.title) ?? call.title;
    call.kind = asString(update.kind) ?? call.kind;
    call.status = asString(update.status) ?? call.status;
    if (!known) {
      this.callsOfTurn.set(id, call);
      this.toolCalls.push(call);
    }
    if (!known || before !== `${call.title} ${call.status}`) this.listener.toolCall(call, "status");
  }
}

const wireMessages = new WeakMap<Json, Map<JsonObject, Message | undefined>>();

/** A masked chunk would hide that the next one holds the rest of its secret. */
function contentOnWire(update: JsonObject, notification: Message, { json, unmasked }: Entry): unknown {
  if (!json || !unmasked) return update.content;
  if (!Array.isArray(json.value)) return updateIn(unmasked as Message, undefined)?.content;
  if (!wireMessages.has(json)) {
    const onWire = messagesIn(unmasked);
    wireMessages.set(json, new Map(objectsIn(json.value).map((member, index) => [member, onWire[index]])));
  }
  return updateIn(wireMessages.get(json)?.get(notification.value) ?? notification, undefined)?.content;
}
