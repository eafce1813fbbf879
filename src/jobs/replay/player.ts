import { dialectOffered } from "../../analysis/handshake.ts";
import { clip, quote } from "../../base/wording.ts";
import { findFrame } from "../../recording/find-frame.ts";
import { ERROR_CODES, idOf, kindOf, type Message, messagesIn, paramsOf, type RpcError } from "../../wire/message.ts";
import type { ExitStatus } from "../record/record.ts";
import { CueIndex } from "./cue-index.ts";
import { decides, Mismatches } from "./mismatch.ts";
import type { Outbox } from "./outbox.ts";
import { type Batch, Playback, type Stage } from "./playback.ts";
import { cancelledName, namesOf, progressTokenOf } from "./references.ts";
import { ClientNames } from "./renames.ts";
import { type Beat, type Cue, callIn, dialectOf, type Question, type Script } from "./script.ts";

export interface PlayerOptions {
  realtime: boolean;
  mask(text: string): string;
  note(text: string): void;
}

/** Plays the recorded peer to a live client. */
export class Player implements Stage {
  readonly realtime: boolean;
  readonly names = new ClientNames();
  readonly liveNames: Stage["liveNames"] = new Map();
  readonly answered = new Set<Question>();
  private readonly index: CueIndex;
  private readonly mismatches: Mismatches;
  private readonly asked = new Map<string | undefined, { question: Question; playback: Playback }>();
  /** Those that wait for the client, by the names that would cancel them. */
  private readonly waiting = new Map<string | undefined, Set<Playback>>();
  private missed = false;
  /** A guess at the protocol that missed is forgiven once another succeeds. */
  private missedGuess = false;
  private maskServed = false;

  constructor(
    private readonly script: Script,
    readonly outbox: Outbox,
    private readonly options: PlayerOptions,
  ) {
    this.realtime = options.realtime;
    this.index = new CueIndex(script);
    this.mismatches = new Mismatches(
      script.scenes.flatMap(({ cues }) => cues),
      options.mask,
    );
    this.play(script.main.opening, script.main.opening.beats);
  }

  /** Whether the client has asked for anything that the recording could not give. */
  get failed(): boolean {
    return this.missed || this.missedGuess;
  }

  get statusAtEof(): ExitStatus {
    return this.script.scenes.find(({ conn }) => conn === this.index.conn)?.atEof ?? { exit_code: 0, signal: null };
  }

  /** Takes a line of the client's. */
  hear(text: string): void {
    const frame = findFrame(text);
    if (!frame && text.trim() !== "") this.hearGarbage(text);
    const messages = frame ? messagesIn(frame) : [];
    const missing = messages.filter(({ value }) => kindOf(value) === "request").length;
    const batch = Array.isArray(frame?.value) ? { missing, responses: [] } : undefined;
    for (const message of messages) {
      const kind = kindOf(message.value);
      if (kind === "request") this.hearRequest(message, batch);
      else if (kind === "response") this.hearAnswer(message);
      else this.hearNotification(message);
    }
  }

  onAsked(question: Question, playback: Playback): void {
    this.asked.set(idOf(question.request), { question, playback });
  }

  onMaskServed(line: number): void {
    if (!this.maskServed)
      this.options.note(`Line ${line} has a mask in place of a secret, and is served with it, as are any others.`);
    this.maskServed = true;
  }

  private play(cue: Cue, beats: Beat[], live?: Message, batch?: Batch): void {
    if (cue.referredTo && live) this.liveNames.set(cue, { id: idOf(live), token: progressTokenOf(live) });
    const playback = new Playback(this, cue, beats, live, batch);
    playback.advance();
    if (playback.finished || !live) return;
    for (const name of namesOf(live)) this.waiting.getOrInsert(name, new Set()).add(playback);
  }

  private resume(playback: Playback): void {
    playback.advance();
    if (!playback.finished || !playback.live) return;
    for (const name of namesOf(playback.live)) this.waiting.get(name)?.delete(playback);
  }

  private hearRequest(request: Message, batch?: Batch): void {
    const match = this.index.take(request);
    const { cue } = match;
    if (!cue) {
      if (dialectOffered(callIn(request))) this.missedGuess = true;
      else this.missed = true;
      const playback = new Playback(this, this.script.main.opening, [], request, batch);
      this.refuse(playback, this.mismatches.explain(request, match.spent));
      return;
    }
    if (dialectOf(cue)) this.missedGuess = false;
    const note = (why: string): void => this.options.note(`${clip(cue.method, 100)} (line ${cue.line}) ${why}.`);
    if (!cue.response && !cue.beats.some(({ kind }) => kind === "exit" || kind === "refusal")) {
      note("got no answer in the recording, so it gets none now");
    }
    if (cue.response && cue.cancel && cue.cancel.line < cue.response.line) {
      note("was cancelled, so its answer waits for a cancel");
    }
    if (paramsOf(request).cwd !== undefined) this.names.learn(cue.message as Message, request);
    const beats = match.again ? [cue.response as Beat] : cue.beats;
    this.play(cue, beats, request, batch);
  }

  private hearAnswer(answer: Message): void {
    const id = idOf(answer);
    const { question, playback } = this.asked.get(id) ?? {};
    if (!question || !playback) return;
    this.asked.delete(id);
    const message = this.mismatches.ofAnswer(question, answer);
    if (message && decides(question)) {
      this.missed = true;
      this.refuse(playback, { code: ERROR_CODES.internal, message });
    } else if (message) this.options.note(message);
    if (question.answer) this.names.learn(question.answer, answer);
    this.answered.add(question);
    this.resume(playback);
  }

  private hearNotification(message: Message): void {
    const name = cancelledName(message);
    const cancelled = [...((name && this.waiting.get(name)) || [])];
    for (const playback of cancelled) {
      playback.cancelled = true;
      this.resume(playback);
    }
    const { cue } = cancelled.length > 0 ? { cue: undefined } : this.index.take(message);
    if (cue) this.play(cue, cue.beats, message);
  }

  private hearGarbage(text: string): void {
    const cue = this.index.takeGarbage(text);
    this.missed ||= !cue;
    if (cue) this.play(cue, cue.beats);
    else
      this.options.note(`The client sent a line that is neither JSON nor recorded: ${quote(this.options.mask(text))}`);
  }

  private refuse(playback: Playback, error: RpcError): void {
    this.options.note(error.message);
    playback.refuse(error);
  }
}
