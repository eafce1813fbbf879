import { hash } from "node:crypto";
import { dialectOffered } from "../../analysis/handshake.ts";
import { listFor } from "../../mcp/lists.ts";
import { fitsRecorded } from "../../recording/redaction/masks.ts";
import { holdsMask } from "../../recording/redaction/secret.ts";
import type { Message } from "../../wire/message.ts";
import { type Blank, requestKey, stableParams } from "./request-key.ts";
import { type Cue, callIn, dialectOf, type Script } from "./script.ts";

// A request with masks can only be found by trying, and these keep that from becoming quadratic.
const MAX_MASKED_SHAPES = 100;
const MAX_TRIES = 1000;

/** Cues with one key on one connection. Those before `next` are taken. */
interface Queue {
  cues: Cue[];
  next: number;
}

export type Match =
  | { cue: Cue; again: boolean }
  /** `spent` are the recorded ones like it, all taken. */
  | { cue?: undefined; spent: Cue[] };

/** Params may be of any size, and only their likeness matters here. */
const digest = (text: string): string => hash("sha1", text, "base64");

const keyOf = (message: Message, blank?: Blank): string =>
  digest((message.value.id === undefined ? "!" : "?") + requestKey(message, blank));

/** Finds the recorded message that a live one repeats, in constant time. Each is taken once, in recorded order. */
export class CueIndex {
  private readonly queues = new Map<string, Queue[]>();
  /** For each method, the sets of places at which its recorded params hold masks. */
  private readonly maskedPlaces = new Map<unknown, Map<string, Set<string>>>();
  private readonly handshakes: Cue[];
  private readonly listsChange: boolean;
  /** The connection whose recording is being followed. The others are a fallback. */
  conn: number;

  constructor({ scenes, main }: Script) {
    const cues = scenes.flatMap((scene) => scene.cues);
    for (const cue of cues) this.file(cue);
    this.conn = main.conn;
    this.handshakes = cues.filter(dialectOf);
    const listed = cues.find((cue) => listFor(cue.method))?.response?.line ?? Number.POSITIVE_INFINITY;
    this.listsChange = cues.some(({ beats }) =>
      beats.some((beat) => beat.kind === "output" && beat.line > listed && beat.body.bytes.includes("/list_changed")),
    );
  }

  take(message: Message): Match {
    const shapes = [...(this.maskedPlaces.get(message.value.method)?.values() ?? [])];
    const spent: Cue[][] = [];
    for (const places of [undefined, ...shapes]) {
      const key = keyOf(message, places && ((_text, place) => places.has(place)));
      const fits = (cue: Cue): boolean =>
        !places || fitsRecorded(stableParams(cue.message as Message), stableParams(message));
      const cue = this.takeFrom(key, fits);
      if (cue) return { cue, again: false };
      for (const { cues } of this.queuesOf(key)) if (fits(cues[0] as Cue)) spent.push(cues);
    }
    const last = spent[0]?.at(-1);
    if (last?.response && this.isRepeatable(last)) return { cue: last, again: true };
    const handshake = last ? undefined : this.handshakeFor(message);
    return handshake ? { cue: handshake, again: false } : { spent: spent[0] ?? [] };
  }

  takeGarbage(text: string): Cue | undefined {
    return this.takeFrom(digest(text), () => true);
  }

  private file(cue: Cue): void {
    const { message, method, conn } = cue;
    const places = new Set<string>();
    const blank: Blank = (text, place) => holdsMask(text) && places.add(place).size > 0;
    const key = message ? keyOf(message, blank) : digest(cue.garbage?.source ?? "");
    if (places.size > 0) {
      const shapes = this.maskedPlaces.getOrInsert(method, new Map());
      if (shapes.size < MAX_MASKED_SHAPES) shapes.set([...places].join(), places);
    }
    const queues = this.queues.get(key);
    const last = queues?.at(-1);
    if (last?.cues[0]?.conn === conn) last.cues.push(cue);
    else if (queues) queues.push({ cues: [cue], next: 0 });
    else this.queues.set(key, [{ cues: [cue], next: 0 }]);
  }

  private queuesOf(key: string): Queue[] {
    const queues = this.queues.get(key) ?? [];
    const own = queues.find(({ cues }) => cues[0]?.conn === this.conn);
    return own ? [own] : queues;
  }

  private takeFrom(key: string, fits: (cue: Cue) => boolean): Cue | undefined {
    for (const queue of this.queuesOf(key)) {
      const { cues } = queue;
      const end = Math.min(cues.length, queue.next + MAX_TRIES);
      let at = queue.next;
      while (at < end && !fits(cues[at] as Cue)) at++;
      if (at === end) continue;
      const cue = cues[at] as Cue;
      cues.copyWithin(queue.next + 1, queue.next, at)[queue.next++] = cue;
      if (dialectOf(cue)) this.conn = cue.conn;
      return cue;
    }
    return undefined;
  }

  /** Asking these once more cannot have another answer. */
  private isRepeatable({ method }: Cue): boolean {
    return method === "ping" || method === "server/discover" || (listFor(method) !== undefined && !this.listsChange);
  }

  /** A peer may answer an offer with a version of its own; an ACP agent only with an earlier one. */
  private handshakeFor(message: Message): Cue | undefined {
    const call = callIn(message);
    const offer = dialectOffered(call);
    if (!offer) return undefined;
    return this.handshakes.find((cue) => {
      const { protocol, version = 0 } = dialectOf(cue) ?? {};
      if (cue.method !== call.method || protocol !== offer.protocol) return false;
      return protocol === "mcp" || version <= offer.version;
    });
  }
}
