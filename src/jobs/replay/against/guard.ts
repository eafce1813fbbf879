import { clip } from "../../../base/wording.ts";
import { childSpans, sourceAt } from "../../../json/spans.ts";
import { RawJson } from "../../../json/stringify.ts";
import { asString, objectsIn } from "../../../json/value.ts";
import { revisionAsked } from "../../../mcp/revisions.ts";
import { allowRule, isReadOnly } from "../../../mcp/tools.ts";
import { McpSession } from "../../../session/mcp-session.ts";
import type { RunOptions } from "../../../session/options.ts";
import type { Run } from "../../../session/run.ts";
import type { Connection } from "../../../wire/connection.ts";
import { resultOf } from "../../../wire/message.ts";
import { replaceAt } from "../references.ts";
import { type Cue, callIn } from "../script.ts";
import { isHarmless, readsOneWay, riskyParams } from "./harmless.ts";
import type { LiveHandles } from "./live-handles.ts";

const MAX_RELISTINGS = 100;
const MALFORMED = "malformed-lines";
const SETS_MODE = /^session\/set_(?:mode|config_option)$/;
const REOPENS = /^session\/(?:load|resume|fork)$/;
const CREATES = /^session\/(?:new|fork)$/;

export interface GuardOptions extends Pick<RunOptions, "permission"> {
  /** Globs for the tools, methods and params that may be repeated though they are not known to be harmless. */
  allow?: string[];
}

/** Decides what of a recording reaches the live peer. */
export class Guard {
  private readonly allows: (name: string) => boolean;
  /** The tools that the live peer lists, and whether each is read-only. */
  private listed = new Map<string, boolean>();
  private relistings = 0;

  constructor(
    private readonly cues: Cue[],
    private readonly handles: LiveHandles,
    private readonly options: GuardOptions,
  ) {
    const rule = allowRule(options.allow);
    this.allows = (name) => rule({ name });
  }

  /** The params of `cue` that are not passed on. */
  withheld(cue: Cue): string[] {
    return riskyParams(callIn(cue.message)).filter((key) => !this.allows(key));
  }

  /** `line`, the message of `cue`, without those, and with no line break at which a peer could split it. */
  strip(cue: Cue, line: string): string {
    if (!cue.message) return line;
    const withheld = new Set<unknown>(this.withheld(cue));
    if (withheld.size === 0) return new RawJson(line).source;
    const params = sourceAt(line, "params") ?? "{}";
    const members = childSpans(params).flatMap(({ key, start, end }) => {
      if (!withheld.has(key)) return `${JSON.stringify(key)}:${params.slice(start, end)}`;
      // ACP 1 requires the list.
      return key === "mcpServers" ? '"mcpServers":[]' : [];
    });
    return new RawJson(replaceAt(line, ["params"], `{${members}}`)).source;
  }

  /** Stops the run, before anything is sent, if a message other than a tool call needs `--allow`. */
  checkMethods(run: Run): void {
    const names = this.cues.flatMap((cue) => this.riskOf(cue) ?? []);
    if (!this.cues.every(({ message }) => message && readsOneWay(message))) names.push(MALFORMED);
    refuse(
      run,
      "send for real what may run or change something",
      names.filter((name) => !this.allows(name)),
    );
  }

  /** The same for the tools, once the peer can list them. One that was read-only and is gone is left to `mayCall`. */
  async checkTools(run: Run, connection: Connection): Promise<void> {
    const unsure = this.cues.filter((cue) => this.unsureTool(cue) !== undefined);
    if (unsure[0]) await this.list(run, connection, unsure[0]);
    const readOnly = new Map([...recordedTools(this.cues), ...this.listed]);
    const names = unsure.flatMap((cue) => this.unsureTool(cue) ?? []).filter((name) => !readOnly.get(name));
    refuse(run, "call for real what is not marked read-only", names);
  }

  /** Only the live peer's word on a tool counts, since it may serve one that it does not list. */
  async mayCall(run: Run, connection: Connection, cue: Cue): Promise<boolean> {
    const name = this.unsureTool(cue);
    if (name === undefined) return true;
    // An earlier call may have added it.
    if (!this.listed.has(name) && this.relistings++ < MAX_RELISTINGS) await this.list(run, connection, cue);
    return this.listed.get(name) === true;
  }

  private unsureTool(cue: Cue): string | undefined {
    const { method, params } = callIn(cue.message);
    const name = asString(params.name) || method;
    return method === "tools/call" && !this.allows(name) ? name : undefined;
  }

  private riskOf(cue: Cue): string | undefined {
    const call = callIn(cue.message);
    const { method } = call;
    // A mode can grant what a permission would.
    const granted = SETS_MODE.test(method) && this.options.permission === "allow";
    // Any other session is the user's, and a prompt would add to it.
    const reopensOwn = REOPENS.test(method) && CREATES.test(this.handles.methodThatGave(cue, "sessionId") ?? "");
    return !method || method === "tools/call" || granted || reopensOwn || isHarmless(call) ? undefined : method;
  }

  private async list(run: Run, connection: Connection, toolCall: Cue): Promise<void> {
    const { onRequest } = connection;
    const dialect = { protocol: "mcp", version: revisionAsked(callIn(toolCall.message).params) ?? "" } as const;
    const session = new McpSession(run, { connection, dialect, greeting: { capabilities: { tools: {} } } });
    // The server's requests are still the recorded client's to answer.
    connection.onRequest = onRequest;
    this.listed = new Map([...(await session.tools())].map(([name, tool]) => [name, isReadOnly(tool)]));
  }
}

function refuse(run: Run, what: string, names: string[]): void {
  if (names.length === 0) return;
  run.fail(`The recording would ${what}: ${clip(run.mask([...new Set(names)].join(", ")), 2000)}.`, {
    usage: true,
    hint: "Nothing was called. If you trust the recording, pass --allow NAME for each, or a glob such as '*'.",
  });
}

function recordedTools(cues: Cue[]): [name: string, readOnly: boolean][] {
  const lists = cues.flatMap((cue) => (cue.method === "tools/list" && cue.response) || []);
  return lists
    .flatMap(({ body }) => objectsIn(resultOf(body).tools))
    .map((tool) => [asString(tool.name) ?? "", isReadOnly(tool)]);
}
