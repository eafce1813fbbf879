import type { Entry } from "../recording/entry.ts";
import type { Observer } from "./observer.ts";

/** How far an agent got with the sentinel. */
export class SentinelSightings implements Observer {
  connected = false;
  listed = false;
  called = false;

  meta({ event }: Entry): void {
    if (!event?.startsWith("mcp_sentinel_") || event === "mcp_sentinel_started") return;
    // In the stateless era there need be no handshake: any request is the connection.
    this.connected = true;
    this.listed ||= event === "mcp_sentinel_tools/list";
    this.called ||= event === "mcp_sentinel_tools/call";
  }
}
