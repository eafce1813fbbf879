import { clip, formatSize, quote } from "../../base/wording.ts";
import { asObject, pastLimit } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import { idOf, type Message } from "../../wire/message.ts";
import { describeExchange } from "../handshake.ts";
import { authorOf } from "../observer.ts";
import type { Context, Rule } from "../rule.ts";
import { shown } from "../shown.ts";
import { isLengthHeader } from "./content.ts";
import { bulkOf, originOf } from "./evidence.ts";
import { eventRule, lineRule } from "./shapes.ts";
import { TRANSPORTS } from "./spec-pages.ts";

const LINE_READER_LIMIT = 64 * 1024;
const SDK_LIMIT = 10 * 2 ** 20;
const BOM = "\ufeff";

export function isLarge(entry: Entry): boolean {
  return entry.size > LINE_READER_LIMIT;
}

const author = (entry: Entry): string => `The ${authorOf(entry)}`;

/** Its method, or the request that it answers. */
function nameOfFrame(entry: Entry, { open }: Context): string {
  const { method, id } = asObject(entry.json?.value);
  if (typeof method === "string") return quote(method, 60);
  const asked = id !== undefined && open.find(entry.conn, authorOf(entry), idOf(entry.json as Message) ?? "");
  return asked ? `the answer to ${describeExchange(asked)}` : "a frame";
}

