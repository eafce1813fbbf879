import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { setTimeout as delay } from "node:timers/promises";
import ndjson from "ndjson";
import { codeOf, messageOf } from "../../../base/errors.ts";
import { formatDuration, formatSize, quote } from "../../../base/wording.ts";
import { asObject, asString, type JsonObject, objectsIn, parseJson } from "../../../json/value.ts";

const RETRY_DELAYS_MS = [250, 1000, 4000, 15_000];
// A token takes about 130 bytes of the stream.
const MAX_REPLY_BYTES = 16 * 2 ** 20;
const WITHOUT_MODEL = "--no-llm runs the harness alone.";

export interface ChatMessage {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  tool_calls?: { id?: string; function: { name: string; arguments: JsonObject } }[];
  tool_name?: string;
  tool_call_id?: string;
}

export interface ModelReply {
  content: string;
  calls: { id?: string; name: string; args: unknown }[];
}

export interface OllamaSettings {
  ollamaUrl: string;
  model: string;
  /** In tokens. */
  context: number;
  stepTimeout: number;
}

/** `setup` is for the user to fix, `transient` may pass, `overflow` needs a shorter history, `final` ends the loop. */
type Cause = "setup" | "transient" | "overflow" | "final";

export class ModelError extends Error {
  constructor(
    readonly kind: Cause,
    message: string,
    readonly fix = "",
  ) {
    super(message);
  }
}

/** The share of the context that is kept for the model's reply. */
export const REPLY_SHARE = 0.25;

/** Ollama's own chat API. It uses node:http because fetch gives up on a first token that takes five minutes. */
export class Ollama {
  private answeredBefore = false;
  private readonly endpoint: URL;

  constructor(
    private readonly settings: OllamaSettings,
    private readonly onRetry: (error: ModelError, waitMs: number) => void,
  ) {
    this.endpoint = new URL(settings.ollamaUrl);
    // People also set the address of its OpenAI-style API, or of /api.
    this.endpoint.pathname = `${this.endpoint.pathname.replace(/(?:\/v1|\/api)?\/*$/, "")}/api/chat`;
  }

  async chat(messages: ChatMessage[], tools: JsonObject[], signal: AbortSignal): Promise<ModelReply> {
    const { model, context, stepTimeout } = this.settings;
    const options = { num_ctx: context, num_predict: Math.floor(context * REPLY_SHARE) };
    const body = JSON.stringify({ model, messages, tools, stream: true, options });
    for (let attempt = 0; ; attempt++) {
      const slow = AbortSignal.timeout(Math.ceil(stepTimeout));
      try {
        return await this.post(body, AbortSignal.any([signal, slow]));
      } catch (thrown) {
        signal.throwIfAborted();
        if (slow.aborted) {
          throw new ModelError("final", `A step took more than ${formatDuration(stepTimeout)} (--step-timeout).`);
        }
        const error = thrown instanceof ModelError ? thrown : this.explainBreak(thrown);
        const waitMs = RETRY_DELAYS_MS[attempt];
        if (error.kind !== "transient" || waitMs === undefined) throw error;
        this.onRetry(error, waitMs);
        await delay(waitMs, undefined, { signal });
      }
    }
  }

  private async post(body: string, signal: AbortSignal): Promise<ModelReply> {
    const { request } = this.endpoint.protocol === "https:" ? https : http;
    const headers = { "content-type": "application/json" };
    const asked = request(this.endpoint, { method: "POST", headers, signal, agent: false });
    // After the response has begun, its own stream tells of a break.
    asked.on("error", () => {}).end(body);
    const [response] = (await once(asked, "response")) as [http.IncomingMessage];
    const status = response.statusCode ?? 0;
    const stream = await wholeBody(response);
    if (status !== 200) throw this.explainRefusal(status, stream);
    if (response.headers["content-type"]?.includes("html")) throw this.notOllama("a web page");
    this.answeredBefore = true;
    const reply: ModelReply = { content: "", calls: [] };
    let done = false;
    for await (const chunk of ndjson.parse().end(stream)) {
      const { error, message, done: last } = asObject(chunk);
      if (error) throw this.explainRefusal(500, JSON.stringify({ error }));
      reply.content += asString(asObject(message).content) ?? "";
      for (const { id, function: called } of objectsIn(asObject(message).tool_calls)) {
        const { name, arguments: args } = asObject(called);
        reply.calls.push({ id: asString(id), name: asString(name) ?? "", args });
      }
      done ||= last === true;
    }
    if (!done) throw new ModelError("transient", "Ollama's reply broke off.");
    return reply;
  }

  private explainRefusal(status: number, body: string): ModelError {
    const { model } = this.settings;
    const said = asString(asObject(parseJson(body)?.value).error);
    const message = `Ollama answered ${status}: ${quote(said ?? body.trim())}.`;
    if (said?.includes("does not support tools")) {
      const fix = `Pass --model with one that can, such as llama3.1 or qwen3. ${WITHOUT_MODEL}`;
      return new ModelError("setup", `The model ${model} cannot call tools.`, fix);
    }
    if (said && /context (?:length|size|window)/i.test(said)) return new ModelError("overflow", message);
    if (status >= 500 || status === 429 || status === 408) return new ModelError("transient", message);
    if (said === undefined) return this.notOllama(`${status}, ${quote(body.trim(), 80)}`);
    if (status !== 404) return new ModelError("setup", message, `Check --model and --ollama-url. ${WITHOUT_MODEL}`);
    const fix = `Run \`ollama pull ${model}\`, or pass --model with one from \`ollama list\`. ${WITHOUT_MODEL}`;
    return new ModelError("setup", `Ollama does not have the model ${model}.`, fix);
  }

  private notOllama(answer: string): ModelError {
    const fix = `Set OLLAMA_BASE_URL or --ollama-url to where Ollama listens. ${WITHOUT_MODEL}`;
    return new ModelError("setup", `${this.endpoint.origin} is not Ollama: it answered with ${answer}.`, fix);
  }

  private explainBreak(error: unknown): ModelError {
    const code = codeOf(error);
    if (this.answeredBefore || code === "ECONNRESET" || code === "EPIPE") {
      return new ModelError("transient", `The exchange with Ollama broke: ${messageOf(error) || code}.`);
    }
    const fix = `Start it with \`ollama serve\`, or set OLLAMA_BASE_URL. ${WITHOUT_MODEL}`;
    return new ModelError("setup", `Ollama cannot be reached at ${this.endpoint.origin} (${code ?? error}).`, fix);
  }
}

async function wholeBody(response: http.IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > MAX_REPLY_BYTES)
      throw new ModelError("final", `A reply had not ended after ${formatSize(MAX_REPLY_BYTES)}.`);
  }
  return Buffer.concat(chunks).toString();
}
