import { PassThrough } from "node:stream";
import { setImmediate as tick } from "node:timers/promises";
import { replay } from "../../src/jobs/replay/replay.ts";

const source = (message) => (typeof message === "string" ? message : JSON.stringify({ jsonrpc: "2.0", ...message }));

export const sent = (message, more) => ({ direction: "sent", frame: source(message), ...more });
export const got = (message, more) => ({ direction: "received", frame: source(message), ...more });
export const exit = (meta) => ({ direction: "meta", event: "exit", meta });
export const call = (id, name, args, _meta) => ({ id, method: "tools/call", params: { name, arguments: args, _meta } });
export const text = (value) => ({ content: [{ type: "text", text: value }] });

/** Writes entries as a recording. A frame is JSON text, so that it can hold what JavaScript cannot. */
export function writeRecording(box, entries, name = "made.jsonl") {
  const lines = entries.map(({ frame, ...entry }, index) => {
    const head = JSON.stringify({ ts: "2027-01-02T10:00:00.000Z", t: index, ...entry });
    return frame ? `${head.slice(0, -1)},"${frame[0] === "[" ? "batch" : "frame"}":${frame}}\n` : `${head}\n`;
  });
  return box.write(name, lines.join(""));
}

/** Replays `entries` in this process. `say` sends messages in one write, and returns the lines that came back. */
export async function replaying(box, entries, options = {}) {
  const host = { stdin: new PassThrough(), stdout: new PassThrough(), stderr: new PassThrough() };
  const notes = [];
  const listening = new Promise((resolve) => host.stdin.once("resume", resolve));
  const status = replay(
    writeRecording(box, entries),
    { redact: true, ...options },
    { note: (note) => notes.push(note) },
    host,
  );
  await Promise.race([listening, status]);
  const raw = async (...messages) => {
    if (messages.length > 0) host.stdin.write(messages.map((message) => `${source(message)}\n`).join(""));
    await tick();
    return host.stdout.read(host.stdout.readableLength) ?? Buffer.alloc(0);
  };
  const say = async (...messages) => (await raw(...messages)).toString().split("\n").filter(Boolean).map(JSON.parse);
  return { host, notes, status, raw, say, end: () => host.stdin.end() && status };
}
