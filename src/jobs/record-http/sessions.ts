import { opensSession, SESSION_HEADER } from "../../mcp/http/headers.ts";
import type { Recorder } from "../../recording/recorder.ts";
import { type Exchange, type HttpRequest, requestIds, Traffic } from "../../wire/http/traffic.ts";

// Most clients never end a session. One that is let go and then goes on gets a new `conn`.
const MAX_OPEN = 10_000;

/** Tells apart the clients of one proxy, so that each session is a `conn` of the recording. */
export class Sessions {
  /** With their names, the longest silent first. */
  private readonly open = new Map<Traffic, string[]>();
  /** By session id, or by the path that HTTP+SSE posts to. */
  private readonly named = new Map<string, Traffic>();
  /** For requests without a session. Clients count their own ids, so two equal ones cannot share a `conn`. */
  private unnamed: Traffic[] = [];
  /** One whose opening was refused. The client's next try continues it. */
  private spare?: Traffic;
  private conns = 0;

  constructor(private readonly recorder: Recorder) {}

  isEndpoint(url: URL): boolean {
    return this.named.has(endpointKey(url));
  }

  trafficFor({ method, url, headers, messages = [], aside }: HttpRequest): Traffic {
    const key = this.isEndpoint(url) ? endpointKey(url) : headers[SESSION_HEADER];
    if (key !== undefined) return this.touch(this.named.get(key) ?? this.name(key, this.take()));
    if (aside) {
      this.spare ??= this.take();
      return this.spare;
    }
    if (opensSession(messages[0]?.value.method) || (method === "GET" && this.unnamed.length === 0)) return this.take();
    const ids = requestIds(messages);
    const free = this.unnamed.find(({ awaited }) => !ids.some((id) => awaited.has(id)));
    if (!free) this.unnamed.push(this.take());
    return free ?? (this.unnamed.at(-1) as Traffic);
  }

  /** Notes what the head of a response, or the lack of one, says about its session. */
  answered(traffic: Traffic, { request, accepted, headers }: Exchange): void {
    if (request.aside || request.headers[SESSION_HEADER] || this.isEndpoint(request.url)) return;
    if (this.unnamed.includes(traffic)) return;
    const session = headers[SESSION_HEADER];
    if (!accepted) this.spare = traffic;
    else if (session !== undefined) this.name(session, traffic);
    else if (request.method === "POST") this.unnamed = [traffic];
  }

  nameEndpoint(traffic: Traffic, endpoint: URL): void {
    this.name(endpointKey(endpoint), traffic);
  }

  end(traffic: Traffic, endedBy: "client" | "itself" | "proxy"): void {
    for (const key of this.open.get(traffic) ?? []) if (this.named.get(key) === traffic) this.named.delete(key);
    if (!this.open.delete(traffic)) return;
    this.unnamed = this.unnamed.filter((other) => other !== traffic);
    if (this.spare === traffic) this.spare = undefined;
    traffic.meta("http_close", { ended_by: endedBy });
  }

  endAll(): void {
    for (const traffic of this.open.keys()) this.end(traffic, "proxy");
  }

  private name(key: string, traffic: Traffic): Traffic {
    if (this.open.get(traffic)?.push(key)) this.named.set(key, traffic);
    return traffic;
  }

  private touch(traffic: Traffic): Traffic {
    const names = this.open.get(traffic) ?? [];
    this.open.delete(traffic);
    this.open.set(traffic, names);
    return traffic;
  }

  private take(): Traffic {
    const traffic = this.spare ?? new Traffic(this.recorder, ++this.conns);
    this.spare = undefined;
    this.touch(traffic);
    if (this.open.size > MAX_OPEN) this.end(this.open.keys().next().value as Traffic, "proxy");
    return traffic;
  }
}

/** No header can hold a line break, so this is never a session id. */
function endpointKey({ pathname, search }: URL): string {
  return `\n${pathname}${search}`;
}
