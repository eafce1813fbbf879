import type { Entry } from "../recording/entry.ts";
import type { Message } from "../wire/message.ts";

/** `client` is whoever started the peer: wiredbg, in a probe. */
export type Side = "peer" | "client";

export function authorOf({ direction }: Pick<Entry, "direction">): Side {
  return direction === "sent" ? "client" : "peer";
}

export interface Exchange {
  method: string;
  /** As JSON text. */
  id: string;
  request: Message;
  /** The entry that holds the request. */
  entry: Entry;
  owedBy: Side;
}

/** A fold over a recording. It gets only the calls that it declares, so each entry stays cheap. */
export interface Observer {
  meta?(entry: Entry): void;
  stderr?(entry: Entry): void;
  /** A sent or received line that is anything but one JSON object of modest size, ended by LF. */
  oddLine?(entry: Entry): void;
  /** Every JSON object in a frame or batch, JSON-RPC or not. */
  message?(message: Message, entry: Entry): void;
  /** `twin` is a request that was still open under the same id. */
  request?(exchange: Exchange, twin: Exchange | undefined): void;
  response?(exchange: Exchange, response: Message, entry: Entry): void;
  /** A response to no open request. */
  stray?(response: Message, entry: Entry): void;
  notification?(notification: Message, entry: Entry): void;
}
