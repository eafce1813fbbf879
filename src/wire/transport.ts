import type { Json, JsonObject } from "../json/value.ts";

/** Why a transport is being closed, which decides how long the peer gets. */
export type Haste = "patient" | "hurried";

/** Carries frames to and from one peer, and records each before it is sent or handed on. */
export interface Transport {
  /** Settles once the peer is gone and all that it wrote is recorded, with the facts of its end. */
  readonly ended: Promise<JsonObject>;
  /** Gets each received frame as it crossed the wire, unmasked. */
  onFrame: (frame: Json) => void;
  /** Gets the id, as JSON text, of a request that can no longer be answered though the connection lives on. */
  onUnanswered?: (id: string) => void;
  /** `line` need not be JSON. */
  send(line: string, deliberate?: boolean): void;
  /** Several lines in one write, where the transport is a stream. */
  sendTogether?(lines: string[]): void;
  /** What was sent and still waits in memory, because the peer does not read. */
  readonly unreadBytes?: number;
  /** Stops reading, which makes the peer wait, until `ready` settles. */
  pauseUntil(ready: Promise<unknown>): void;
  close(haste: Haste): Promise<JsonObject>;
}
