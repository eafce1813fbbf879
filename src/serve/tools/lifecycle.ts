import * as z from "zod";
import { diff } from "../../jobs/diff.ts";
import { PeerFailed } from "../../jobs/live/live-peer.ts";
import { describeRun } from "../../jobs/talk-result.ts";
import type { JsonObject } from "../../json/value.ts";
import { handle, objects, SURFACE_RESULT, text } from "../shapes.ts";
import { itemsThatFit } from "../shorten.ts";
import type { Handle } from "../studio.ts";
import { defineTool, ToolError } from "../tool.ts";

const LIST_TOOLS = '`request` with method "tools/list" gives the line at which `trace` shows them all.';

/** The tools' schemas take what room their names leave. */
function describePeer({ id, live }: Handle, detailed: (tool: JsonObject) => boolean): JsonObject {
  const { ok, status, error, close_reason, ...surface } = describeRun(live.run);
  const wanted = live.run.analysis.surface.lists.tools
    ?.filter(detailed)
    .map(({ outputSchema, icons, _meta, ...tool }) => tool);
  const tool_details = wanted && itemsThatFit(wanted, surface);
  const lacking = (wanted?.length ?? 0) - (tool_details?.length ?? 0);
  return {
    handle: id,
    ...surface,
    tool_details,
    omitted: lacking > 0 ? `tool_details lacks ${lacking} tools. ${LIST_TOOLS}` : undefined,
  };
}

export const open = defineTool({
  name: "open",
  description:
    "Starts an MCP server or ACP agent and records its wire. Returns a handle, what the peer advertises, and the recording's path.",
  effect: "drives",
  input: {
    target: text("A name from `targets`.").optional(),
    command: z
      .array(z.string())
      .min(1)
      .optional()
      .describe("In place of a target, a program and its arguments. Needs --allow-exec."),
    url: text("In place of a target, an MCP server on HTTP. Needs --allow-exec.").optional(),
    model: text("ACP: choose this model.").optional(),
    mode: text("ACP: choose this mode.").optional(),
    workdir: text("ACP: the session's folder. The default is an empty temporary one.").optional(),
    session_id: text("ACP: load this session instead of opening a new one.").optional(),
  },
  output: SURFACE_RESULT,
  rest: LIST_TOOLS,
  async run({ target, command, url, session_id, ...options }, { studio, signal }) {
    if ([target, command, url].filter(Boolean).length !== 1)
      throw new ToolError("BAD_REQUEST", "Give one of target, command and url.");
    if (!target && !studio.options.allowExec) {
      const advice =
        "Use a name from `targets`, or ask the user to register this one or to run `wiredbg serve --allow-exec`.";
      throw new ToolError("NOT_ALLOWED", `Only registered targets can be opened. ${advice}`);
    }
    const opening = { choice: { name: target, argv: command, url }, options: { ...options, sessionId: session_id } };
    return describePeer(await studio.open(opening, signal), () => true);
  },
});

export const restart = defineTool({
  name: "restart",
  description: "Ends a handle's peer and starts it again, as after a rebuild. Says what changed in what it advertises.",
  effect: "drives",
  input: { handle },
  output: { ...SURFACE_RESULT, same: z.boolean(), changes: objects, previous_jsonl: z.string() },
  rest: "`diff` of previous_jsonl and jsonl pages through the changes.",
  async run(args, { studio, signal }) {
    const held = studio.handle(args.handle);
    if (held.busy) throw new ToolError("BAD_REQUEST", `${held.id} is restarting already.`);
    const before = held.live;
    held.busy = true;
    try {
      await before.close();
      held.live = await studio.start(held.opening, signal);
      held.live.workCount = before.workCount;
      held.jsonl = held.live.run.file.path;
    } catch (error) {
      if (error instanceof PeerFailed) held.jsonl = error.result.jsonl ?? held.jsonl;
      throw error;
    } finally {
      held.busy = undefined;
    }
    const previous_jsonl = before.run.file.path;
    const { same, changes } = await studio.read(diff, { a: previous_jsonl, b: held.jsonl }, signal);
    const known = new Set(before.run.analysis.surface.lists.tools?.map((tool) => JSON.stringify(tool)));
    const peer = describePeer(held, (tool) => !known.has(JSON.stringify(tool)));
    return { same, changes, previous_jsonl, ...peer };
  },
});

export const close = defineTool({
  name: "close",
  description: "Ends a handle's peer and all its processes. The recording stays readable by its path.",
  effect: "stops",
  input: { handle },
  output: { handle: z.string(), jsonl: z.string().nullable(), findings: objects },
  rest: "`lint` pages through the findings.",
  async run(args, { studio }) {
    const { id, live, jsonl, busy } = studio.handle(args.handle);
    if (busy) throw new ToolError("BAD_REQUEST", `${id} is restarting.`);
    studio.handles.delete(id);
    await live.close();
    return { handle: id, jsonl, findings: live.run.analysis.findings.list() };
  },
});
