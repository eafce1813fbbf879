import type { Entry } from "../recording/entry.ts";
import type { Clues } from "./clues.ts";
import type { OpenExchanges } from "./exchanges.ts";
import type { Protocol } from "./handshake.ts";
import type { HttpExchanges } from "./http-exchanges.ts";
import type { Links, SpokenLink } from "./links.ts";
import type { Observer, Side } from "./observer.ts";
import type { PeerSchemas } from "./schema/peer-schema.ts";
import type { Surface } from "./surface.ts";
import type { TurnState } from "./turn-state.ts";

/** `error` breaks a MUST or ends the run; `warning` breaks a SHOULD or is known to break hosts. */
export type Severity = "error" | "warning" | "info";

export type FailureStatus = "not_installed" | "auth_required" | "timeout" | "failed";

export interface Sighting {
  at: Entry;
  /** A function where it may be seen a million times: only the first of a kind is worded. */
  message: string | (() => string);
  /** The peer's stderr after this line, and just after `at`, is added to the message. */
  stderrSince?: number;
  /** The author of `at`, unless given. */
  side?: Side;
  severity?: Severity;
  hint?: string | (() => string | undefined);
  /** Sightings of one rule and side fold into one finding, unless this tells them apart. */
  kind?: string;
  /** It ended the run, with this status. */
  ends?: FailureStatus;
  /** It befell a handshake, and so counts only if no other handshake succeeded. */
  inHandshake?: boolean;
  /** If this holds in the end, the client got over it: it is one step less severe, and ended nothing. */
  overcome?: () => boolean;
}

/** The folds that rules share. They are up to date with the entry that a rule is shown. */
export interface Context {
  open: OpenExchanges;
  links: Links;
  surface: Surface;
  turns: TurnState;
  clues: Clues;
  schemas: PeerSchemas;
  http: HttpExchanges;
}

export type Report = (sighting: Sighting) => void;

export interface RuleText {
  id: string;
  severity: Severity;
  /** What it reports, for `lint --explain` and the docs. */
  summary: string;
  /** The pages of the specifications that it rests on; none if it is about wiredbg's own run. */
  spec: string[];
  hint: string;
}

export interface Rule extends RuleText {
  watch(report: Report, context: Context): Observer;
}

/** A rule of one protocol. It watches each connection that speaks it apart, from the handshake's answer on. */
export interface ProtocolRule extends RuleText {
  protocol: Protocol;
  /** Undefined if the rule is not for the link's version. */
  watch(report: Report, link: SpokenLink, context: Context): Observer | undefined;
}
