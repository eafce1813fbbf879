import { ACP_VERSIONS, initializeParams } from "../acp/initialize.ts";
import { type Dialect, dialectAgreed } from "../analysis/handshake.ts";
import { UsageError } from "../base/errors.ts";
import { asObject, stringsIn } from "../json/value.ts";
import { HANDSHAKE_REVISIONS, isStateless, MCP_REVISIONS, openingCall, STATELESS_REVISION } from "../mcp/revisions.ts";
import type { Connection } from "../wire/connection.ts";
import { type Call, ERROR_CODES, errorOf, type Message, resultOf } from "../wire/message.ts";
import type { RunOptions } from "./options.ts";

/** One way to open a connection, tried on a child of its own. */
export interface Guess {
  offer: Dialect;
  deliberate: boolean;
  /** Offer nothing else on this child. */
  exact: boolean;
}

export type Outcome = { dialect: Dialect; response: Message } | { dialect?: undefined; instead?: Guess };

export function describeOffer({ protocol, version }: Dialect): string {
  return `${protocol.toUpperCase()} ${version}`;
}

export function guessesFor({ protocol, protocolVersion }: Pick<RunOptions, "protocol" | "protocolVersion">): Guess[] {
  if (protocolVersion !== undefined) {
    const offer: Dialect =
      typeof protocolVersion === "number"
        ? { protocol: "acp", version: protocolVersion }
        : { protocol: "mcp", version: protocolVersion };
    if (protocol && protocol !== offer.protocol) {
      const versions = (protocol === "acp" ? ACP_VERSIONS : MCP_REVISIONS).join(", ");
      throw new UsageError(`${protocolVersion} is no version of ${protocol.toUpperCase()}, which has: ${versions}.`);
    }
    return [{ offer, deliberate: false, exact: true }];
  }
  const deliberate = protocol === undefined;
  const guesses: Guess[] = [
    { offer: { protocol: "acp", version: 1 }, deliberate, exact: false },
    { offer: { protocol: "mcp", version: STATELESS_REVISION }, deliberate: true, exact: false },
    // For a server that dies, hangs or locks up on `server/discover`.
    { offer: { protocol: "mcp", version: HANDSHAKE_REVISIONS[0] }, deliberate, exact: false },
  ];
  return guesses.filter(({ offer }) => deliberate || offer.protocol === protocol);
}

export function callToOffer(offer: Dialect, { fs, clientCapabilities }: RunOptions): Call {
  return offer.protocol === "acp"
    ? { method: "initialize", params: initializeParams(offer.version, fs, clientCapabilities) }
    : openingCall(offer.version, clientCapabilities);
}

/** Makes a guess's offer, and for MCP the further offers that a refusal points to. */
export async function tryGuess(connection: Connection, guess: Guess, options: RunOptions): Promise<Outcome> {
  const offered = new Set<string | number>();
  for (let offer: Dialect | undefined = guess.offer; offer;) {
    const call = callToOffer(offer, options);
    // The `initialize` after a refused discovery is the real handshake.
    const deliberate = guess.deliberate && (offered.size === 0 || call.method !== "initialize");
    offered.add(offer.version);
    const response = await connection.request(call.method, call.params, deliberate);
    const dialect = dialectAgreed(call, response);
    if (dialect) return { dialect, response };
    if (guess.exact) break;
    if (offer.protocol === "acp") return { instead: wantsAcp2(response) ? acp2(guess) : undefined };
    const version = nextRevision(offer.version, response, offered);
    offer = version === undefined ? undefined : { protocol: "mcp", version };
  }
  return {};
}

function acp2({ deliberate }: Guess): Guess {
  return { offer: { protocol: "acp", version: 2 }, deliberate, exact: true };
}

/** MCP has the same code, but lists dates. */
function wantsAcp2(response: Message): boolean {
  const error = errorOf(response);
  const supported = asObject(error?.data).supported;
  return error?.code === ERROR_CODES.unsupportedVersion && stringsIn(supported).length === 0;
}

function nextRevision(refused: string, response: Message, offered: Set<unknown>): string | undefined {
  if (offered.size > MCP_REVISIONS.length) return undefined;
  const error = errorOf(response);
  const listed = stringsIn(asObject(error?.data).supported ?? resultOf(response).supportedVersions);
  const untried = (revision: string): boolean => !offered.has(revision);
  if (listed.length > 0) {
    return MCP_REVISIONS.filter(untried).find((known) => listed.includes(known)) ?? listed.findLast(untried);
  }
  // Some servers refuse a revision that is too new for them, where they should answer with their own.
  const tooNew = /(?:unsupported|invalid|unknown).{0,20} version|version.{0,30} not supported/i.test(
    error?.message.slice(0, 200) ?? "",
  );
  return isStateless(refused) || tooNew ? HANDSHAKE_REVISIONS.find(untried) : undefined;
}
