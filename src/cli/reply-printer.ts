import type { ReplySink } from "../jobs/reply-stream.ts";
import type { TalkResult } from "../jobs/talk-result.ts";
import { renderAttachment, renderReplayCount, renderSession, renderToolCall } from "../render/summary.ts";
import { inert } from "../render/terminal-text.ts";
import { print } from "./output.ts";

/** Shows a session as it happens: who the agent is, then its replies with their tool calls. */
export class ReplyPrinter {
  private introduced = false;
  /** Waits for the turn's first output, so that a turn that fails at once shows no empty reply. */
  private heading = "";
  private replied = false;
  private midLine = false;

  constructor(private readonly loads: boolean) {}

  readonly sink: ReplySink = {
    ready: (summary) => {
      this.introduced = true;
      print(renderSession(summary) + (this.loads ? renderReplayCount(summary) : ""));
    },
    turn: (index) => {
      this.heading += `\n--- response${index > 0 ? ` ${index + 1}` : ""} ---\n`;
    },
    text: (text) => {
      this.printHeading();
      this.midLine = !text.endsWith("\n");
      return print(inert(text));
    },
    attachment: (attachment) => this.printAside(renderAttachment(attachment)),
    toolCall: (call, change) => this.printAside(renderToolCall(call, change)),
  };

  /** What is left to print before the outcome. */
  finish(result: TalkResult): string {
    if (result.ok) this.printHeading();
    return (this.introduced ? this.endLine() : renderSession(result)) + (this.replied ? "\n" : "");
  }

  private printAside(line: string): void {
    this.printHeading();
    print(this.endLine() + line);
  }

  private printHeading(): void {
    if (this.heading === "") return;
    print(this.endLine() + this.heading);
    this.heading = "";
    this.replied = true;
  }

  private endLine(): string {
    const ending = this.midLine ? "\n" : "";
    this.midLine = false;
    return ending;
  }
}
