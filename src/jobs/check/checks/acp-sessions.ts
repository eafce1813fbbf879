import { newSessionCall } from "../../../acp/calls.ts";
import { callToSet, Settings } from "../../../acp/settings.ts";
import { asksForLogin } from "../../../analysis/login-errors.ts";
import { acpPage } from "../../../analysis/rules/spec-pages.ts";
import { asObject, asString, type JsonObject } from "../../../json/value.ts";
import { AcpSession } from "../../../session/acp-session.ts";
import { RunStopped } from "../../../session/run.ts";
import { type Call, ERROR_CODES } from "../../../wire/message.ts";
import { configure } from "../../prompt.ts";
import { type Answer, answerIn } from "../channel.ts";
import type { Examiner, Session } from "../examiner.ts";
import type { Asked } from "../ledger.ts";
import { type Check, Decided, fail, pass, skip, type Verdict, warn } from "../verdict.ts";
import { describeListing, readPages } from "./lists.ts";

export function openingOfSession({ run, dialect }: Examiner): Call {
  return newSessionCall(run.workdir.path, [], Number(dialect.version));
}

/** Ends the check if the agent wants a login. That is no fault, unless the user asked for turns. */
export function refuseWithoutLogin({ run, options }: Examiner, { error, said, lines }: Answer): void {
  if (!error || !asksForLogin(error.code, error.message, true)) return;
  const hint = "Log in with the agent's own command, put its key in the environment, or use --auth.";
  if (options.prompts.length > 0) run.fail(`No turn can run: ${said}`, { status: "auth_required", side: "peer", hint });
  throw new Decided(skip(`The agent wants a login: ${said}`, { lines }));
}

async function openSession(examiner: Examiner): Promise<Session> {
  const { run, ledger, channel, options } = examiner;
  const driver = new AcpSession(run, channel.peer);
  try {
    await driver.open([]);
    await configure(driver, options);
  } catch (error) {
    if (!(error instanceof RunStopped) || run.stopped.aborted) throw error;
    const refusal = answerIn(ledger.asked.at(-1) as Asked);
    refuseWithoutLogin(examiner, refusal);
    throw new Decided(fail(refusal.said, refusal));
  }
  const opened = answerIn(ledger.asked.findLast(({ exchange }) => exchange.method === "session/new") as Asked);
  examiner.session = { id: driver.sessionId, channel, opened, turns: 0 };
  return examiner.session;
}

/** The session that checks share; a new one if its child is gone. */
export async function sessionOf(examiner: Examiner): Promise<Session> {
  const { session, channel } = examiner;
  if (!session) throw new Decided(skip("Needs a session."));
  return session.channel === channel ? session : openSession(examiner);
}

function advertises({ channel, dialect }: Examiner, feature: "list" | "resume" | "close" | "delete"): boolean {
  const { agentCapabilities, capabilities } = channel.peer.greeting;
  if (dialect.version === 1) return !!asObject(asObject(agentCapabilities).sessionCapabilities)[feature];
  const { session } = asObject(capabilities);
  return !!(feature === "delete" ? asObject(session).delete : session);
}

const sessionNew: Check = {
  id: "session-new",
  spec: [acpPage("session-setup")],
  hint: "Answer session/new with a sessionId that no other session has.",
  rules: ["acp-session-id-reused"],
  eras: ["acp"],
  async run(examiner) {
    const other = await openSession(examiner);
    const { id, opened } = await openSession(examiner);
    if (id === other.id) return fail("Two sessions got the same id.", other.opened, opened);
    return pass("Two sessions got ids of their own.", other.opened, opened);
  },
};

const setOption: Check = {
  id: "session-set",
  spec: [acpPage("session-config-options"), acpPage("session-modes")],
  hint: "Accept each value that you offer, and answer session/set_config_option with all options.",
  eras: ["acp"],
  async run(examiner) {
    const { id, channel, opened } = await sessionOf(examiner);
    const { model, mode, set } = examiner.options;
    if (model ?? mode ?? set) return pass("It took the settings that were asked for.", opened);
    const version = Number(examiner.dialect.version);
    const settings = new Settings();
    settings.absorb(opened.result);
    // Setting what is set already changes nothing that the agent might keep.
    const option = settings.options.find(({ current, values }) => values.includes(String(current)));
    const { current } = settings.choice("mode");
    const call = option
      ? callToSet(option, String(option.current), version)
      : current && settings.callToChoose("mode", current, version);
    if (!call) return skip("It offers no options and no modes.");
    const answer = await channel.ask({ ...call, params: { sessionId: id, ...call.params } }, "work");
    return (answer.error ? fail : pass)(`With its current value, ${answer.said}`, answer);
  },
};

const sessionList: Check = {
  id: "session-list",
  spec: [acpPage("session-list")],
  hint: "Serve session/list, and leave nextCursor out of the last page; or do not advertise it.",
  eras: ["acp"],
  async run(examiner) {
    if (!advertises(examiner, "list")) return skip("Not advertised.");
    const { channel } = await sessionOf(examiner);
    // By folder, which keeps the user's other sessions out of the recording.
    const listing = await readPages(
      channel,
      { method: "session/list", params: { cwd: examiner.run.workdir.path } },
      "sessions",
    );
    const { last } = listing;
    if (last.error) return fail(`It is advertised, but ${last.said}`, last);
    if (asString(last.result.nextCursor) !== undefined) return fail("A cursor repeats, so the list never ends.", last);
    return pass(describeListing(listing, "session"), last);
  },
};

/** Calls an advertised method on the session of this run, and on no other. */
function sessionMethod(feature: "resume" | "close" | "delete", page: string): Check {
  const method = `session/${feature}`;
  return {
    id: `session-${feature}`,
    spec: [acpPage(page)],
    hint: `Serve ${method}, or do not advertise it.`,
    eras: ["acp"],
    async run(examiner): Promise<Verdict> {
      if (!advertises(examiner, feature)) return skip("Not advertised.");
      const { id, channel, turns } = await sessionOf(examiner);
      const params: JsonObject = { sessionId: id, ...(feature === "resume" && openingOfSession(examiner).params) };
      // Many agents store a session only at its first turn.
      const unstored = turns === 0 && feature !== "close";
      const answer = await channel.ask({ method, params, deliberate: unstored }, "work");
      if (!answer.error) return pass(answer.said, answer);
      if (answer.error.code === ERROR_CODES.methodNotFound) return fail(`It is advertised, but ${answer.said}`, answer);
      return unstored
        ? skip(`Needs --prompt. For a session with no turn, ${answer.said}`, answer)
        : warn(answer.said, answer);
    },
  };
}

export const ACP_SESSION_CHECKS: Check[] = [sessionNew, setOption, sessionList];

export const SESSION_END_CHECKS: Check[] = [
  sessionMethod("resume", "session-setup"),
  sessionMethod("close", "session-setup"),
  sessionMethod("delete", "session-delete"),
];
