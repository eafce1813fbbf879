import * as z from "zod";
import { IDENTITY } from "../../base/identity.ts";
import { list } from "../../jobs/list.ts";
import { recordingsIn } from "../../recording/folders.ts";
import { objects } from "../shapes.ts";
import { defineTool } from "../tool.ts";

const RECORDINGS_LISTED = 10;

export const ping = defineTool({
  name: "ping",
  description: "Says which version of wiredbg this is, and what it is allowed to do.",
  effect: "reads",
  input: {},
  output: { name: z.string(), version: z.string(), allow_exec: z.boolean(), read_only: z.boolean() },
  run: (_args, { studio: { options } }) => ({
    ...IDENTITY,
    allow_exec: options.allowExec ?? false,
    read_only: options.readOnly ?? false,
  }),
});

export const targets = defineTool({
  name: "targets",
  description: "Lists the MCP servers and ACP agents that `open` can start by name.",
  effect: "reads",
  input: { match: z.string().optional().describe("Only ids that contain this text.") },
  output: { targets: objects, problems: z.array(z.string()) },
  rest: "Narrow it with `match`.",
  async run({ match = "" }, { studio }) {
    const { targets: all, problems } = await list(studio.options);
    const brief = all
      .filter(({ id }) => id.toLowerCase().includes(match.toLowerCase()))
      .sort((a, b) => Number(a.source === "catalogue") - Number(b.source === "catalogue"))
      .map(({ id, protocol, command, url, source, installed, problem }) => {
        return { id, protocol, runs: url ?? command.join(" "), source, installed, problem: problem ?? undefined };
      });
    return { targets: brief, problems };
  },
});

export const handles = defineTool({
  name: "handles",
  description: "Lists the open handles, and the newest recordings that can be read.",
  effect: "reads",
  input: {},
  output: { handles: objects, recordings: z.array(z.string()) },
  run(_args, { studio }) {
    const recordings = recordingsIn(studio.folders).map(({ path }) => path);
    const older = recordings.length - RECORDINGS_LISTED;
    return {
      handles: [...studio.handles.values()].map(({ id, jsonl, live }) => ({
        handle: id,
        target: live.run.plan.target.id,
        protocol: live.driver.peer.dialect.protocol,
        alive: live.alive,
        running: [...live.running].map(({ id: work, title }) => ({ work, title })),
        jsonl,
      })),
      recordings: recordings.slice(0, RECORDINGS_LISTED),
      omitted:
        older > 0
          ? `${older} older recordings are in ${studio.folders.join(" and ")}. Each can be read by its name.`
          : undefined,
    };
  },
});
