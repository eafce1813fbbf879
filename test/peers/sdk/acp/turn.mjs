import { answerPrompt } from "./prompts.mjs";
import { saveSession } from "./sessions.mjs";

export const textBlock = (text) => ({ type: "text", text });

export const updater = (client, sessionId) => (update) => client.notify("session/update", { sessionId, update });

/**
 * Runs one prompt, adds it to the history and returns the stop reason. `dialect` is what differs by version:
 * `update`, `sendChunk`, `announceToolCall`, `requestPermission`; `files` in version 1, `begin` in version 2.
 */
export async function runTurn(session, prompt, dialect) {
  const text = prompt.map((block) => block.text ?? "").join("");
  session.turn = new AbortController();
  const { signal } = session.turn;
  let reply = "";
  const say = (chunk) => {
    reply += chunk;
    return dialect.sendChunk(textBlock(chunk));
  };
  await dialect.begin?.();
  await answerPrompt(text, { ...dialect, session, signal, say });
  session.history.push({ role: "user", text }, { role: "agent", text: reply });
  saveSession(session);
  return signal.aborted ? "cancelled" : "end_turn";
}
