import { describeExit } from "../../../analysis/ending.ts";
import { callOf, type Dialect, dialectOffered } from "../../../analysis/handshake.ts";
import { LIFECYCLE, statelessMcpPage, TRANSPORTS } from "../../../analysis/rules/spec-pages.ts";
import { formatDuration } from "../../../base/wording.ts";
import { STATELESS_REVISION } from "../../../mcp/revisions.ts";
import { type Asked, describeAnswer, latencyOf, linesOf } from "../ledger.ts";
import { type Check, pass, skip, warn } from "../verdict.ts";

// The shortest time that hosts have been seen to allow.
const HOST_BUDGET_MS = 10_000;

export const exitOnEof: Check = {
  id: "exit-on-eof",
  spec: TRANSPORTS,
  hint: "Exit with code 0 when stdin closes, and end child processes first.",
  stdioOnly: true,
  alone: true,
  advisory: true,
  rules: ["orphans", "unclean-exit"],
  async run(examiner) {
    await examiner.ready("before exit-on-eof");
    const { run, ledger, channel } = examiner;
    const closed = run.recorder.now();
    const facts = await channel.peer.connection.transport.close("patient");
    const { line = 0, t = closed } = ledger.exits.get(channel.conn) ?? {};
    const [how, evidence] = [describeExit(facts), { lines: [line] }];
    // The rule excuses an exit that follows a deliberate frame, as this one usually does.
    if (facts.ended_by === "stdin_eof" && facts.exit_code !== 0)
      return warn(`At EOF it ${how}.${run.analysis.clues.stderrTail(channel.conn)}`, evidence);
    return pass(`It ${how}, ${formatDuration(t - closed)} after EOF, and left nothing running.`, evidence);
  },
};

const discoverProbe: Check = {
  id: "discover-probe",
  spec: [statelessMcpPage("basic/transports/stdio")],
  hint: "Newer clients open with server/discover. Refuse it with -32601, and then take initialize.",
  eras: ["mcp-handshake"],
  stdioOnly: true,
  alone: true,
  rules: ["discover-probe-fatal"],
  overrules: true,
  async run(examiner) {
    const asked = await examiner.offer({ protocol: "mcp", version: STATELESS_REVISION });
    return (asked.heard ? pass : warn)(`As the first request, ${describeAnswer(asked)}`, linesOf(asked));
  },
};

export const slowStart: Check = {
  id: "slow-start",
  spec: LIFECYCLE,
  hint: "Hosts wait 10 to 60 s. Answer the handshake first, and download or index afterwards.",
  stdioOnly: true,
  alone: true,
  rules: ["slow-start"],
  async run(examiner) {
    const { ledger, opening } = examiner;
    const first = ledger.asked[0] as Asked;
    const exit = ledger.exits.get(1);
    // A first child that was given up on was either slow, or deaf to what it was offered.
    const givenUp = !first.heard && exit?.meta?.ended_by !== "itself";
    const offer = dialectOffered(callOf(first.exchange)) as Dialect;
    const again = givenUp ? await examiner.offer(offer) : undefined;
    const cold = first.heard ? first : opening;
    const warm = ledger.asked.findLast(
      ({ exchange, heard }) => heard && exchange.id === "1" && exchange !== cold.exchange,
    );
    const later = warm ? `, and a later start after ${formatDuration(latencyOf(warm))}` : "";
    if (again?.heard) {
      const waited = formatDuration((opening.heard?.entry.t ?? 0) - first.exchange.entry.t);
      return warn(`The first start had not answered after ${waited}${later}.`, linesOf(first), linesOf(again));
    }
    if (!warm) return skip("No second start was answered.");
    const judge = Math.max(latencyOf(cold), latencyOf(warm)) < HOST_BUDGET_MS ? pass : warn;
    return judge(
      `The first start answered after ${formatDuration(latencyOf(cold))}${later}.`,
      linesOf(cold),
      linesOf(warm),
    );
  },
};

export const START_CHECKS: Check[] = [discoverProbe, slowStart];
