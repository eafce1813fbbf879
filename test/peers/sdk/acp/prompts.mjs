import { once } from "node:events";

// Neither the order nor the ids hint at the kind, so a client has to choose by `kind`.
const PERMISSION_OPTIONS = [
  { optionId: "opt-c", name: "Never", kind: "reject_always" },
  { optionId: "opt-a", name: "Always", kind: "allow_always" },
  { optionId: "opt-d", name: "Not now", kind: "reject_once" },
  { optionId: "opt-b", name: "This time", kind: "allow_once" },
];

const describeError = (error) => `error ${error.code ?? error.message}`;

/** Does what the prompt's text asks. `turn` hides the protocol version: see turn.mjs. */
export function answerPrompt(text, turn) {
  if (text === "settings") return reportSettings(turn);
  if (text === "permission") return askPermission(turn);
  if (text === "hang") return hang(turn);
  if (text === "call") return callFirstTool(turn).catch(describeError).then(turn.say);

  const [, verb, path, content = ""] = /^(read|write) (\S+)(?: (.*))?$/s.exec(text) ?? [];
  if (verb && turn.files) return turn.files[verb](path, content).catch(describeError).then(turn.say);
  return echo(text, turn);
}

function reportSettings({ session, say }) {
  return say(JSON.stringify({ ...session.values, cwd: session.cwd, mcpServers: session.mcpServers }));
}

async function askPermission(turn) {
  const toolCallId = `call-${turn.session.history.length}`;
  const toolCall = { toolCallId, title: "touch made.txt", kind: "execute", status: "pending" };
  await turn.announceToolCall(toolCall);
  const outcome = await turn.requestPermission(toolCall, PERMISSION_OPTIONS).then(chosenKind, describeError);
  const status = outcome.startsWith("allow_") ? "completed" : "failed";
  await turn.update({ sessionUpdate: "tool_call_update", toolCallId, status });
  await turn.say(`outcome:${outcome}`);
}

function chosenKind({ outcome }) {
  if (outcome.outcome !== "selected") return outcome.outcome;
  return PERMISSION_OPTIONS.find(({ optionId }) => optionId === outcome.optionId)?.kind ?? "not offered";
}

async function hang({ say, signal }) {
  await say("working");
  if (!signal.aborted) await once(signal, "abort");
}

async function callFirstTool({ session }) {
  if (session.mcpClients.length === 0) return "no MCP server";
  const { client, tools } = await session.mcpClients[0];
  const { content } = await client.callTool({ name: tools[0].name, arguments: {} });
  return content.map((block) => block.text ?? "").join("");
}

async function echo(text, { say }) {
  for (const chunk of ["echo", ": ", text]) await say(chunk);
}
