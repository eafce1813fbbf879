import { detached } from "../../../base/detached.ts";
import { clip } from "../../../base/wording.ts";
import { plainText } from "../../../json/dot-path.ts";
import { holdsMask } from "../../../recording/redaction/secret.ts";
import type { Machine } from "../machine.ts";
import type { Actor, RecordedCall } from "./calls.ts";
import { fieldOf, isName, itemsOf, MAX_NAME_LENGTH } from "./readings.ts";

/** A state that holds a counter or a time would otherwise make the harness run for ever. */
export const MAX_STATES = 200;
export const MAX_TRANSITIONS = 1000;

export interface Transition {
  from: string;
  to: string;
  event: string | null;
  line: number;
}

export interface State {
  name: string;
  /** As JSON text, which keeps its type. */
  source: string;
  /** The line at which each first had the app in it. */
  seen: Partial<Record<Actor, number>>;
  /** Undefined until a listing is attributed to it. */
  transitions?: Transition[];
}

/** The states of the app, who reached each, and the transitions that it lists. */
export class States {
  readonly known = new Map<string, State>();
  /** The calls that found the app where no call had put it: at the start, or after its clock moved it. */
  readonly arrivals = new Map<RecordedCall, State>();
  /** Listings that were left out because the state moved around them. */
  unattributed = 0;
  overflowed = false;
  private last?: { call: RecordedCall; state: State };
  private changedSince?: RecordedCall;
  private listing?: { call: RecordedCall; source: string; from: State };

  constructor(private readonly machine: Machine) {
    for (const index of machine.spec.states?.keys() ?? []) this.learn(machine.file.sourceAt("states", index));
  }

  /** The state that `call` read. */
  readBy(call: RecordedCall | undefined): State | undefined {
    return call && this.last?.call === call ? this.last.state : undefined;
  }

  get latest(): State | undefined {
    return this.last?.state;
  }

  take(call: RecordedCall, stateSource: string | undefined, listSource: string | undefined): void {
    const state = this.learn(stateSource);
    const { listing, last } = this;
    this.listing = undefined;
    if (listing?.call.index === call.index - 1 && state) {
      if (state === listing.from) this.attribute(state, listing.call, listing.source);
      else this.unattributed++;
    }
    // One answer with both is of one moment. Otherwise the state must be the same just before and just after.
    if (listSource && state) this.attribute(state, call, listSource);
    else if (listSource && last && !this.changedSince) this.listing = { call, source: listSource, from: last.state };
    if (state) this.see(state, call);
    else if (!call.readOnly) this.changedSince = call;
  }

  /** Notes a state that the app has named. */
  learn(source: string | undefined): State | undefined {
    if (!isName(source) || holdsMask(source)) return undefined;
    const name = plainText(source);
    if (!this.known.has(name) && this.known.size < MAX_STATES)
      this.known.set(name, { name, source: detached(source), seen: {} });
    this.overflowed ||= !this.known.has(name);
    return this.known.get(name);
  }

  private see(state: State, call: RecordedCall): void {
    const { last, changedSince } = this;
    const moved = last?.state !== state;
    if (last?.call.conn !== call.conn || (moved && !changedSince)) this.arrivals.set(call, state);
    // The harness reads the state after each of the model's calls, and what that call brought about is the model's.
    const mover =
      moved && changedSince?.index === call.index - 1 && changedSince.outcome === "ok" ? changedSince : call;
    state.seen[mover.by] ??= call.line;
    this.last = { call, state };
    this.changedSince = undefined;
  }

  private attribute(from: State, call: RecordedCall, listSource: string): void {
    const paths = this.machine.spec.transitions;
    from.transitions ??= [];
    const listed = new Set(from.transitions.map(({ to, event }) => `${to} ${event}`));
    for (const item of itemsOf(listSource)) {
      const to = this.learn(fieldOf(item, paths?.to))?.name;
      const label = paths?.event && fieldOf(item, paths.event);
      const event = label ? clip(plainText(label), MAX_NAME_LENGTH) : null;
      if (to === undefined || listed.has(`${to} ${event}`)) continue;
      if (listed.size === MAX_TRANSITIONS) {
        this.overflowed = true;
        return;
      }
      listed.add(`${to} ${event}`);
      from.transitions.push({ from: from.name, to, event, line: call.line as number });
    }
  }
}
