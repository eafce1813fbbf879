import { mcpPage, statelessMcpPage } from "../../../analysis/rules/spec-pages.ts";
import { asObject, type JsonObject, objectsIn } from "../../../json/value.ts";
import type { List } from "../../../mcp/lists.ts";
import { ERROR_CODES } from "../../../wire/message.ts";
import type { Probe } from "../channel.ts";
import type { Examiner } from "../examiner.ts";
import { describeAnswer, linesOf } from "../ledger.ts";
import { type Check, type Era, fail, MCP, pass, skip, warn } from "../verdict.ts";

const NO_SUCH = "wiredbg-no-such-item";
const NO_SUCH_URI = `wiredbg://${NO_SUCH}`;
const ACKNOWLEDGE_MS = 5000;
const HANDSHAKE_ERA: Era[] = ["mcp-handshake"];

const ping: Check = {
  id: "ping",
  spec: [mcpPage("basic/utilities/ping")],
  hint: "Answer ping with {}. Hosts restart a server that does not.",
  eras: HANDSHAKE_ERA,
  rules: ["ping-refused"],
  async run({ channel }) {
    const answer = await channel.ask({ method: "ping", params: {} });
    return (answer.error ? fail : pass)(answer.said, answer);
  },
};

function itemsOf({ listings }: Examiner, name: List["name"]): JsonObject[] {
  return [...listings].find(([list]) => list.name === name)?.[1].items ?? [];
}

/** Asks for what a capability promises. A guess at the params may be refused, but not the method. */
function feature(
  method: string,
  page: string,
  eras: Era[],
  plan: (examiner: Examiner) => Omit<Probe, "method"> | false,
): Check {
  return {
    id: method.replace("/", "-").replace(/[A-Z]/, (capital) => `-${capital.toLowerCase()}`),
    spec: [mcpPage(page)],
    hint: `Serve ${method}, or do not advertise it.`,
    eras,
    async run(examiner) {
      const probe = plan(examiner);
      if (!probe) return skip("Not advertised.");
      const answer = await examiner.channel.ask({ method, ...probe }, "work");
      const refused = probe.deliberate ? answer.error?.code === ERROR_CODES.methodNotFound : answer.error;
      if (refused) return warn(`It is advertised, but ${answer.said}`, answer);
      return pass(probe.deliberate ? `For something that does not exist, ${answer.said}` : answer.said, answer);
    },
  };
}

const guess = (params: JsonObject): Omit<Probe, "method"> => ({ params, deliberate: true });

// An item that does not exist proves the method, and keeps the user's data out of the recording.
const getPrompt = feature(
  "prompts/get",
  "server/prompts",
  MCP,
  ({ capabilities }) => !!capabilities.prompts && guess({ name: NO_SUCH }),
);

const readResource = feature(
  "resources/read",
  "server/resources",
  MCP,
  ({ capabilities }) => !!capabilities.resources && guess({ uri: NO_SUCH_URI }),
);

const subscribe = feature("resources/subscribe", "server/resources", HANDSHAKE_ERA, (examiner) => {
  if (!asObject(examiner.capabilities.resources).subscribe) return false;
  const uri = itemsOf(examiner, "resources")[0]?.uri;
  return uri === undefined ? guess({ uri: NO_SUCH_URI }) : { params: { uri } };
});

const complete = feature("completion/complete", "server/utilities/completion", MCP, (examiner) => {
  if (!examiner.capabilities.completions) return false;
  const prompt = itemsOf(examiner, "prompts").find((item) => objectsIn(item.arguments).length > 0);
  const argument = { name: objectsIn(prompt?.arguments)[0]?.name ?? NO_SUCH, value: "" };
  return { params: { ref: { type: "ref/prompt", name: prompt?.name ?? NO_SUCH }, argument }, deliberate: !prompt };
});

const setLevel = feature(
  "logging/setLevel",
  "server/utilities/logging",
  HANDSHAKE_ERA,
  ({ capabilities }) => !!capabilities.logging && { params: { level: "info" } },
);

const listTasks = feature(
  "tasks/list",
  "basic/utilities/tasks",
  HANDSHAKE_ERA,
  ({ capabilities }) => !!asObject(capabilities.tasks).list && { params: {} },
);

const listen: Check = {
  id: "subscriptions-listen",
  spec: [statelessMcpPage("basic/patterns/subscriptions")],
  hint: "Acknowledge subscriptions/listen at once, or do not advertise listChanged.",
  eras: ["mcp-stateless"],
  async run({ run, channel, capabilities }) {
    const changing = ["tools", "prompts", "resources"].filter((name) => asObject(capabilities[name]).listChanged);
    if (changing.length === 0) return skip("Not advertised.");
    const notifications = Object.fromEntries(changing.map((name) => [`${name}ListChanged`, true]));
    const lines: number[] = [];
    run.analysis.attach({
      notification: ({ value }, { line }) =>
        value.method === "notifications/subscriptions/acknowledged" && lines.push(line),
    });
    const pending = channel.send({ method: "subscriptions/listen", params: { notifications } });
    await run.waitFor(Promise.race([pending.over, run.when(() => lines.length > 0)]), ACKNOWLEDGE_MS);
    const asked = channel.recordOf(pending);
    if (!asked || channel.peer.connection.gone) throw channel.death();
    if (!asked.heard) channel.cancel(pending);
    if (lines.length > 0) return pass("subscriptions/listen was acknowledged.", linesOf(asked), { lines });
    return (asked.heard ? warn : fail)(`Without an acknowledgement, ${describeAnswer(asked)}`, linesOf(asked));
  },
};

export const MCP_FEATURE_CHECKS: Check[] = [
  getPrompt,
  readResource,
  subscribe,
  complete,
  setLevel,
  listTasks,
  listen,
  ping,
];
