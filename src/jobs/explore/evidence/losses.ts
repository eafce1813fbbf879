import { describeExit } from "../../../analysis/ending.ts";
import type { Observer } from "../../../analysis/observer.ts";
import type { Context } from "../../../analysis/rule.ts";
import { formatDuration } from "../../../base/wording.ts";
import type { Entry } from "../../../recording/entry.ts";
import type { Calls } from "./calls.ts";
import { describeCall, Sightings } from "./sighting.ts";

/** The meta event that says that the harness gave up on a call. */
export const CALL_TIMEOUT = "call_timeout";

/** Crashes and hangs, each with the call that it befell. */
export class Losses implements Observer {
  readonly sightings = new Sightings();
  /** Where the rules see the same crashes. */
  readonly exitLines = new Set<number>();

  constructor(
    private readonly context: Context,
    private readonly calls: Calls,
  ) {}

  meta({ event, meta = {}, conn, line }: Entry): void {
    const call = this.calls.list.at(-1);
    if (call?.conn !== conn) return;
    const tail = (): string => this.context.clues.stderrTail(conn, call.requestLine);
    if (event === CALL_TIMEOUT) {
      const message = `${describeCall(call)} got no answer in ${formatDuration(Number(meta.waited_ms))}.${tail()}`;
      this.sightings.add(`hang ${call.tool} ${call.args}`, { kind: "hang", message, line: call.requestLine, call });
    } else if (event === "exit" && (meta.ended_by === "itself" || meta.closed_stdout)) {
      const when = call.outcome === "unanswered" ? "without answering" : "after it answered";
      const message = `The server ${describeExit(meta)} ${when} ${describeCall(call)}.${tail()}`;
      this.exitLines.add(line);
      this.sightings.add(`crash ${call.tool} ${call.args}`, { kind: "crash", message, line, call });
    }
  }
}
