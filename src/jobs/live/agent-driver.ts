import { withDefaults } from "../../json/members.ts";
import { RawJson } from "../../json/stringify.ts";
import type { JsonObject } from "../../json/value.ts";
import { AcpSession } from "../../session/acp-session.ts";
import type { Peer } from "../../session/open-peer.ts";
import { Replies, type Reply } from "../../session/replies.ts";
import { awaitWork } from "../../session/request.ts";
import type { Run } from "../../session/run.ts";
import { PeerGone } from "../../wire/connection.ts";
import { awaitEndOfReplay, configure } from "../prompt.ts";
import { ReplyStream } from "../reply-stream.ts";
import type { Work } from "./work.ts";

// More than a result can show. The recording has the rest.
const MAX_KEPT_TEXT = 100_000;

export interface AgentChoices {
  model?: string;
  mode?: string;
  sessionId?: string;
}

/** An ACP session that takes its turns and requests one by one, as they are asked for. */
export class AgentDriver {
  readonly session: AcpSession;
  private readonly stream: ReplyStream;
  private readonly replies: Replies;
  private latest?: Work;
  private text = "";
  private textLength = 0;

  constructor(
    private readonly run: Run,
    readonly peer: Peer,
  ) {
    this.session = new AcpSession(run, peer);
    this.replies = new Replies(run, peer.connection, "$/cancel_request");
    this.stream = new ReplyStream(run, {
      text: (text) => {
        if (this.text.length < MAX_KEPT_TEXT) this.text += text;
        this.textLength += text.length;
        return undefined;
      },
    });
  }

  async open({ sessionId, ...settings }: AgentChoices): Promise<this> {
    await this.session.open([], sessionId);
    await (sessionId === undefined ? this.session.awaitCommands() : awaitEndOfReplay(this.run, this.stream));
    await configure(this.session, settings);
    return this;
  }

  async prompt(text: string, cancelled: Promise<never>, work: Work): Promise<JsonObject> {
    const { turns } = this.run.analysis;
    const { conversation } = this.stream;
    const { toolCalls, attachments } = conversation;
    // A session may last for days, and only the latest turn is ever shown from here.
    for (const earlier of [conversation.turns, toolCalls, attachments]) earlier.length = 0;
    [this.text, this.textLength, this.latest] = ["", 0, work];
    work.soFar = () => ({ text: this.text, text_length: this.textLength, tool_calls: [...toolCalls] });
    const enough = cancelled.catch(() => {});
    await this.stream.runTurn(this.session, text, enough);
    if (turns.running) await this.outlastCancel();
    return {
      ...work.soFar(),
      attachments: [...attachments],
      stop_reason: turns.current?.stopReason ?? null,
      cancelled: work.cancelled || undefined,
      line: turns.current?.prompt.entry.line,
    };
  }

  /** The work whose turn is running. */
  get turn(): Work | undefined {
    return this.latest?.running ? this.latest : undefined;
  }

  /** No other turn can start while the agent is still at one that was cancelled. */
  private async outlastCancel(): Promise<void> {
    const { connection } = this.peer;
    await awaitWork(this.run, connection, this.run.turnOver(connection));
    this.stream.flush();
    if (connection.gone) throw new PeerGone();
  }

  /** Any request. `params` is the text of a JSON object, and gets the session's id where it needs one. */
  request(method: string, params = "{}", cancelled?: Promise<never>): Promise<Reply> {
    const ofSession = method.startsWith("session/") && !/^session\/(?:new|list)$/.test(method);
    const whole = new RawJson(ofSession ? withDefaults(params, { sessionId: this.session.sessionId }) : params);
    return this.replies.ask(method, whole, { cancelled });
  }
}
