import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { readRecording } from "../../src/recording/reader.ts";
import { Recorder } from "../../src/recording/recorder.ts";
import { StreamTap } from "../../src/wire/stream-tap.ts";

export const SEED = { seed: 20270102 };

export async function readBack(file) {
  const entries = [];
  const skipped = [];
  await readRecording(file, { entry: (entry) => entries.push(entry), skipped: (...why) => skipped.push(why) });
  return { entries, skipped };
}

export function streamOf(entries, direction) {
  const bytesOf = ({ bytes, text, prefix = "", json, eol }) => [
    bytes ?? Buffer.from(text ?? prefix + json.source),
    Buffer.from({ crlf: "\r\n", none: "" }[eol] ?? "\n"),
  ];
  return Buffer.concat(entries.filter((entry) => entry.direction === direction).flatMap(bytesOf));
}

/** Records chunks as one stream, and returns the file's text and its entries, both live and read back. */
export async function record(chunks, { direction = "received", redactor } = {}) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "wiredbg-test-"));
  const file = path.join(folder, "run.jsonl");
  const fd = fs.openSync(file, "w");
  const live = [];
  const recorder = new Recorder({
    fd,
    redactor,
    onEntries: (entries) => live.push(...entries),
    onWriteError: console.error,
  });
  recorder.meta("start", {});
  const tap = new StreamTap(recorder, { direction, conn: 1 });
  for (const chunk of chunks) tap.push(Buffer.from(chunk));
  tap.end();
  fs.closeSync(fd);
  const result = { text: fs.readFileSync(file, "utf8"), live, ...(await readBack(file)) };
  fs.rmSync(folder, { recursive: true });
  return result;
}

export function cutAt(whole, offsets) {
  const cuts = [0, ...offsets.map((offset) => offset % (whole.length + 1)).sort((a, b) => a - b), whole.length];
  return cuts.slice(1).map((end, index) => whole.slice(cuts[index], end));
}
