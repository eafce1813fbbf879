import { agent, assertSupportedMcpServers } from "@agentclientprotocol/sdk/experimental/v2";
import { announceCommandsSoon } from "./commands.mjs";
import { describeOptions, setOption } from "./config-options.mjs";
import { AGENT_INFO, AUTH_METHOD_ID, logIn, logOut } from "./identity.mjs";
import * as sessions from "./sessions.mjs";
import { runTurn, textBlock, updater } from "./turn.mjs";

const MCP_TRANSPORTS = { stdio: {}, http: {} };

const optionsOf = (session) => ({ configOptions: describeOptions(session.values, 2) });
const messageIdAt = (index) => `message-${index}`;
const state = (name, fields) => ({ sessionUpdate: "state_update", state: name, ...fields });

export function createV2Agent() {
  return agent({ name: AGENT_INFO.name })
    .onRequest("initialize", initialize)
    .onRequest("auth/login", ({ params }) => logIn(params.methodId))
    .onRequest("auth/logout", logOut)
    .onRequest("session/new", create)
    .onRequest("session/list", sessions.listSessions)
    .onRequest("session/resume", resume)
    .onRequest("session/close", ({ params }) => sessions.closeSession(params.sessionId))
    .onRequest("session/set_config_option", configure)
    .onRequest("session/prompt", prompt)
    .onNotification("session/cancel", ({ params }) => sessions.cancelTurn(params.sessionId));
}

function initialize() {
  return {
    protocolVersion: 2,
    info: AGENT_INFO,
    capabilities: { session: { mcp: MCP_TRANSPORTS } },
    authMethods: [{ type: "agent", methodId: AUTH_METHOD_ID, name: "Token" }],
  };
}

function create({ params, client }) {
  assertSupportedMcpServers(params.mcpServers, MCP_TRANSPORTS);
  const session = sessions.newSession(params);
  announceCommandsSoon(updater(client, session.id), 2);
  return { sessionId: session.id, ...optionsOf(session) };
}

async function resume({ params, client }) {
  assertSupportedMcpServers(params.mcpServers, MCP_TRANSPORTS);
  const session = sessions.reopenSession(params);
  const update = updater(client, session.id);
  if (params.replayFrom) {
    for (const [index, { role, text }] of session.history.entries()) {
      await update({ sessionUpdate: `${role}_message`, messageId: messageIdAt(index), content: [textBlock(text)] });
    }
    await update({ sessionUpdate: "replay_complete" });
  }
  // The snapshot repeats an old stop reason, which a client must not take for the end of its next turn.
  await update(state("idle", session.history.length > 0 ? { stopReason: "end_turn" } : {}));
  return optionsOf(session);
}

function configure({ params }) {
  const session = sessions.getSession(params.sessionId);
  setOption(session.values, params);
  sessions.saveSession(session);
  return optionsOf(session);
}

/** Answers with a receipt at once; the turn goes on, and ends with an idle state. */
function prompt({ params, client }) {
  const { sessionId } = params;
  const session = sessions.getSession(sessionId);
  const update = updater(client, sessionId);
  const messageId = messageIdAt(session.history.length);
  const replyId = messageIdAt(session.history.length + 1);
  runTurn(session, params.prompt, {
    update,
    async begin() {
      await new Promise(setImmediate);
      await update({ sessionUpdate: "user_message", messageId, content: params.prompt });
      await update(state("running"));
    },
    sendChunk: (content) => update({ sessionUpdate: "agent_message_chunk", messageId: replyId, content }),
    announceToolCall: (toolCall) => update({ sessionUpdate: "tool_call_update", ...toolCall }),
    async requestPermission(toolCall, options) {
      await update(state("requires_action"));
      const request = { sessionId, title: toolCall.title, subject: { type: "tool_call", toolCall }, options };
      return client.request("session/request_permission", request).finally(() => update(state("running")));
    },
  })
    .then((stopReason) => update(state("idle", { stopReason })))
    .catch((error) => console.error(`turn failed: ${error.message}`));
  return { messageId };
}
