import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isStateless, revisionAsked } from "../../mcp/revisions.ts";
import { recordingsIn } from "../../recording/folders.ts";
import { wallClockOf } from "../../recording/reader.ts";
import { peekRecording } from "../../recording/reading/peek.ts";
import type { RunSink } from "../../session/options.ts";
import { callIn, dialectOf, type Script } from "./script.ts";

const MAX_GAP_MS = 60_000;

/**
 * The official stateless client sends `server/discover` to a process of its own, and then starts another for the
 * work. So `record` makes two recordings, and the second needs the first, which lies beside it.
 */
export async function withDiscovery(
  script: Script,
  file: string,
  load: (file: string) => Promise<Script>,
  sink: RunSink,
): Promise<Script> {
  const cues = script.scenes.flatMap((scene) => scene.cues);
  const isOfThatClient =
    !cues.some(dialectOf) && cues.some(({ message }) => isStateless(revisionAsked(callIn(message).params) ?? ""));
  const earlier = isOfThatClient ? recordingBefore(file) : undefined;
  const before = earlier === undefined ? undefined : await load(earlier).catch(() => undefined);
  const discovery = before?.main.cues.find((cue) => cue.method === "server/discover" && cue.response);
  if (!discovery?.response) return script;
  sink.note?.(`server/discover is answered from ${earlier}, which the client started just before.`);
  const beats = [discovery.response];
  script.main.cues.unshift({ ...discovery, conn: script.main.conn, beats });
  return script;
}

/** The last run of the same command that began before this one. */
function recordingBefore(file: string): string | undefined {
  const own = peekRecording(file)?.first;
  const started = (own && wallClockOf(own)) ?? 0;
  const candidates = recordingsIn([path.dirname(file)]).flatMap(({ path: other }) => {
    const first = peekRecording(other)?.first;
    const gap = started - ((first && wallClockOf(first)) ?? 0);
    const alike = isDeepStrictEqual(first?.meta?.command, own?.meta?.command);
    return alike && gap > 0 && gap < MAX_GAP_MS ? { other, gap } : [];
  });
  return candidates.sort((a, b) => a.gap - b.gap)[0]?.other;
}
