import type { Exchange, Observer } from "../../../analysis/observer.ts";
import { detached } from "../../../base/detached.ts";
import { clip } from "../../../base/wording.ts";
import { answerOf } from "../../../flows/derive/steps.ts";
import { sourceAt } from "../../../json/spans.ts";
import { asString, objectsIn } from "../../../json/value.ts";
import { callFailed, isReadOnly, textOfAnswer } from "../../../mcp/tools.ts";
import type { Entry } from "../../../recording/entry.ts";
import { type Message, paramsOf, resultOf } from "../../../wire/message.ts";
import type { PlannedCall } from "../machine.ts";

const MAX_KEPT_RESULT = 100_000;

export type Actor = "model" | "harness";

/** The meta event that says that the next call is the model's. */
export const MODEL_CALL = "model_call";

export interface RecordedCall extends PlannedCall {
  index: number;
  by: Actor;
  conn: number;
  t: number;
  requestLine: number;
  /** Of the response. */
  line?: number;
  /** The answer as JSON text, in which a flow finds the ids that later calls used. Only the model passes ids on. */
  result?: string;
  /** The start of what it said, if it failed. */
  complaint?: string;
  outcome: "unanswered" | "ok" | "failed";
  readOnly: boolean;
  /** It is one of the calls with which the machine file reads the app. */
  reading: boolean;
}

/** Every tools/call of a recording, in order. explore makes one at a time. */
export class Calls implements Observer {
  readonly list: RecordedCall[] = [];
  private nextBy: Actor = "harness";
  private awaited?: Exchange;
  private readonly readOnly = new Set<unknown>();

  constructor(
    private readonly isReading: (call: PlannedCall) => boolean,
    private readonly answered: (call: RecordedCall, response: Message) => void,
  ) {}

  /** The last call that was sent by this line. */
  before(line: number): RecordedCall | undefined {
    return this.list.findLast(({ requestLine }) => requestLine <= line);
  }

  meta({ event }: Entry): void {
    if (event === MODEL_CALL) this.nextBy = "model";
  }

  request(exchange: Exchange): void {
    if (exchange.method !== "tools/call" || exchange.owedBy !== "peer") return;
    this.awaited = exchange;
    const { name, inputResponses, requestState } = paramsOf(exchange.request);
    // A retry with the input that the server asked for is the same call.
    if (inputResponses !== undefined || requestState !== undefined) return;
    const { conn, t, line, deliberate } = exchange.entry;
    const call = { tool: asString(name) ?? "", args: sourceAt(exchange.request.source, "params", "arguments") ?? "{}" };
    const reading = this.isReading(call);
    this.list.push({
      ...call,
      deliberate,
      index: this.list.length,
      by: this.nextBy,
      conn,
      t,
      requestLine: line,
      outcome: "unanswered",
      readOnly: reading || this.readOnly.has(name),
      reading,
    });
    this.nextBy = "harness";
  }

  response(exchange: Exchange, response: Message, { line }: Entry): void {
    if (exchange.method === "tools/list") {
      for (const tool of objectsIn(resultOf(response).tools))
        this.readOnly[isReadOnly(tool) ? "add" : "delete"](tool.name);
    }
    const call = this.list.at(-1);
    if (exchange !== this.awaited || !call) return;
    call.line = line;
    if (call.by === "model" && !call.reading && response.source.length <= MAX_KEPT_RESULT)
      call.result = answerOf(response);
    call.outcome = callFailed(response) ? "failed" : "ok";
    if (call.outcome === "failed") call.complaint = detached(clip(textOfAnswer(response), 400));
    if (resultOf(response).resultType !== "input_required") this.answered(call, response);
  }
}
