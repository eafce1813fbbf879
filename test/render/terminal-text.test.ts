import { expect, test } from "vitest";
import { inert } from "../../src/render/terminal-text.ts";

test.each([
  ["\x1b", "\\u001b"],
  ["\x7f", "\\u007f"],
  ["\u009b", "\\u009b"],
  ["\u202e", "\\u202e"],
  ["\r", "\\u000d"],
  ["\r\n\té", "\r\n\té"],
])("%j shows as %j, in short and in long text", (text, shown) => {
  for (const filler of ["a", "a".repeat(50_000)]) expect(inert(filler + text).slice(filler.length)).toBe(shown);
});
