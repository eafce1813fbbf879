import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { RequestError } from "@agentclientprotocol/sdk";
import { DEFAULT_VALUES } from "./config-options.mjs";
import { requireLogin } from "./identity.mjs";
import { connectAll } from "./mcp-clients.mjs";

const store = process.env.SDK_AGENT_STORE;
const live = new Map();

const fileOf = (sessionId) => join(store, `${encodeURIComponent(sessionId)}.json`);

export function newSession(params) {
  requireLogin();
  const session = activate({ id: randomUUID(), values: { ...DEFAULT_VALUES }, history: [] }, params);
  saveSession(session);
  return session;
}

/** Takes up a session of this or an earlier process, in the folder and with the servers now given. */
export function reopenSession(params) {
  requireLogin();
  const { sessionId } = params;
  if (store && existsSync(fileOf(sessionId))) return activate(JSON.parse(readFileSync(fileOf(sessionId))), params);
  return activate(getSession(sessionId), params);
}

export function getSession(sessionId) {
  if (!live.has(sessionId)) throw RequestError.sessionNotFound(sessionId);
  return live.get(sessionId);
}

export function saveSession({ id, values, history }) {
  if (!store) return;
  mkdirSync(store, { recursive: true });
  writeFileSync(fileOf(id), JSON.stringify({ id, values, history }));
}

export function listSessions() {
  return { sessions: [...live.values()].map(({ id, cwd }) => ({ sessionId: id, cwd })) };
}

export function cancelTurn(sessionId) {
  live.get(sessionId)?.turn?.abort();
}

export function closeSession(sessionId) {
  cancelTurn(sessionId);
  live.delete(sessionId);
  return {};
}

function activate({ id, values, history }, { cwd, mcpServers = [] }) {
  const session = { id, values, history, cwd, mcpServers, mcpClients: connectAll(mcpServers) };
  live.set(id, session);
  return session;
}
