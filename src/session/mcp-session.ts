import { didYouMean } from "../base/nearest.ts";
import { parseExact } from "../json/exact.ts";
import { childSpans, sourceAt } from "../json/spans.ts";
import { RawJson } from "../json/stringify.ts";
import { asObject, type JsonObject } from "../json/value.ts";
import { answerServer, type ClientAnswers } from "../mcp/client-answers.ts";
import { LISTS, type List, Pages, TOOLS_LIST } from "../mcp/lists.ts";
import { inRevision, isStateless, META_PREFIX } from "../mcp/revisions.ts";
import type { Tool } from "../mcp/tools.ts";
import { type Call, paramsOf, resultOf } from "../wire/message.ts";
import type { Peer } from "./open-peer.ts";
import { type AskOptions, Replies, type Reply } from "./replies.ts";
import { request } from "./request.ts";
import type { Run } from "./run.ts";

const MAX_INPUT_ROUNDS = 20;

/** The result for a server's request, or undefined to refuse it. */
export type Responder = (
  method: unknown,
  params: JsonObject,
) => JsonObject | undefined | Promise<JsonObject | undefined>;

export interface CallOptions extends AskOptions {
  /** For this call, in place of the session's. */
  answers?: ClientAnswers;
}

/** Drives one MCP connection, in either era. It works from the wire's own values. */
export class McpSession {
  /** What the server is told when it asks for roots, an elicitation or a sample. */
  answers: ClientAnswers = {};
  responder: Responder = (method) => answerServer(method, this.answersOfCall, this.answers);
  private answersOfCall?: ClientAnswers;
  private toolNames = new Set<string>();
  private listed?: Map<string, Tool>;
  private readonly replies: Replies;
  private readonly revision: string;
  private readonly wantsLogs: JsonObject;

  constructor(
    readonly run: Run,
    readonly peer: Peer,
  ) {
    const { connection, dialect, greeting } = peer;
    this.revision = String(dialect.version);
    this.replies = new Replies(run, connection, "notifications/cancelled");
    // A stateless server logs only when it is asked to.
    const asks = isStateless(this.revision) && asObject(greeting.capabilities).logging;
    this.wantsLogs = asks ? { [`${META_PREFIX}logLevel`]: "info" } : {};
    connection.onRequest = async (asked) => {
      const result = await this.responder(asked.value.method, paramsOf(asked));
      return result && { result };
    };
    connection.onNotification = ({ value }) => {
      if (value.method === "notifications/tools/list_changed") this.listed = undefined;
    };
  }

  /** The tools by name. They are asked for again once the server says that they changed. */
  async tools(): Promise<Map<string, Tool>> {
    if (this.listed) return this.listed;
    const tools = new Map<string, Tool>();
    this.listed = tools;
    for (const item of await listPages(this.run, this.peer, TOOLS_LIST)) {
      if (typeof item.name === "string") tools.set(item.name, item as Tool);
    }
    this.toolNames = new Set(tools.keys());
    return tools;
  }

  /** What to say of a tool that the last list lacks. It is still called, since a server may hide one. */
  unlisted(name: string): string | undefined {
    if (this.toolNames.has(name)) return undefined;
    return this.run.mask(`The server lists no tool "${name}".${didYouMean(name, this.toolNames)}`);
  }

  /** Any request. `params` is the text of a JSON object. */
  request(method: string, params = "{}", cancelled?: Promise<never>): Promise<Reply> {
    const members = childSpans(params).map(({ key, start, end }) => {
      const source = params.slice(start, end);
      return [key, key === "_meta" ? parseExact(source) : new RawJson(source)];
    });
    return this.call({ method, params: Object.fromEntries(members) }, { cancelled });
  }

  /** `args` is JSON text, and is sent as it is. */
  callTool(name: string, args = "{}", options?: CallOptions): Promise<Reply> {
    // A number, since the redactor would look twice at text under such a key.
    const _meta = { progressToken: Number(this.peer.connection.upcomingId), ...this.wantsLogs };
    return this.call({ method: "tools/call", params: { name, arguments: new RawJson(args), _meta } }, options);
  }

  /** A request, with as many retries as the server's `input_required` asks for and can be given. */
  async call({ method, params }: Call, options: CallOptions = {}): Promise<Reply> {
    this.answersOfCall = options.answers;
    try {
      let reply = await this.send({ method, params }, options);
      for (let round = 0; resultOf(reply.wire).resultType === "input_required"; round++) {
        if (round === MAX_INPUT_ROUNDS) {
          this.run.plan.sink.note?.(`${method} still wants input at the limit of ${MAX_INPUT_ROUNDS} rounds.`);
          break;
        }
        const input = await Promise.race([this.inputFor(reply), ...(options.cancelled ? [options.cancelled] : [])]);
        if (!input) break;
        reply = await this.send({ method, params: { ...params, ...input } }, options);
      }
      return reply;
    } finally {
      this.answersOfCall = undefined;
    }
  }

  private async inputFor({ wire }: Reply): Promise<JsonObject | undefined> {
    const responses: [string, JsonObject][] = [];
    for (const [key, asked] of Object.entries(asObject(resultOf(wire).inputRequests))) {
      const result = await this.responder(asObject(asked).method, asObject(asObject(asked).params));
      if (!result) return undefined;
      responses.push([key, result]);
    }
    const state = sourceAt(wire.source, "result", "requestState");
    return {
      inputResponses: responses.length > 0 ? Object.fromEntries(responses) : undefined,
      requestState: state === undefined ? undefined : new RawJson(state),
    };
  }

  private send(call: Call, options: CallOptions): Promise<Reply> {
    const { method, params } = inRevision(call, this.revision, this.run.plan.options.clientCapabilities);
    return this.replies.ask(method, params, options);
  }
}

/** Asks for every page of each list that the server advertises. One list's error does not hide the others. */
export async function listEverything(run: Run, peer: Peer, lists: readonly List[] = LISTS): Promise<void> {
  for (const list of lists) await listPages(run, peer, list);
}

async function listPages(run: Run, { connection, dialect, greeting }: Peer, list: List): Promise<JsonObject[]> {
  const { method, key, capability } = list;
  if (!asObject(greeting.capabilities)[capability]) return [];
  const pages = new Pages(method, key);
  while (!pages.ended) {
    if (pages.problem) run.fail(pages.problem, { side: "peer", hint: "Leave nextCursor out of the last page." });
    const call = { method, params: { cursor: pages.cursor } };
    const asked = inRevision(call, String(dialect.version), run.plan.options.clientCapabilities);
    const response = await request(run, connection, asked);
    pages.add(resultOf(response), response.source.length);
  }
  return pages.items;
}
