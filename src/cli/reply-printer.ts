import type { PromptResult } from "../jobs/prompt.ts";
import type { ReplySink } from "../jobs/reply-stream.ts";
import { renderOutcome, renderPeer, renderReplayCount, renderToolCall } from "../render/summary.ts";
import { inert } from "../render/terminal-text.ts";
import { print } from "./output.ts";

/** Shows a session as it happens: who the agent is, then its replies with their tool calls, then the outcome. */
export class ReplyPrinter {
  private introduced = false;
  private replied = false;
  private midLine = false;

  constructor(private readonly loads: boolean) {}

  readonly sink: ReplySink = {
    ready: (summary) => {
      this.introduced = true;
      print(renderPeer(summary, false) + (this.loads ? renderReplayCount(summary) : ""));
    },
    turn: (index) => {
      this.replied = true;
      print(`${this.endLine()}\n--- response${index > 0 ? ` ${index + 1}` : ""} ---\n`);
    },
    text: (text) => {
      this.midLine = !text.endsWith("\n");
      return print(inert(text));
    },
    toolCall: (call, change) => void print(this.endLine() + renderToolCall(call, change)),
  };

  /** What is left to print when the run is over. */
  rest(result: PromptResult): string {
    const before = this.introduced ? this.endLine() : renderPeer(result, false);
    return before + (this.replied ? "\n" : "") + renderOutcome(result);
  }

  private endLine(): string {
    const ending = this.midLine ? "\n" : "";
    this.midLine = false;
    return ending;
  }
}
