import { UsageError } from "../../base/errors.ts";
import type { AgainstOptions } from "../../jobs/replay/against/against.ts";
import { resolveTarget } from "../../targets/resolve.ts";
import type { CommandSpec, Invocation } from "../command.ts";
import { addTarget, hideFlags, type RunFlags } from "../flags.ts";
import { note, progress } from "../output.ts";
import { conclude, runSink } from "../run-sink.ts";
import { repeated } from "../values.ts";

type Flags = RunFlags & AgainstOptions & { against?: string | true };

const STAND_IN_FLAGS = ["realtime", "conn", "redact", "logLevel"];
// The recorded client has settled these.
const RECORDED_FLAGS = ["auth", "protocol", "protocolVersion", "clientCapabilities"];

export const REPLAY: CommandSpec = {
  name: "replay",
  summary: "play a recording's peer; or with --against, its client",
  page: "replay.md",
  examples: [
    "replay run.jsonl",
    "replay run.jsonl --against my-server",
    "replay run.jsonl --against -- node server.js",
  ],
  define(command, invocation) {
    command
      .argument("<file>", "a recording")
      .optionsGroup("Playback:")
      .option("--realtime", "keep the recorded pauses")
      .optionsGroup("Against a live peer:")
      .option("--against [target]", "repeat the recorded calls for real, and say what changed")
      .option(
        "--allow <glob>",
        "repeat these tools, methods or params though they may change things (repeatable)",
        repeated,
      )
      .option("--ignore <path>", "leave out these changes, as diff does (repeatable)", repeated);
    hideFlags(addTarget(command, { more: ["conn"] }), RECORDED_FLAGS)
      .usage("[options] <file> [--against <name | --exec 'cmd args' | --url URL | -- cmd args>]")
      .action(async (file: string, name: string | undefined, flags: Flags) => {
        const given = command.options.filter(
          (option) => command.getOptionValueSource(option.attributeName()) === "cli",
        );
        const misplaced = given.find((option) =>
          flags.against
            ? RECORDED_FLAGS.includes(option.attributeName())
            : !STAND_IN_FLAGS.includes(option.attributeName()),
        );
        if (misplaced) {
          throw new UsageError(
            `${misplaced.long} ${flags.against ? "does not apply: the recorded client decides that" : "needs --against"}.`,
          );
        }
        if (flags.against) await against(file, name, flags, invocation);
        else if (name ?? invocation.argv)
          throw new UsageError("To play the recording to a peer, put --against before it.");
        else await standIn(file, flags);
      });
  },
};

async function standIn(file: string, flags: Flags): Promise<void> {
  const { exitLike, processAsHost } = await import("../stand-in.ts");
  const { replay } = await import("../../jobs/replay/replay.ts");
  await exitLike(await replay(file, flags, { note }, processAsHost()));
}

async function against(
  file: string,
  name: string | undefined,
  flags: Flags,
  { argv, signal }: Invocation,
): Promise<void> {
  const { replayAgainst } = await import("../../jobs/replay/against/against.ts");
  const { renderAgainst } = await import("../../render/against.ts");
  const named = typeof flags.against === "string" ? flags.against : undefined;
  if (named && name) throw new UsageError(`Give one target, not both ${named} and ${name}.`);
  const target = await resolveTarget({ ...flags, nameOrUrl: named ?? name, argv });
  progress(`replaying to ${target.id}…`);
  const result = await replayAgainst(file, target, flags, await runSink(flags), signal);
  conclude(result, { ...flags, strict: true }, () => renderAgainst(result));
}
