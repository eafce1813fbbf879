import {
  optionFor,
  PERMISSION_METHOD,
  type PermissionOption,
  permissionResult,
  readPermissionRequest,
} from "../acp/permission.ts";
import { asString, type JsonObject } from "../json/value.ts";
import type { RequestHandler } from "../wire/answer.ts";
import { paramsOf } from "../wire/message.ts";
import type { Run } from "./run.ts";
import { readTextFile, writeTextFile } from "./workdir-files.ts";

/** Serves what `--permission` and `--fs` allow, and no more. */
export function peerRequestHandler(run: Run): RequestHandler {
  const { permission, fs } = run.plan.options;
  return async (request) => {
    const { method } = request.value;
    const params = paramsOf(request);
    if (method === PERMISSION_METHOD && permission) return { result: permissionResult(await choose(run, params)) };
    if (run.stopped.aborted) return undefined;
    if (method === "fs/read_text_file" && fs) return readTextFile(run.workdir.path, params);
    if (method === "fs/write_text_file" && fs === "write") return writeTextFile(run.workdir.path, params);
    return undefined;
  };
}

async function choose(run: Run, params: JsonObject): Promise<PermissionOption | undefined> {
  // Once a turn is being cancelled, nothing more is granted.
  if (run.stopped.aborted) return undefined;
  const { options, title, toolCall } = readPermissionRequest(params);
  const { permission } = run.plan.options;
  if (permission === "allow" || permission === "reject") return optionFor(permission, options);
  const shown = options.map((option) => ({ ...option, name: run.mask(option.name) }));
  const subject = run.mask(title ?? `tool call ${asString(toolCall.toolCallId)}`);
  return options[(await run.plan.sink.askPermission?.(subject, shown, run.stopped)) ?? -1];
}
