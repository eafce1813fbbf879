import { updateIn } from "../acp/updates.ts";
import { asString } from "../json/value.ts";
import type { Entry } from "../recording/entry.ts";
import { errorOf, type Message, resultOf } from "../wire/message.ts";
import type { Exchange, Observer } from "./observer.ts";
import type { Surface } from "./surface.ts";

export interface Turn {
  prompt: Exchange;
  ended: boolean;
  stopReason?: string;
  /** In version 2, the update that ended it. */
  ending?: Entry;
}

/** Where the latest ACP turn stands. Version 1 ends it with the response; version 2 by going idle after work. */
export class TurnState implements Observer {
  current?: Turn;
  private working = false;

  constructor(private readonly surface: Surface) {}

  get running(): Turn | undefined {
    return this.current?.ended ? undefined : this.current;
  }

  request(exchange: Exchange): void {
    if (exchange.method !== "session/prompt" || exchange.owedBy !== "peer") return;
    this.current = { prompt: exchange, ended: false };
    this.working = false;
  }

  response(exchange: Exchange, response: Message): void {
    const turn = this.running;
    if (turn?.prompt !== exchange) return;
    turn.stopReason = asString(resultOf(response).stopReason);
    turn.ended = !this.endsByState() || turn.stopReason !== undefined || errorOf(response) !== undefined;
  }

  notification(notification: Message, entry: Entry): void {
    const turn = this.running;
    const update = turn && this.endsByState() ? updateIn(notification, this.surface.sessionId) : undefined;
    if (!turn || update?.sessionUpdate !== "state_update") return;
    if (update.state === "running" || update.state === "requires_action") this.working = true;
    // An idle with no work before it repeats the state that a resumed session was left in.
    else if (update.state === "idle" && this.working) {
      Object.assign(turn, { ended: true, stopReason: asString(update.stopReason), ending: entry });
    }
  }

  private endsByState(): boolean {
    return Number(this.surface.handshake?.dialect.version) >= 2;
  }
}
