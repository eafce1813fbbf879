import type { Finding } from "../../analysis/findings.ts";
import { LIFECYCLE } from "../../analysis/rules/spec-pages.ts";
import { UsageError } from "../../base/errors.ts";
import { didYouMean } from "../../base/nearest.ts";
import { describeOffer } from "../../session/guesses.ts";
import type { Peer } from "../../session/open-peer.ts";
import type { RunSink } from "../../session/options.ts";
import { type Run, RunStopped } from "../../session/run.ts";
import { missingNpxPackage } from "../../targets/installed.ts";
import type { Target } from "../../targets/target.ts";
import { PeerGone } from "../../wire/connection.ts";
import { talk } from "../talk.ts";
import { describeRun, type TalkResult } from "../talk-result.ts";
import { CHECKS } from "./checks/index.ts";
import { type CheckOptions, Examiner } from "./examiner.ts";
import { type CheckRow, type Graded, grade } from "./grade.ts";
import { Ledger, linesOf } from "./ledger.ts";
import { SilenceTrials } from "./silence.ts";
import { type Check, type CheckStatus, Decided, fail, pass, skip, type Verdict } from "./verdict.ts";

export interface CheckSink extends RunSink {
  checking?(id: string): void;
}

export interface CheckResult extends TalkResult {
  checks: CheckRow[];
  counts: Record<CheckStatus, number>;
}

const STUCK_MS = 1000;

const HANDSHAKE = { id: "handshake", spec: LIFECYCLE, hint: "No other check can run until this one passes." };

export async function check(
  target: Target,
  options: CheckOptions,
  sink: CheckSink,
  signal: AbortSignal,
): Promise<CheckResult> {
  if (options.toolArgs && options.tool === undefined) throw new UsageError("--tool-args needs --tool.");
  if (options.prompts.length > 2) throw new UsageError("check takes two prompts at most: one to run, one to cancel.");
  const ids = CHECKS.map(({ id }) => id);
  const unknown = options.skip?.find((id) => !ids.includes(id));
  if (unknown !== undefined) throw new UsageError(`There is no check "${unknown}" to skip.${didYouMean(unknown, ids)}`);
  const graded: Graded[] = [];
  let trials: Graded[] = [];
  const run = await talk({ command: "check", target, options, sink, signal }, async (run, open) => {
    const ledger = run.analysis.attach(new Ledger(run.analysis.http));
    const opening = open();
    const opened = Promise.allSettled([opening]);
    // Two npx processes that install one package at once can corrupt its folder.
    if (!target.remote && !missingNpxPackage(run.launch)) {
      const silence = new SilenceTrials(run, ledger, opened);
      trials = silence.verdicts;
      await silence.conduct();
    }
    const peer = await opening;
    trials = [];
    refuseForeignOptions(run, peer, options);
    const examiner = new Examiner(run, ledger, options, peer);
    graded.push({
      check: HANDSHAKE,
      verdict: pass(`It speaks ${describeOffer(peer.dialect)}.`, linesOf(examiner.opening)),
    });
    await examine(examiner, sink, graded);
  });
  return report(run, graded, trials);
}

function refuseForeignOptions(run: Run, { dialect }: Peer, { tool, prompts, auth }: CheckOptions): void {
  const acpFlag = prompts.length > 0 ? "--prompt" : auth !== undefined && "--auth";
  const message =
    dialect.protocol === "acp"
      ? tool !== undefined && "--tool is for MCP servers, and this is an ACP agent."
      : acpFlag && `${acpFlag} is for ACP agents, and this is an MCP server.`;
  if (message) run.fail(message, { usage: true, hint: "Leave it out." });
}

