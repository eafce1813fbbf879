import { RequestError } from "@agentclientprotocol/sdk";

export const AGENT_INFO = { name: "sdk-agent", version: "1.2.3" };
export const AUTH_METHOD_ID = "token";

let loggedIn = process.env.SDK_AGENT_NEEDS_AUTH !== "1";

export function logIn(methodId) {
  if (methodId !== AUTH_METHOD_ID) throw RequestError.invalidParams({ methodId }, "unknown auth method");
  loggedIn = true;
  return {};
}

export function logOut() {
  loggedIn = false;
  return {};
}

export function requireLogin() {
  if (!loggedIn) throw RequestError.authRequired();
}
