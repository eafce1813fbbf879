import { UsageError } from "../../base/errors.ts";
import type { SendOptions } from "../../jobs/send/send.ts";
import type { SendSink } from "../../jobs/send/sender.ts";
import type { Entry } from "../../recording/entry.ts";
import { wireLine } from "../../recording/line-bytes.ts";
import { renderEntry } from "../../render/entry-line.ts";
import { renderOutcome } from "../../render/summary.ts";
import { inert } from "../../render/terminal-text.ts";
import { resolveTarget } from "../../targets/resolve.ts";
import type { CommandSpec } from "../command.ts";
import { addTarget, type RunFlags } from "../flags.ts";
import { note, print, printToStderr } from "../output.ts";
import { conclude, runSink } from "../run-sink.ts";
import { stdinLines } from "../stdin-lines.ts";
import { duration, jsonValue } from "../values.ts";

type Flags = RunFlags & SendOptions;

export const SEND: CommandSpec = {
  name: "send",
  summary: "send any request by hand, and print the peer's own bytes",
  page: "mcp-test.md",
  examples: [
    `send demo-mcp --method resources/read --params '{"uri":"demo://about"}'`,
    "send --no-handshake my-agent < frames.jsonl",
  ],
  define(command, invocation) {
    command
      .optionsGroup("Request:")
      .option("--method <name>", "the method (default: read lines from stdin)")
      .option("--params <json>", "its params, sent as typed", jsonValue)
      .option("--notify", "send it as a notification")
      .option("--no-handshake", "send nothing of wiredbg's own")
      .option("--new-session", "open an ACP session first, and add its sessionId to the params")
      .option("--linger <duration>", "keep listening this long after the last answer", duration);
    addTarget(command).action(async (name: string | undefined, flags: Flags) => {
      const fromStdin = flags.method === undefined;
      if (fromStdin && (flags.params || flags.notify)) throw new UsageError("--params and --notify need --method.");
      if (fromStdin && flags.permission === "ask")
        throw new UsageError("stdin cannot serve both lines and --permission ask.");
      const { send } = await import("../../jobs/send/send.ts");
      const target = await resolveTarget({ ...flags, nameOrUrl: name, argv: invocation.argv });
      if (fromStdin && process.stdin.isTTY) note("Type one JSON-RPC message a line, and Ctrl-D to end.");
      const sink = { ...(await runSink(flags)), received: flags.json ? undefined : printerFor(flags) };
      const options = { ...flags, lines: fromStdin ? stdinLines() : undefined };
      const result = await send(target, options, sink, invocation.signal).finally(
        () => fromStdin && process.stdin.destroy(),
      );
      const noteworthy = !result.ok || result.findings.some(({ severity }) => severity !== "info");
      if (!flags.json && noteworthy) printToStderr(`jsonl:            ${result.jsonl}\n${renderOutcome(result)}`);
      conclude(result, flags, () => "");
    });
  },
};

/** Of one request, stdout gets only the answer, so that jq can take it. */
function printerFor({ method, verbose }: Flags): SendSink["received"] {
  return (entry, holdsResponse) => {
    if (holdsResponse || method === undefined) return print(lineOf(entry));
    if (!verbose) printToStderr(renderEntry(entry));
    return undefined;
  };
}

function lineOf(entry: Entry): string | Buffer {
  // An HTTP body need not end in a newline.
  const line = wireLine({ ...entry, eol: entry.eol === "none" && !entry.piece ? undefined : entry.eol });
  return process.stdout.isTTY ? inert(line.toString()) : line;
}
