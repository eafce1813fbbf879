import { describeRow } from "../../analysis/timeline/describe.ts";
import { lineText } from "../../analysis/timeline/summary.ts";
import { chooseRecording } from "../../jobs/read-input.ts";
import { readTimeline } from "../../jobs/show/read-timeline.ts";
import { rowAt } from "../../jobs/show/whole-line.ts";
import { indentJson } from "../../json/indent.ts";
import { inert } from "../../render/terminal-text.ts";
import { headOf } from "../../render/timeline.ts";
import { note, print, printToStderr } from "../output.ts";
import { exactly, type ShowFlags, viewFor } from "./views.ts";

export async function show(named: string | undefined, flags: ShowFlags, interrupt: AbortSignal): Promise<void> {
  const file = chooseRecording(named, flags, { note });
  if (flags.line !== undefined) return showLine(file, flags.line, flags, interrupt);

  // Once `head` has left, the rest of a large file is of no use to anyone.
  const readerLeft = new AbortController();
  process.stdout.once("error", () => readerLeft.abort());
  const signal = AbortSignal.any([interrupt, readerLeft.signal]);

  let gathered = "";
  const flush = (): Promise<void> | undefined => {
    const text = gathered;
    gathered = "";
    return print(text);
  };
  const write = (output: string | Buffer): void => {
    if (typeof output === "string") gathered += output;
    else {
      flush();
      print(output);
    }
  };
  const view = viewFor(flags, write);
  const lateFindings = await readTimeline(file, { ...flags, signal }, { note }, { ...view, flush });
  const remark = view.end(lateFindings);
  await flush();
  if (remark && !signal.aborted) note(remark);
}

/** What the frame is goes to stderr, so that stdout can go to jq. */
async function showLine(file: string, line: number, flags: ShowFlags, signal: AbortSignal): Promise<void> {
  const row = await rowAt(file, line, { ...flags, signal }, { note });
  const { stored, json, meta, prefix = "" } = row.entry;
  if (flags.json) return print(`${exactly(stored ?? "")}\n`);
  printToStderr(`${headOf(describeRow(row, 0))}\n`);
  const text = lineText(row.entry);
  return print(`${inert(json ? prefix + indentJson(json.source) : meta ? indentJson(text) : text)}\n`);
}
