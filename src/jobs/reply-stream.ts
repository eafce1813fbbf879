import type { Attachment } from "../acp/updates.ts";
import { Conversation, type ToolCall } from "../analysis/conversation.ts";
import { formatCount } from "../base/wording.ts";
import { StreamMasker } from "../recording/redaction/stream-masker.ts";
import type { AcpSession } from "../session/acp-session.ts";
import type { RunSink } from "../session/options.ts";
import type { Run } from "../session/run.ts";
import type { TalkResult } from "./talk-result.ts";

// The result holds the text twice, and one string cannot be much more than twice this.
const MAX_KEPT_LENGTH = 210e6;
const MAX_ASIDES = 250_000;

export interface ReplySink extends RunSink {
  /** The session is open and set up. */
  ready?(summary: TalkResult & Partial<ReplyFields>): void;
  turn?(index: number): void;
  /**
   * With this the reply is only streamed, and the result's `text` stays empty.
   * A promise that it returns holds the agent back until it settles.
   */
  text?(text: string): Promise<unknown> | undefined;
  attachment?(attachment: Attachment): void;
  toolCall?(call: ToolCall, change: "status" | "permission"): void;
}

export interface ReplyFields {
  text: string;
  stop_reason: string | null;
  turns: { text: string; stop_reason: string | null }[];
  attachments: Attachment[];
  tool_calls: ToolCall[];
  replayed_updates: number;
}

/** Carries a conversation to the sink as it happens: masked, in order, and one write for each read. */
export class ReplyStream {
  readonly conversation: Conversation;
  private readonly masker?: StreamMasker;
  private gathered = "";
  /** It is one chunk, in which the recorder found no secret. */
  private clean = false;
  private scheduled = false;
  private keptLength = 0;

  constructor(
    private readonly run: Run,
    private readonly sink: ReplySink,
  ) {
    const { analysis, recorder } = run;
    this.masker = recorder.redactor && new StreamMasker(recorder.redactor);
    this.conversation = analysis.attach(
      new Conversation(analysis, !sink.text, {
        text: (text, { redacted }) => {
          if (!sink.text) return this.countKept(text);
          if (!this.scheduled) queueMicrotask(() => this.send());
          this.scheduled = true;
          this.clean = this.gathered === "" && !redacted;
          this.gathered += text;
        },
        attachment: (attachment) => {
          this.pauseForAside();
          sink.attachment?.(attachment);
        },
        toolCall: (call, change) => {
          this.pauseForAside();
          sink.toolCall?.(call, change);
        },
      }),
    );
  }

  /** Runs the next turn, as `AcpSession.prompt` does, and shows all of its reply. */
  async runTurn(session: AcpSession, text: string, enough?: Promise<unknown>): Promise<void> {
    this.sink.turn?.(this.conversation.turns.length);
    await session.prompt(text, enough);
    this.flush();
  }

  /** Also lets go of an ending that was held back as the possible start of a secret. */
  flush(): void {
    this.send("end");
  }

  fields(): ReplyFields {
    const { turns, attachments, toolCalls, replayedUpdates } = this.conversation;
    const replies = turns.map(({ turn, reply }) => ({
      text: this.keptLength > MAX_KEPT_LENGTH ? "" : this.run.mask(reply.text),
      stop_reason: turn.stopReason ?? null,
    }));
    return {
      text: replies.map(({ text }) => text).join("\n"),
      stop_reason: replies.at(-1)?.stop_reason ?? null,
      turns: replies,
      attachments,
      tool_calls: toolCalls,
      replayed_updates: replayedUpdates,
    };
  }

  private countKept(text: string): void {
    this.keptLength += text.length;
    if (this.keptLength <= MAX_KEPT_LENGTH) return;
    this.run.giveUp(`The reply is longer than the ${MAX_KEPT_LENGTH / 1e6} million characters that --json can hold.`, {
      hint: "The recording has the text. Without --json it is streamed, at any length.",
    });
  }

  /** For a tool call or an attachment, all of which are kept for the result. */
  private pauseForAside(): void {
    this.send("pause");
    const { toolCalls, attachments } = this.conversation;
    if (toolCalls.length + attachments.length <= MAX_ASIDES) return;
    this.run.giveUp(`The reply has more than the limit of ${formatCount(MAX_ASIDES)} tool calls and attachments.`, {
      side: "peer",
      hint: "The agent may be in a loop. `wiredbg show` lists them.",
    });
  }

  /** A `pause` lets go of the last word, and the `end` of all that was held back. */
  private send(boundary?: "pause" | "end"): void {
    const { masker } = this;
    // A chunk may end between the two halves of a character.
    const whole = this.gathered.length - Number(boundary !== "end" && /[\ud800-\udbff]/.test(this.gathered.slice(-1)));
    const ready = this.gathered.slice(0, whole);
    this.gathered = this.gathered.slice(whole);
    this.scheduled = false;
    const parts = masker ? [...masker.push(ready, this.clean), boundary ? masker.flush(boundary) : ""] : [ready];
    for (const text of parts.filter(Boolean)) {
      const drained = this.sink.text?.(text);
      if (drained) for (const connection of this.run.connections) connection.pauseUntil(drained);
    }
  }
}
