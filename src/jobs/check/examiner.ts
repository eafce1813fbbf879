import { callOf, type Dialect, dialectOffered, isHandshake } from "../../analysis/handshake.ts";
import type { RawJson } from "../../json/stringify.ts";
import { asObject, type JsonObject } from "../../json/value.ts";
import type { List } from "../../mcp/lists.ts";
import { callToOffer, describeOffer, type Outcome } from "../../session/guesses.ts";
import { completeHandshake, outcomeOf, PATIENCE_MS, type Peer } from "../../session/open-peer.ts";
import { peerRequestHandler } from "../../session/peer-requests.ts";
import type { Run } from "../../session/run.ts";
import { REQUEST_LIMIT_MS } from "../../session/watchdog.ts";
import type { Connection } from "../../wire/connection.ts";
import { errorOf, resultOf } from "../../wire/message.ts";
import type { SessionOptions } from "../prompt.ts";
import { type Answer, Channel, type Pending, type Probe } from "./channel.ts";
import { type Asked, type Ledger, latencyOf } from "./ledger.ts";
import { Decided, type Era, eraOf, fail, skip } from "./verdict.ts";

const ECHO_WAIT_MS = 1000;
// It is asked for after every check, and each answer is kept.
const MAX_ECHO_LENGTH = 2 ** 20;

export const UNKNOWN_METHOD: Probe = { method: "wiredbg/no_such_method", params: {}, deliberate: true };

export interface CheckOptions extends SessionOptions {
  /** The one tool that may be called. */
  tool?: string;
  toolArgs?: RawJson;
  /** The ids of checks to leave out. */
  skip?: string[];
}

export interface Listing {
  /** Unmasked. */
  items: JsonObject[];
  pages: number;
  /** The last page, or the refusal that ended the list. */
  last: Answer;
}

export interface Session {
  id: string;
  channel: Channel;
  opened: Answer;
  turns: number;
}

/** What checks work with. They share one child for as long as it lives, and only one child runs at a time. */
export class Examiner {
  readonly dialect: Dialect;
  readonly era: Era;
  /** The handshake that succeeded first. */
  readonly opening: Asked;
  /** The ids of the checks that have passed. */
  readonly passed = new Set<string>();
  /** What earlier checks leave for later ones: an MCP server's lists, and an agent's session. */
  readonly listings = new Map<List, Listing>();
  session?: Session;
  /** How long the user's tool call or turn took, once it has worked. */
  workMs?: number;
  channel: Channel;
  private restartFailed = false;

  constructor(
    readonly run: Run,
    readonly ledger: Ledger,
    readonly options: CheckOptions,
    peer: Peer,
  ) {
    this.dialect = peer.dialect;
    this.era = eraOf(peer.dialect);
    this.channel = new Channel(run, ledger, peer);
    this.opening = ledger.asked.findLast(({ exchange }) => exchange.entry.conn === this.channel.conn) as Asked;
  }

  /** An MCP server's. */
  get capabilities(): JsonObject {
    return asObject(this.channel.peer.greeting.capabilities);
  }

  /** A harmless request that the peer answers, for checks that vary how it is sent. */
  get echo(): Probe {
    if (this.channel.echo) return this.channel.echo;
    throw new Decided(skip("The peer answers no harmless request to try this with."));
  }

  /** Finds such a request. Its answer also proves that whatever was sent before it has been read. */
  async findEcho(): Promise<void> {
    let tried: [Probe, Pending][] = [];
    const served = ([{ deliberate }, { wire }]: [Probe, Pending]): boolean =>
      !!wire && wire.source.length <= MAX_ECHO_LENGTH && (deliberate || !errorOf(wire));
    for (const probe of this.echoCandidates()) {
      if (this.channel.peer.connection.gone) tried = [];
      await this.ready("looking for a request that it answers");
      const pending = this.channel.send(probe);
      tried.push([probe, pending]);
      await this.run.waitFor(pending.over, ECHO_WAIT_MS);
      if (tried.some(served)) break;
    }
    // It may only have been busy starting.
    const awaited = tried.filter(([, { wire, lost }]) => !wire && !lost).map(([, { over }]) => over);
    if (!tried.some(served) && awaited.length > 0) await this.run.waitFor(Promise.race(awaited), PATIENCE_MS);
    this.channel.echo = tried.find(served)?.[0];
  }

  /** Replaces a child that an earlier check has killed or wedged. */
  async ready(purpose: string): Promise<void> {
    const { peer, wedged, echo } = this.channel;
    if (!wedged && !peer.connection.gone) return;
    if (this.restartFailed) throw new Decided(skip("The peer could not be started again."));
    await peer.connection.transport.close("hurried");
    const { connection, outcome } = await this.start(this.dialect, purpose, false, REQUEST_LIMIT_MS);
    if (!outcome?.dialect) {
      this.restartFailed = true;
      await connection.transport.close("hurried");
      throw new Decided(fail("The peer could not be started again for this check.", { lines: [this.ledger.lastSent] }));
    }
    const fresh = { connection, dialect: outcome.dialect, greeting: resultOf(outcome.response) };
    this.channel = Object.assign(new Channel(this.run, this.ledger, fresh), { echo });
  }

  /** How the peer takes an offer: as it did earlier in the run, or else on a child of its own. */
  async offer(offer: Dialect, afresh = false): Promise<Asked> {
    const { asked } = this.ledger;
    const made = ({ exchange }: Asked): boolean =>
      isHandshake(exchange) && dialectOffered(callOf(exchange))?.version === offer.version;
    const earlier = afresh ? undefined : asked.find((item) => item.heard && made(item));
    if (earlier) return earlier;
    await this.channel.peer.connection.transport.close("hurried");
    const before = asked.length;
    const limitMs = PATIENCE_MS + 2 * latencyOf(this.opening);
    const { connection } = await this.start(offer, `offering ${describeOffer(offer)}`, true, limitMs);
    await connection.transport.close("hurried");
    const fresh = asked.slice(before).findLast(made);
    if (!fresh) throw new Decided(skip("The peer could not be started again."));
    return fresh;
  }

  private async start(
    offer: Dialect,
    reason: string,
    deliberate: boolean,
    limitMs: number,
  ): Promise<{ connection: Connection; outcome?: Outcome }> {
    const { run } = this;
    const connection = run.connect(`check; ${reason}`);
    connection.onRequest = peerRequestHandler(run);
    const coming = outcomeOf(run, connection, { offer, deliberate, exact: true });
    const outcome = (await run.waitFor(coming, limitMs)) ? await coming : undefined;
    if (outcome?.dialect) completeHandshake(connection, outcome.dialect);
    return { connection, outcome };
  }

  private echoCandidates(): Probe[] {
    if (this.era === "mcp-stateless") return [{ method: "server/discover", params: {} }];
    const again = { ...callToOffer(this.dialect, this.options), deliberate: true };
    if (this.era === "acp") return [UNKNOWN_METHOD, again];
    const tools = this.capabilities.tools ? [{ method: "tools/list", params: {}, deliberate: true }] : [];
    return [{ method: "ping", params: {} }, UNKNOWN_METHOD, ...tools, again];
  }
}
