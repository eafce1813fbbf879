import { InvalidArgumentError } from "commander";
import type { RecordOptions } from "../../jobs/record/record.ts";
import type { RecordHttpOptions } from "../../jobs/record-http/record-http.ts";
import { stateFolder } from "../../recording/folders.ts";
import { resolveTarget, type TargetChoice } from "../../targets/resolve.ts";
import type { CommandSpec } from "../command.ts";
import { addFlags } from "../flags.ts";
import { mirror } from "../run-sink.ts";

type RecordFlags = RecordOptions & RecordHttpOptions & TargetChoice & { verbose?: boolean };

export const RECORD: CommandSpec = {
  name: "record",
  summary: "stand between a real client and its peer, and record both",
  page: "record.md",
  examples: ["record -- node server.js", "record gemini", "record --url http://localhost:3000/mcp --listen 3100"],
  define(command, invocation) {
    command
      .usage("[options] <name | --exec 'cmd args' | --url URL --listen PORT | -- cmd args>")
      .argument("[name]", "a target from `wiredbg list`, or a URL")
      .optionsGroup("Proxy:")
      .option("--listen <port>", "for a URL: the port on loopback where clients reach it (0: any free one)", port);
    addFlags(
      command,
      [
        "exec",
        "url",
        "header",
        "config",
        "env",
        "workdir",
        "stateOut",
        "file",
        "stderr",
        "noStderr",
        "noRedact",
        "verbose",
        "logLevel",
      ],
      { workdir: "the child's folder (default: the entry's, or the current one)" },
    ).action(async (name: string | undefined, flags: RecordFlags) => {
      const { argv, signal } = invocation;
      flags.out ??= stateFolder();
      const target = await resolveTarget({ ...flags, nameOrUrl: name, argv });
      const sink = mirror(flags.verbose);
      if (target.remote || flags.listen !== undefined) {
        const { recordHttp } = await import("../../jobs/record-http/record-http.ts");
        await recordHttp(target, flags, sink, signal);
        // A signal is how it is meant to end.
        process.exitCode = 0;
        return;
      }
      const { exitLike, processAsHost } = await import("../stand-in.ts");
      const { record } = await import("../../jobs/record/record.ts");
      if (!signal.aborted) await exitLike(await record(target, flags, sink, processAsHost()));
    });
  },
};

function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) {
    throw new InvalidArgumentError("It must be a port, from 0 to 65535. The address is always 127.0.0.1.");
  }
  return Number(text);
}
