import { agent } from "@agentclientprotocol/sdk";
import { announceCommandsSoon } from "./commands.mjs";
import { describeOptions, setOption } from "./config-options.mjs";
import { AGENT_INFO, AUTH_METHOD_ID, logIn } from "./identity.mjs";
import { cancelTurn, closeSession, getSession, newSession, reopenSession, saveSession } from "./sessions.mjs";
import { runTurn, textBlock, updater } from "./turn.mjs";

const canLoad = process.env.SDK_AGENT_NO_LOAD !== "1";

const optionsOf = (session) => ({ configOptions: describeOptions(session.values, 1) });

export function createV1Agent() {
  const app = agent({ name: AGENT_INFO.name })
    .onRequest("initialize", initialize)
    .onRequest("authenticate", ({ params }) => logIn(params.methodId))
    .onRequest("session/new", create)
    .onRequest("session/resume", ({ params }) => optionsOf(reopenSession(params)))
    .onRequest("session/close", ({ params }) => closeSession(params.sessionId))
    .onRequest("session/set_config_option", configure)
    .onRequest("session/prompt", prompt)
    .onNotification("session/cancel", ({ params }) => cancelTurn(params.sessionId));
  return canLoad ? app.onRequest("session/load", load) : app;
}

function initialize() {
  return {
    protocolVersion: 1,
    agentInfo: AGENT_INFO,
    agentCapabilities: {
      loadSession: canLoad,
      mcpCapabilities: { http: true, sse: true },
      sessionCapabilities: { resume: {}, close: {} },
    },
    authMethods: [{ id: AUTH_METHOD_ID, name: "Token" }],
  };
}

function create({ params, client }) {
  const session = newSession(params);
  announceCommandsSoon(updater(client, session.id), 1);
  return { sessionId: session.id, ...optionsOf(session) };
}

async function load({ params, client }) {
  const session = reopenSession(params);
  const update = updater(client, session.id);
  for (const { role, text } of session.history) {
    await update({ sessionUpdate: `${role}_message_chunk`, content: textBlock(text) });
  }
  return optionsOf(session);
}

function configure({ params }) {
  const session = getSession(params.sessionId);
  setOption(session.values, params);
  saveSession(session);
  return optionsOf(session);
}

async function prompt({ params, client }) {
  const { sessionId } = params;
  const update = updater(client, sessionId);
  const request = (method, fields) => client.request(method, { sessionId, ...fields });
  const stopReason = await runTurn(getSession(sessionId), params.prompt, {
    update,
    sendChunk: (content) => update({ sessionUpdate: "agent_message_chunk", content }),
    announceToolCall: (toolCall) => update({ sessionUpdate: "tool_call", ...toolCall }),
    requestPermission: (toolCall, options) => request("session/request_permission", { toolCall, options }),
    // Sent even when the client did not advertise them, so that tests can see its refusal.
    files: {
      read: (path) => request("fs/read_text_file", { path }).then(({ content }) => content),
      write: (path, content) => request("fs/write_text_file", { path, content }).then(() => "written"),
    },
  });
  return { stopReason };
}
