import type { Readable, Writable } from "node:stream";
import { formatCount, formatSize } from "../base/wording.ts";
import { type Block, LineFramer, MAX_LINE_BYTES } from "../framer/line-framer.ts";
import { splitLines } from "../framer/split-lines.ts";
import { sourceAt } from "../json/spans.ts";
import { RawJson, stringify } from "../json/stringify.ts";
import { asArray, parseJson, pastLimit } from "../json/value.ts";
import { findFrame } from "../recording/find-frame.ts";
import { Connection } from "./connection.ts";
import { ERROR_CODES, kindOf, messagesIn } from "./message.ts";
import type { Transport } from "./transport.ts";

const MAX_BATCH = 1000;
/** Past this, no request is read until the client has read its answers. */
const MAX_UNREAD = 16 * 2 ** 20;

/** An unrecorded connection over two streams, for the peers that wiredbg plays itself. */
export function serveLines(input: Readable, output: Writable): Connection {
  const framer = new LineFramer();
  const transport: Transport = {
    // A file ends without closing, and a broken pipe closes without ending.
    ended: new Promise((resolve) => input.once("end", () => resolve({})).once("close", () => resolve({}))),
    onFrame: () => {},
    send(line) {
      output.write(`${line}\n`);
      if (output.writableLength > MAX_UNREAD) input.pause();
    },
    pauseUntil: () => {},
    close: () => {
      input.destroy();
      return transport.ended;
    },
  };
  const refuse = (message: string, code: number = ERROR_CODES.invalidRequest, id = "null"): void =>
    transport.send(stringify({ jsonrpc: "2.0", id: new RawJson(id), error: { code, message } }));
  const read = (text: string): void => {
    const frame = findFrame(text);
    if (asArray(frame?.value).length > MAX_BATCH) refuse(`A batch may have ${formatCount(MAX_BATCH)} members at most`);
    else if (frame && messagesIn(frame).some(({ value }) => kindOf(value))) transport.onFrame(frame);
    else if (frame || parseJson(text))
      refuse("Not a JSON-RPC message", undefined, frame && sourceAt(frame.source, "id"));
    else if (pastLimit(text)) refuse(`The line ${pastLimit(text)}`);
    else if (text.trim() !== "") refuse("Parse error", ERROR_CODES.parse);
  };
  const take = (blocks: Block[]): void => {
    for (const { bytes, piece } of blocks) {
      if (piece === "first") refuse(`The line is longer than ${formatSize(MAX_LINE_BYTES)}`);
      if (!piece) for (const { text } of splitLines(bytes)) read(text);
    }
  };
  input.on("data", (chunk: Buffer) => take(framer.push(chunk))).prependListener("end", () => take(framer.end()));
  output.on("drain", () => input.resume());
  // A client that has gone needs no more answers.
  for (const stream of [input, output]) stream.on("error", () => input.destroy());
  return new Connection(transport);
}
