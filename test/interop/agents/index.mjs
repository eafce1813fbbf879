import { claude } from "./claude.mjs";
import { codex } from "./codex.mjs";
import { gemini } from "./gemini.mjs";

export const AGENTS = [claude, codex, gemini];

export function skipReason({ minimumNode }) {
  if (Number.parseInt(process.versions.node, 10) >= minimumNode) return undefined;
  return `needs Node ${minimumNode} or later, and this is ${process.versions.node}`;
}
