import type { Readable, Writable } from "node:stream";
import { LineFramer } from "../framer/line-framer.ts";
import { splitLines } from "../framer/split-lines.ts";
import { findFrame } from "../recording/find-frame.ts";
import { Connection } from "./connection.ts";
import type { Transport } from "./transport.ts";

/** An unrecorded connection over two streams, for the peers that wiredbg plays itself. */
export function serveLines(input: Readable, output: Writable): Connection {
  const framer = new LineFramer();
  const transport: Transport = {
    ended: new Promise((resolve) => input.once("close", () => resolve({}))),
    onFrame: () => {},
    send: (line) => void output.write(`${line}\n`),
    pauseUntil: () => {},
    close: () => {
      input.destroy();
      return transport.ended;
    },
  };
  input.on("data", (chunk: Buffer) => {
    for (const { text } of framer.push(chunk).flatMap(({ bytes, piece }) => (piece ? [] : splitLines(bytes)))) {
      const frame = findFrame(text);
      if (frame) transport.onFrame(frame);
    }
  });
  // A client that has gone needs no more answers.
  for (const stream of [input, output]) stream.on("error", () => input.destroy());
  return new Connection(transport);
}
