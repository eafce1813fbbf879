import type { Agent, ClientRequest, RequestOptions } from "node:http";

// Common servers drop an idle socket after 5 s. A request that meets such a drop is lost, so wiredbg drops it first.
const IDLE_MS = 4000;
// A login's challenge or cookies may pass Node's default of 16 KiB.
export const MAX_HEADER_BYTES = 256 * 1024;

/** Keeps sockets open between requests. Node's HTTP and TLS code loads only when a request needs it. */
export class Sockets {
  private readonly agents = new Map<string, Agent>();

  request(url: URL, options: RequestOptions): ClientRequest {
    const http = process.getBuiltinModule(url.protocol === "https:" ? "node:https" : "node:http");
    const agent = this.agents.getOrInsertComputed(
      url.protocol,
      () => new http.Agent({ keepAlive: true, timeout: IDLE_MS }),
    );
    return http.request(url, { ...options, agent, maxHeaderSize: MAX_HEADER_BYTES });
  }

  close(): void {
    for (const agent of this.agents.values()) agent.destroy();
  }
}
