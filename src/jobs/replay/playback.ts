import { isUtf8 } from "node:buffer";
import type { Path } from "../../json/spans.ts";
import { RawJson, stringify } from "../../json/stringify.ts";
import { ERROR_CODES, idOf, type Message, type RpcError } from "../../wire/message.ts";
import type { Data, Outbox } from "./outbox.ts";
import { REFERENCE_PATHS, replaceAt } from "./references.ts";
import type { ClientNames } from "./renames.ts";
import type { Beat, Cue, Moment, Output, Question } from "./script.ts";

/** What all playbacks of one replay share. */
export interface Stage {
  outbox: Outbox;
  realtime: boolean;
  names: ClientNames;
  /** What the live client calls the requests that outputs refer to. */
  liveNames: Map<Cue, { id?: string; token?: string }>;
  answered: Set<Question>;
  onAsked(question: Question, playback: Playback): void;
  onMaskServed(line: number): void;
}

/** The responses to a batch go out together. */
export interface Batch {
  missing: number;
  /** One byte to a character. */
  responses: string[];
}

/** Plays the beats of one cue, for the live message that repeats it. */
export class Playback {
  private readonly id: string | undefined;
  cancelled = false;
  private responded = false;
  private next = 0;
  private due = 0;
  private t: number;

  constructor(
    private readonly stage: Stage,
    from: Moment,
    private beats: Beat[],
    readonly live?: Message,
    private readonly batch?: Batch,
  ) {
    this.id = live && idOf(live);
    this.t = from.t;
  }

  get finished(): boolean {
    return this.next >= this.beats.length;
  }

  /** Goes on until it has to wait for the client. */
  advance(): void {
    const { stage } = this;
    if (stage.realtime) this.due = Math.max(this.due, performance.now());
    for (; !this.finished; this.next++) {
      const beat = this.beats[this.next] as Beat;
      if (beat.kind === "answer" && !stage.answered.has(beat.question)) return;
      if (beat.kind === "cancel" && !this.cancelled) return;
      const peerActs = beat.kind === "output" || beat.kind === "exit";
      if (stage.realtime && peerActs) this.due += Math.max(0, beat.t - this.t);
      this.t = beat.t;
      if (beat.kind === "output") this.output(beat);
      if (beat.kind === "refusal") this.refuse(lostOverHttp(beat));
      if (beat.kind === "exit") stage.outbox.add({ due: this.due, line: beat.line, to: "exit", status: beat.status });
    }
  }

  /** Answers with an error, in place of all that was still to come. */
  refuse(error: RpcError): void {
    this.beats = [];
    const line = Number.MAX_SAFE_INTEGER;
    const { outbox } = this.stage;
    // With its request answered, nothing else would end the client's wait.
    if (this.responded || this.id === undefined) {
      outbox.add({ due: this.due, line, to: "exit", status: { exit_code: 1, signal: null } });
      return;
    }
    const message = `wiredbg replay: ${error.message}`;
    const frame = stringify({ jsonrpc: "2.0", id: new RawJson(this.id), error: { ...error, message } });
    const data = this.asResponse({ bytes: Buffer.from(`${frame}\n`) });
    if (data) outbox.add({ due: this.due, line, to: "stdout", data });
  }

  private output(output: Output): void {
    const { stage } = this;
    const { line, to, prefix, question, masked } = output;
    const body = this.adapt(output);
    if (!body) return;
    if (masked && to === "stdout") stage.onMaskServed(line);
    if (question) stage.onAsked(question, this);
    const data = prefix ? { bytes: Buffer.concat([Buffer.from(prefix), body.bytes]) } : body;
    stage.outbox.add({ due: this.due, line, to, data });
  }

  /** Undefined for what this client did not ask for. */
  private adapt({ body, about, as, question, namesTerminal }: Output): Data | undefined {
    const { names, liveNames } = this.stage;
    if (!about || !as) {
      return question || namesTerminal ? new Edited(body, (frame) => names.adapt(frame, question !== undefined)) : body;
    }
    if (as === "response") {
      const { id = "null" } = this;
      return this.asResponse(about.id === id ? body : withValueAt(body, ["id"], id));
    }
    const value = liveNames.get(about)?.[as === "progress" ? "token" : "id"];
    return value === undefined ? undefined : withValueAt(body, REFERENCE_PATHS[as], value);
  }

  private asResponse(response: Data): Data | undefined {
    const { batch } = this;
    this.responded = true;
    if (!batch) return response;
    batch.responses.push(response.bytes.toString("latin1").trim());
    return --batch.missing === 0 ? { bytes: Buffer.from(`[${batch.responses.join(",")}]\n`, "latin1") } : undefined;
  }
}

class Edited implements Data {
  constructor(
    private readonly original: Data,
    private readonly edit: (frame: string, encoding: BufferEncoding) => string,
  ) {}

  get bytes(): Buffer {
    const { bytes } = this.original;
    // Read byte by byte, a frame that is not UTF-8 is still JSON, and keeps its bad bytes.
    const encoding = isUtf8(bytes) ? "utf8" : "latin1";
    return Buffer.from(this.edit(bytes.toString(encoding), encoding), encoding);
  }
}

function withValueAt(original: Data, path: Path, value: string): Data {
  return new Edited(original, (frame, encoding) => replaceAt(frame, path, Buffer.from(value).toString(encoding)));
}

function lostOverHttp({ line }: Moment): RpcError {
  return {
    code: ERROR_CODES.internal,
    message: `This request's HTTP exchange ended without an answer, at line ${line}.`,
  };
}
