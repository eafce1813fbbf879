import { settlesWithin } from "../../base/race.ts";
import type { HttpCall, HttpClient } from "../../wire/http/client.ts";
import { EVENT_STREAM, httpUrl } from "../../wire/http/headers.ts";

const ENDPOINT_WAIT_MS = 5000;

export interface EventSource {
  /** The stream on which every answer comes. */
  call: HttpCall;
  /** Where messages are posted. Undefined if the server named no such place. */
  endpoint?: URL;
}

/** Opens the older HTTP+SSE transport, whose first event says where to post. */
export async function openEventSource(client: HttpClient, url: URL): Promise<EventSource> {
  const { promise: endpoint, resolve: named } = Promise.withResolvers<URL | undefined>();
  const call = client.start({ method: "GET", url, headers: { accept: EVENT_STREAM } }, async (exchange) => {
    exchange.onEvent = ({ name, data }) => name === "endpoint" && named(httpUrl(data.toString(), exchange.url.href));
    if (!(await settlesWithin(endpoint, ENDPOINT_WAIT_MS))) named(undefined);
  });
  void call.done.then(() => named(undefined));
  return { call, endpoint: await endpoint };
}
