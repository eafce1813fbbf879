import { updateIn } from "../../acp/updates.ts";
import { Recent } from "../../base/recent.ts";
import { asString } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import { errorOf, type Message, paramsOf, resultOf } from "../../wire/message.ts";

export interface TextTurn {
  /** No more of its text is to be expected. */
  over: boolean;
}

/** Follows where each ACP session's turns begin and end, for a reader that runs no `Analysis`. */
export class TurnEnds {
  private readonly bySession = new Recent<string | undefined, TextTurn>(1000);
  private readonly byPrompt = new Recent<string, TextTurn>(1000);

  /** The turn that a session's text belongs to. Some agents go on after their answer, so it is open again. */
  ofText(sessionId: string | undefined): TextTurn {
    const turn = this.bySession.get(sessionId) ?? this.bySession.set(sessionId, { over: false });
    turn.over = false;
    return turn;
  }

  /** Takes each message that is no chunk. */
  add(message: Message, entry: Entry): void {
    const ended = this.endedBy(message, entry);
    if (ended) ended.over = true;
    if (message.value.method !== "session/prompt") return;
    this.byPrompt.set(keyOf(message, entry), this.bySession.set(sessionOf(message), { over: false }));
  }

  private endedBy(message: Message, entry: Entry): TextTurn | undefined {
    const { method } = message.value;
    if (method === undefined) {
      const mayEnd = entry.direction === "received" && (resultOf(message).stopReason || errorOf(message));
      return mayEnd ? this.byPrompt.get(keyOf(message, entry)) : undefined;
    }
    // ACP 2 ends a turn with an update.
    const ends = method === "session/prompt" || updateIn(message, undefined)?.state === "idle";
    return ends ? this.bySession.get(sessionOf(message)) : undefined;
  }
}

function sessionOf(call: Message): string | undefined {
  return asString(paramsOf(call).sessionId);
}

function keyOf({ value: { id } }: Message, { conn }: Entry): string {
  return `${conn} ${JSON.stringify(id)}`;
}
