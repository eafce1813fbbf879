import { claude } from "./claude.mjs";
import { codex } from "./codex.mjs";
import { gemini } from "./gemini.mjs";

export const AGENTS = [claude, codex, gemini];
