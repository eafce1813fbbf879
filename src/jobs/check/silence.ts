import { TRANSPORTS } from "../../analysis/rules/spec-pages.ts";
import { formatDuration } from "../../base/wording.ts";
import { stringify } from "../../json/stringify.ts";
import { HANDSHAKE_REVISIONS } from "../../mcp/revisions.ts";
import { callToOffer } from "../../session/guesses.ts";
import { PATIENCE_MS } from "../../session/open-peer.ts";
import type { Run } from "../../session/run.ts";
import { idOf } from "../../wire/message.ts";
import type { StdioTransport } from "../../wire/stdio-transport.ts";
import { slowStart } from "./checks/process.ts";
import type { Graded } from "./grade.ts";
import { describeStray, type Ledger } from "./ledger.ts";
import { fail, pass, type Verdict, warn } from "./verdict.ts";

const MIN_CONTROL_MS = 1000;

const LENGTH_FRAMING = {
  id: "content-length-framing",
  spec: TRANSPORTS,
  hint: "Read and write one JSON value per line. Content-Length headers belong to LSP, not to MCP or ACP.",
};
const UNFLUSHED = {
  id: "unflushed-stdout",
  spec: TRANSPORTS,
  hint: "Answer each line as it comes, and flush stdout after each answer. A host never closes stdin to get one.",
};

/** Tells apart the causes of a handshake that gets no answer, while that handshake goes on waiting. */
export class SilenceTrials {
  readonly verdicts: Graded[] = [];
  private readonly request: string;

  constructor(
    private readonly run: Run,
    private readonly ledger: Ledger,
    /** Settles when the handshake is over, either way. */
    private readonly opened: Promise<unknown>,
  ) {
    // Even a refusal shows that the request was read, so the protocol need not be the right one.
    const { options } = run.plan;
    const { protocol } = options;
    const call = callToOffer(
      protocol === "acp" ? { protocol, version: 1 } : { protocol: "mcp", version: HANDSHAKE_REVISIONS[0] },
      options,
    );
    this.request = stringify({ jsonrpc: "2.0", id: 1, ...call });
  }

  /** Stops the run once it has proved a cause. */
  async conduct(): Promise<void> {
    const { run, ledger, opened } = this;
    const patienceMs = Math.min(PATIENCE_MS, run.watchdog.remainingMs / 4);
    if ((await run.waitFor(opened, patienceMs)) || ledger.asked.some(({ heard }) => heard)) return;
    const [header] = ledger.headers.values();
    if (header)
      return this.convict(
        LENGTH_FRAMING,
        fail("The peer answers behind a Content-Length header.", { lines: [header.line] }),
      );
    const stray = ledger.lastStray;
    if (stray && (idOf(stray.response) ?? "null") !== "null") {
      const hint = "Answer each request with its id unchanged in type and digits.";
      return run.giveUp(`The handshake, with id 1, got ${describeStray(stray)}.`, { side: "peer", hint });
    }
    const started = run.recorder.now();
    const framed = this.startChild(
      "Content-Length framing",
      `Content-Length: ${Buffer.byteLength(this.request)}\r\n\r\n${this.request}`,
    );
    const closed = this.startChild("closing stdin after the request", `${this.request}\n`);
    void closed.transport.close("patient");
    const either = run.when(() => !!(framed.answer() ?? closed.answer()));
    await run.waitFor(Promise.race([opened, either]), 2 * patienceMs);
    const [byHeader, byEof] = [framed.answer(), closed.answer()];
    void framed.transport.close("hurried");
    if (await run.waitFor(opened, 0)) return;
    if (!byHeader && !byEof) {
      this.verdicts.push(
        {
          check: LENGTH_FRAMING,
          verdict: pass("Not the cause: a Content-Length header gets no answer either.", framed),
        },
        { check: UNFLUSHED, verdict: pass("Not the cause: closing stdin brings no answer either.", closed) },
      );
      return;
    }
    // A peer that is slow only on its first start would now answer a plain line too.
    const controlMs = Math.max(MIN_CONTROL_MS, 2 * (run.recorder.now() - started));
    const control = this.startChild("a plain line again, for comparison", `${this.request}\n`);
    const answered = await run.waitFor(Promise.race([opened, run.when(() => !!control.answer())]), controlMs);
    void control.transport.close("hurried");
    if (answered) {
      const line = control.answer();
      const verdict = warn("A later start answered while the first was still silent.", control, {
        lines: line ? [line] : [],
      });
      this.verdicts.push({ check: slowStart, verdict });
      return;
    }
    const message = byHeader
      ? "The peer answers only a request behind a Content-Length header"
      : "The peer answers only once its stdin is closed";
    const evidence = byHeader ? [...framed.lines, byHeader] : [...closed.lines, byEof as number];
    const verdict = fail(`${message}; a plain line got nothing in ${formatDuration(run.recorder.now())}.`, {
      lines: evidence,
    });
    this.convict(byHeader ? LENGTH_FRAMING : UNFLUSHED, verdict);
  }

  private startChild(trial: string, text: string) {
    const { run, ledger } = this;
    const transport = run.connect(`check; there is no answer yet; trying ${trial}`).transport as StdioTransport;
    const conn = run.connections.length;
    void transport.sendBytes(Buffer.from(text), { deliberate: true });
    /** The line of its answer. A body behind a header has no newline, and so is not yet a frame. */
    const answer = (): number | undefined => (ledger.headers.get(conn) ?? ledger.find(conn, "1")?.heard?.entry)?.line;
    return { transport, answer, lines: [ledger.lastSent] };
  }

  private convict(check: Graded["check"], verdict: Verdict): void {
    this.verdicts.push({ check, verdict });
    this.run.giveUp(verdict.message, { side: "peer", hint: check.hint });
  }
}