async function examine(examiner: Examiner, sink: CheckSink, graded: Graded[]): Promise<void> {
  const { run, era, dialect } = examiner;
  let sighted = new Set<Finding>();
  run.analysis.findings.listener = (finding) => sighted.add(finding);
  // If the peer cannot be started again, the first check that needs it says so.
  await examiner.findEcho().catch((error) => {
    if (!(error instanceof Decided)) throw error;
  });
  for (const check of CHECKS.filter(({ eras }) => eras?.includes(era) ?? true)) {
    if (examiner.options.skip?.includes(check.id)) {
      graded.push({ check: { ...check, overrules: true }, verdict: skip("Left out by --skip.") });
      continue;
    }
    sink.checking?.(check.id);
    const started = run.recorder.now();
    sighted = new Set();
    const verdict = await verdictOf(check, examiner);
    // ACP 2 is a preview, and what it says of sessions still changes.
    const preview = dialect.version === 2 && check.eras !== undefined;
    if (verdict.status === "fail" && (check.advisory || preview)) verdict.status = "warn";
    if (verdict.status === "pass") examiner.passed.add(check.id);
    graded.push({ check, verdict, ms: run.recorder.now() - started, sighted: [...sighted] });
  }
}

async function verdictOf(check: Check, examiner: Examiner): Promise<Verdict> {
  const { run, ledger } = examiner;
  if (check.stdioOnly && run.plan.target.remote) return skip("Only for stdio.");
  if (run.stopped.aborted) return skip("The run was stopped before it.");
  const started = run.recorder.now();
  try {
    if (check.alone) return await check.run(examiner);
    await examiner.ready(`before ${check.id}`);
    examiner.channel.advisory = check.advisory ?? false;
    const sentBefore = ledger.lastSent;
    const verdict = await check.run(examiner);
    // A peer may answer properly and die afterwards.
    if (ledger.lastSent > sentBefore && verdict.status !== "fail") await examiner.channel.confirmAlive();
    return verdict;
  } catch (error) {
    if (error instanceof Decided) return error.verdict;
    if (error instanceof PeerGone) return examiner.channel.death().verdict;
    if (!(error instanceof RunStopped)) throw error;
    const cause = run.analysis.findings.failure()?.message ?? "The run was stopped during it.";
    // A check that had only just begun is not what used up the time.
    const stuck = run.stopReason === "timeout" && run.recorder.now() - started >= STUCK_MS;
    return (stuck ? fail : skip)(cause);
  }
}

function report(run: Run, graded: Graded[], trials: Graded[]): CheckResult {
  const described = describeRun(run);
  const { findings, protocol } = described;
  const opened = graded.length > 0;
  const checks = opened ? grade(graded, findings, protocol) : gradeUnopened(described, trials);
  const named = (...statuses: CheckStatus[]): string[] =>
    checks.filter(({ status }) => statuses.includes(status)).map(({ id }) => id);
  const count = (status: CheckStatus): number => named(status).length;
  const counts = { pass: count("pass"), warn: count("warn"), fail: count("fail"), skip: count("skip") };
  if (!opened || run.stopReason) return { ...described, checks, counts };
  // A finding that would end another command's run is one row here, and the run goes on.
  const failed = run.plan.options.strict ? named("fail", "warn") : named("fail");
  const ok = failed.length === 0;
  const error = ok ? null : `${run.plan.options.strict ? "--strict" : "Failed"}: ${failed.join(", ")}.`;
  return { ...described, ok, status: ok ? "ok" : "failed", error, checks, counts };
}

function gradeUnopened({ error, status, close_reason, findings, protocol }: TalkResult, trials: Graded[]): CheckRow[] {
  const peersFault = status !== "auth_required" && ["failed", "timeout"].includes(close_reason);
  const lines = findings.filter(({ message }) => error?.includes(message)).map(({ line }) => line);
  const verdict = peersFault ? fail("No handshake succeeded.", { lines }) : skip(error ?? "", { lines });
  // Without a handshake the findings are the explanation, and are shown whole.
  return grade([{ check: HANDSHAKE, verdict }, ...trials], [], protocol).slice(0, -1);
}