const stdoutText = lineRule(
  {
    id: "stdout-text",
    summary: "A line that is not JSON, such as a banner or a broken frame, or that is past a limit of the parser.",
    spec: TRANSPORTS,
    severity: "error",
    hint: "Only JSON-RPC may go to stdout. Send logs and banners, also those of dependencies and wrapper scripts, to stderr.",
  },
  (entry, context) => {
    const { json, piece, text = "" } = entry;
    if (json || piece || text.trim() === "" || isLengthHeader(text)) return false;
    const excess = /^\s*[[{]/.test(text) && pastLimit(text);
    if (excess) {
      const message = `${author(entry)} wrote a line that ${excess}. It is recorded, but not parsed: ${quote(text)}`;
      return { message, kind: excess, hint: "Flatten the value, or send it in pages. Few parsers take it as it is." };
    }
    const message = (): string =>
      `${author(entry)} wrote a line that is not JSON-RPC: ${quote(text, 1000)}\n${originOf(entry, context)}`;
    if (context.links.overHttp) return { message, hint: "A body, or an event's data, must be one JSON-RPC message." };
    if (!text.includes('"jsonrpc"')) return { message };
    const hint = "It holds JSON-RPC, but not as one whole JSON value alone on its line, so no client will use it.";
    return { message, hint, kind: "broken frame" };
  },
);

const readFailed = eventRule(
  "close",
  {
    id: "read-failed",
    summary: "In acpdbg's recordings, the line at which it stopped reading: one that is not JSON, or too long.",
    spec: TRANSPORTS,
    severity: "error",
    hint: "Only JSON-RPC may go to stdout. acpdbg drops that line and all after it; a run under wiredbg records them.",
  },
  ({ read_err }) =>
    typeof read_err === "string" && /^parse frame|too long/.test(read_err)
      ? { message: `acpdbg could not read the peer's stdout: ${clip(read_err, 1000)}` }
      : [],
);

const blankLine: Rule = {
  id: "blank-line",
  summary: "An empty line.",
  spec: TRANSPORTS,
  severity: "warning",
  hint: "End each frame with exactly one LF. Strict readers fail on an empty line.",
  watch(report) {
    let afterHeader = false;
    return {
      oddLine(entry) {
        const { text, piece } = entry;
        if (!piece && !afterHeader && text?.trim() === "")
          report({ at: entry, message: `${author(entry)} wrote a blank line.` });
        afterHeader = isLengthHeader(text ?? "");
      },
    };
  },
};

const invalidUtf8 = lineRule(
  {
    id: "invalid-utf8",
    summary: "Bytes that are not UTF-8. A frame that has them is still used.",
    spec: TRANSPORTS,
    severity: "error",
    hint: "Write UTF-8, whatever the locale. The exact bytes are in `raw_base64`.",
  },
  (entry) => {
    const { bytes, text = "" } = entry;
    if (!bytes) return false;
    const near = (): string => quote(text.slice(Math.max(0, text.indexOf("\ufffd") - 30)), 60);
    return { message: () => `${author(entry)} wrote bytes that are not UTF-8, near ${near()}.` };
  },
);

const gluedPrefix = lineRule(
  {
    id: "glued-prefix",
    summary: "A frame behind an escape sequence. It is still used.",
    spec: TRANSPORTS,
    severity: "error",
    hint: "wiredbg used the frame, but most clients drop the line and wait for ever. Keep terminal sequences off stdout.",
  },
  (entry, context) => {
    const { prefix } = entry;
    if (!prefix || prefix === BOM) return false;
    return {
      message: () =>
        `${author(entry)} sent ${nameOfFrame(entry, context)}, but it sits behind ${quote(prefix)} on its line.`,
    };
  },
);

const crlfOrBom = lineRule(
  {
    id: "crlf-or-bom",
    summary: "A frame that ends with CRLF; an error for one behind a BOM. It is still used.",
    spec: TRANSPORTS,
    severity: "warning",
    hint: "Write UTF-8 without a BOM, in binary mode, and end frames with LF.",
  },
  (entry) => {
    if (entry.prefix === BOM) {
      return { severity: "error", message: "A frame starts with a byte order mark (EF BB BF). Most clients drop it." };
    }
    return !!entry.json && entry.eol === "crlf" && { message: "A frame ends with CRLF (0D 0A), not LF." };
  },
);

const missingNewline = lineRule(
  {
    id: "missing-newline",
    summary: "A last frame without its LF. It is still used.",
    spec: TRANSPORTS,
    severity: "error",
    hint: "End every frame with LF. Clients do not read it until then.",
  },
  ({ json, eol }) => !!json && eol === "none" && { message: "The stream ended in a frame that has no newline." },
);

const hugeFrame = lineRule(
  {
    id: "huge-frame",
    summary: "A frame past 64 KiB, with its method, its largest field and the limits that it crosses.",
    spec: TRANSPORTS,
    severity: "warning",
    hint: "Page large results, or send a link in place of the content.",
  },
  (entry, context) => {
    const { json, size } = entry;
    if (!json || !isLarge(entry) || context.links.overHttp) return false;
    const sdk = size > SDK_LIMIT ? "the 10 MiB that the MCP TypeScript SDK accepts, and " : "";
    const message = (): string =>
      `${author(entry)} sent ${nameOfFrame(entry, context)} as a line of ${formatSize(size)}. That is past ${sdk}the 64 KiB that Go's and asyncio's line readers accept by default. Most of it is ${bulkOf(json)}.`;
    return { message, kind: sdk };
  },
);

const lineTooLong = eventRule(
  "oversize",
  {
    id: "line-too-long",
    summary: "A line past 64 MiB, which is not parsed.",
    spec: TRANSPORTS,
    severity: "error",
    hint: "Join the entries marked `piece` to see it. No client reads a frame of this size.",
  },
  ({ stream, limit }) => {
    if (stream === "stderr") return [];
    const message = `A line is longer than ${formatSize(Number(shown(limit)))}. It is recorded in pieces, but not parsed.`;
    return { side: stream === "sent" ? "client" : "peer", message };
  },
);

const awkwardJson = lineRule(
  {
    id: "awkward-json",
    summary: "A lone surrogate, or nesting past 100 levels.",
    spec: TRANSPORTS,
    severity: "warning",
    hint: "It is stored under `raw`, with `json: true`, so that jq can go on.",
  },
  ({ json, text, bytes }) =>
    !!json &&
    text !== undefined &&
    !bytes && { message: "A frame has a lone surrogate or nests past 100 levels, which many parsers refuse." },
);

export const FRAMING_RULES: Rule[] = [
  stdoutText,
  readFailed,
  blankLine,
  invalidUtf8,
  gluedPrefix,
  crlfOrBom,
  missingNewline,
  hugeFrame,
  lineTooLong,
  awkwardJson,
];
