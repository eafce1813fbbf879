import fs from "node:fs";
import { parseEnv } from "node:util";
import { messageOf, UsageError } from "../base/errors.ts";
import type { ModelOptions } from "../jobs/explore/model/loop.ts";
import { readUserText } from "../json/user-text.ts";
import { count } from "./values.ts";

type Settings = Pick<ModelOptions, "model" | "maxSteps" | "ollamaUrl">;

/** Each from its flag, the environment, `.env` or the default, in that order. Nothing else is taken from `.env`. */
export function ollamaSettings(flags: Partial<Settings>): Settings {
  // Python's virtual environments are often a folder of this name.
  const hasFile = fs.statSync(".env", { throwIfNoEntry: false })?.isFile();
  const dotEnv = (hasFile ? parseEnv(readUserText(".env")) : {}) as NodeJS.Dict<string>;
  const setting = <T>(name: string, fallback: string, parse: (text: string) => T): T => {
    try {
      return parse(process.env[name] || dotEnv[name] || fallback);
    } catch (error) {
      throw new UsageError(
        `${name} in ${process.env[name] ? "the environment" : ".env"} is invalid. ${messageOf(error)}`,
      );
    }
  };
  return {
    model: flags.model ?? setting("QA_OLLAMA_MODEL", "llama3.1", String),
    maxSteps: flags.maxSteps ?? setting("QA_MAX_STEPS", "200", count),
    ollamaUrl:
      flags.ollamaUrl === undefined ? setting("OLLAMA_BASE_URL", "127.0.0.1", baseUrl) : baseUrl(flags.ollamaUrl),
  };
}

/** As Ollama reads its own OLLAMA_HOST: without a scheme it is http, and the port is 11434 unless given. */
function baseUrl(text: string): string {
  const bare = !text.includes("://");
  const url = URL.parse(bare ? `http://${text}` : text);
  if (!url || !/^https?:$/.test(url.protocol)) throw new UsageError("Write Ollama's address as http://HOST:PORT.");
  if (bare && !/:\d+(?:\/|$)/.test(text)) url.port = "11434";
  return url.href;
}
