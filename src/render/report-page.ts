import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { IDENTITY } from "../base/identity.ts";
import {
  BLOCK_SIZE,
  blockOf,
  type LineFrame,
  type Page,
  type PageFrame,
  type PageRow,
} from "../jobs/report/page-data.ts";
import { inert } from "./terminal-text.ts";

/** The build puts these beside wiredbg itself. */
function asset(extension: "js" | "css"): { text: string; hash: string } {
  const text = fs.readFileSync(path.join(import.meta.dirname, `report-page.${extension}`), "utf8");
  return { text, hash: `'sha256-${createHash("sha256").update(text).digest("base64")}'` };
}

/** With no "<" in it, nothing can end the element or open a comment. */
function dataElement(id: string, data: unknown): string {
  return `<script type="application/json" id="${id}">${inert(JSON.stringify(data)).replaceAll("<", "\\u003c")}</script>\n`;
}

function* rowElements(rows: PageRow[]): Generator<string> {
  for (let index = 0; index * BLOCK_SIZE < rows.length; index++) {
    yield dataElement(`rows-${index}`, rows.slice(index * BLOCK_SIZE, (index + 1) * BLOCK_SIZE));
  }
}

/** `frames` is in the order of its lines. */
function* frameElements(frames: Iterable<LineFrame>): Generator<string> {
  let index = 0;
  let block: Record<number, PageFrame> = {};
  for (const [line, frame] of frames) {
    if (blockOf(line) !== index) {
      yield dataElement(`frames-${index}`, block);
      [index, block] = [blockOf(line), {}];
    }
    block[line] = frame;
  }
  yield dataElement(`frames-${index}`, block);
}

/**
 * One file that loads nothing, in pieces so that it is never in memory whole.
 * No text of a peer's is in its markup: the script puts it there, as text.
 */
export function* renderPage(page: Page, frames: Iterable<LineFrame> = []): Generator<string> {
  const [script, style] = [asset("js"), asset("css")];
  const policy = [
    "default-src 'none'",
    `script-src ${script.hash}`,
    `style-src ${style.hash}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="${IDENTITY.name} ${IDENTITY.version}">
<title>${IDENTITY.name} report</title>
<link rel="icon" href="data:,">
<style>${style.text}</style>
</head>
<body>
<noscript>This report needs JavaScript. It loads nothing from the network.</noscript>
`;
  yield dataElement("page", { ...page, rows: undefined });
  if (page.kind === "run") yield* rowElements(page.rows);
  yield* frameElements(frames);
  yield `<script>${script.text}</script>\n</body>\n</html>\n`;
}
