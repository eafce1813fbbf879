import { asObject, asString } from "../json/value.ts";
import { LISTS, type List, MAX_PAGES } from "../mcp/lists.ts";
import { inRevision } from "../mcp/revisions.ts";
import { resultOf } from "../wire/message.ts";
import type { Peer } from "./open-peer.ts";
import { request } from "./request.ts";
import type { Run } from "./run.ts";

/** Asks for every page of each list that the server advertises. One list's error does not hide the others. */
export async function listEverything(run: Run, peer: Peer): Promise<void> {
  const capabilities = asObject(peer.greeting.capabilities);
  for (const list of LISTS) if (capabilities[list.capability]) await listPages(run, peer, list);
}

async function listPages(run: Run, { connection, dialect }: Peer, { method }: List): Promise<void> {
  const seen = new Set<string | undefined>();
  for (let cursor: string | undefined; !seen.has(cursor); ) {
    if (seen.size >= MAX_PAGES) {
      run.fail(`${method} has not ended after ${MAX_PAGES} pages.`, {
        side: "peer",
        hint: "Leave nextCursor out of the last page.",
      });
    }
    seen.add(cursor);
    const call = inRevision(
      { method, params: { cursor } },
      String(dialect.version),
      run.plan.options.clientCapabilities,
    );
    cursor = asString(resultOf(await request(run, connection, call)).nextCursor);
  }
}
