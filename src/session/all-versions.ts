import { ACP_VERSIONS } from "../acp/initialize.ts";
import type { Dialect } from "../analysis/handshake.ts";
import { INVENTED_VERSIONS } from "../analysis/rules/negotiation.ts";
import { settlesWithin, unlessAborted } from "../base/race.ts";
import { MCP_REVISIONS } from "../mcp/revisions.ts";
import { describeOffer } from "./guesses.ts";
import { completeHandshake, outcomeOf, PATIENCE_MS, type Peer } from "./open-peer.ts";
import type { Run } from "./run.ts";

/**
 * Offers each other version to a fresh child, since a server may lock itself to the first era that it hears.
 * One child runs at a time, in case the peer holds a port or a lock.
 */
export async function offerAllVersions(run: Run, peer: Peer, handshakeMs: number): Promise<void> {
  await peer.connection.transport.close("patient");
  const { protocol } = peer.dialect;
  for (const version of [...(protocol === "acp" ? ACP_VERSIONS : MCP_REVISIONS), INVENTED_VERSIONS[protocol]]) {
    if (run.analysis.surface.versions.has(version)) continue;
    const offer = { protocol, version } as Dialect;
    const connection = run.connect(`--all-versions; trying ${describeOffer(offer)}`);
    const outcome = unlessAborted(outcomeOf(run, connection, { offer, deliberate: true, exact: true }), run.stopped);
    if (await settlesWithin(outcome, PATIENCE_MS + 2 * handshakeMs)) {
      const { dialect } = await outcome;
      if (dialect) completeHandshake(connection, dialect);
    }
    await connection.transport.close("hurried");
  }
}
