import { UsageError } from "../base/errors.ts";
import { formatSize } from "../base/wording.ts";
import { type Block, LineFramer, MAX_LINE_BYTES } from "../framer/line-framer.ts";
import { splitLines } from "../framer/split-lines.ts";

/** The lines of stdin as they come, without blank ones, a BOM or CRs. */
export async function* stdinLines(): AsyncGenerator<string> {
  const framer = new LineFramer();
  for await (const chunk of process.stdin) yield* linesIn(framer.push(chunk));
  yield* linesIn(framer.end());
}

function* linesIn(blocks: Block[]): Generator<string> {
  for (const { bytes, piece } of blocks) {
    if (piece) throw new UsageError(`A line on stdin is longer than ${formatSize(MAX_LINE_BYTES)}.`);
    for (const { text, utf8 } of splitLines(bytes)) {
      if (!utf8) throw new UsageError("A line on stdin is not UTF-8. Windows PowerShell's > writes UTF-16.");
      if (text.trim() !== "") yield text.replace(/^\ufeff/, "");
    }
  }
}
