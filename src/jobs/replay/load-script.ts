import fs from "node:fs";
import { getHeapStatistics } from "node:v8";
import { UsageError } from "../../base/errors.ts";
import { clip, formatCount, formatSize } from "../../base/wording.ts";
import type { Entry } from "../../recording/entry.ts";
import type { RunSink } from "../../session/options.ts";
import { analyseWhole, type ReadOptions } from "../read-input.ts";
import { LineStore, MAX_STORED_BYTES, tooLarge } from "./line-store.ts";
import { SceneBuilder, type SceneOptions } from "./scene-builder.ts";
import { type Cue, dialectOf, opensConnection, type Scene, type Script } from "./script.ts";

const MAX_CONNECTIONS = 50_000;
const MAX_FOLLOWED_CUES = 300_000;
/** In bytes of heap, as measured. */
const FOLLOWING_COST = { perCue: 1500, perByte: 4 };
// Playing a script takes memory too.
const MAX_HEAP_SHARE = 0.6;
// The heap's size includes room for young objects, up to this much, where nothing can stay.
const YOUNG_BYTES = 192 * 2 ** 20;

export interface ScriptOptions extends ReadOptions, SceneOptions {
  /** The connection to take as the main one. */
  conn?: number;
}

/** Reads a recording once. `also` sees each entry too. */
export async function loadScript(
  file: string,
  options: ScriptOptions,
  sink: RunSink,
  also?: (entry: Entry) => void,
): Promise<Script> {
  if (fs.existsSync(file) && fs.statSync(file).size > MAX_STORED_BYTES) throw tooLarge(file);
  const store = new LineStore(file);
  const builders = new Map<number, SceneBuilder>();
  let connsBefore = 0;
  let lastConn = 0;
  const add = (read: Entry): void => {
    // Recordings that were joined with `cat` are further connections.
    if (read.event === "start") connsBefore = lastConn;
    const entry = connsBefore === 0 ? read : { ...read, conn: read.conn + connsBefore };
    const { conn, t } = entry;
    lastConn = Math.max(lastConn, conn);
    if (!builders.has(conn)) builders.set(conn, new SceneBuilder(store, { conn, t }, options));
    if (builders.size > MAX_CONNECTIONS) throw tooLarge(file, `${formatCount(MAX_CONNECTIONS)} connections`);
    builders.get(conn)?.add(entry);
    also?.(entry);
  };
  await analyseWhole(file, options, sink, { add, afterRead: () => refuseIfHeapIsFull(file) });
  const scenes = [...builders.values()].map((builder) => builder.finish());
  const main = options.conn === undefined ? busiest(scenes) : scenes.find(({ conn }) => conn === options.conn);
  if (!main) throw new UsageError(`${file} has no connection ${options.conn}. It has: ${connsOf(scenes)}.`);
  return { scenes: [main, ...scenes.filter((scene) => scene !== main)], main };
}

/** On a small machine the heap ends before the limits do, and Node would abort without a word about the file. */
function refuseIfHeapIsFull(file: string, stillNeeded = 0): undefined {
  const { used_heap_size, heap_size_limit } = getHeapStatistics();
  if (used_heap_size + stillNeeded < Math.max(heap_size_limit / 5, (heap_size_limit - YOUNG_BYTES) * MAX_HEAP_SHARE))
    return;
  const advice = "NODE_OPTIONS=--max-old-space-size=MEGABYTES raises it";
  throw tooLarge(file, `Node's heap of ${formatSize(heap_size_limit)}. ${advice}`);
}

/** For commands that follow handles from call to call, and so have all calls and answers on the heap at once. */
export function refuseIfTooMany(file: string, cues: Cue[]): void {
  if (cues.length > MAX_FOLLOWED_CUES)
    throw tooLarge(file, `${formatCount(MAX_FOLLOWED_CUES)} messages from the client`);
  const bytes = cues.reduce((sum, { message, response }) => sum + (message?.size ?? 0) + (response?.body.size ?? 0), 0);
  refuseIfHeapIsFull(file, FOLLOWING_COST.perCue * cues.length + FOLLOWING_COST.perByte * bytes);
}

/** For commands that take one connection only. */
export function noteOtherWork({ scenes, main }: Script, sink: RunSink): void {
  const others = scenes.filter((scene) => scene !== main && workOf(scene).length > 0);
  if (others.length === 0) return;
  sink.note?.(`Taking connection ${main.conn}. For another, pass --conn with one of: ${connsOf(others)}.`);
}

function connsOf(scenes: Scene[]): string {
  return clip(scenes.map(({ conn }) => conn).join(", "), 200);
}

/** The requests that are no part of opening the connection. */
function workOf({ cues }: Scene): Cue[] {
  return cues.filter((cue) => cue.id !== undefined && !opensConnection(cue));
}

function busiest(scenes: Scene[]): Scene | undefined {
  const weighed = scenes.map((scene) => ({
    scene,
    weight: 4 * workOf(scene).length + 2 * Number(scene.cues.some(dialectOf)) + Number(scene.cues.length > 0),
  }));
  return weighed.sort((a, b) => b.weight - a.weight)[0]?.scene;
}
