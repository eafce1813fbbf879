import {
  byCall,
  eachWord,
  findUses,
  type Handle,
  handlesIn,
  isDistinct,
  type Use,
} from "../../../flows/derive/handles.ts";
import { eachLeaf, pathOf, rewriteLeaves, spellingOf, topOf } from "../../../flows/derive/nodes.ts";
import { answerOf } from "../../../flows/derive/steps.ts";
import { savedFrom } from "../../../flows/saved-value.ts";
import { plainText } from "../../../json/dot-path.ts";
import { sourceAt } from "../../../json/spans.ts";
import type { Message } from "../../../wire/message.ts";
import { replaceAt } from "../references.ts";
import { type Cue, sourceOf } from "../script.ts";

const paramsIn = ({ message }: Cue): string => (message && sourceAt(message.source, "params")) ?? "{}";

/** A tool or a model is chosen by its name. Whatever now stands in its place in a list is something else. */
function isChoice(cue: Cue, { node }: Use): boolean {
  const member = topOf(node);
  return member === "name" || (cue.method.startsWith("session/set_") && member !== "sessionId");
}

/** Maps what the recorded peer handed out, such as session ids and cursors, to what the live one does. */
export class LiveHandles {
  private readonly uses = new Map<Cue, Use[]>();
  private readonly returnedBy = new Map<Cue | undefined, Handle[]>();
  private readonly live = new Map<Handle, string>();
  /** The recorded words, by the live ones that stand for them. */
  private readonly recordedWords = new Map<string, string>();

  constructor(private readonly cues: Cue[]) {
    const found = findUses(
      cues.map((cue) => ({ args: paramsIn(cue), result: cue.response && answerOf(cue.response.body) })),
    );
    for (const [index, cue] of cues.entries()) {
      const uses = found[index]?.filter((use) => !isChoice(cue, use));
      if (uses?.length) this.uses.set(cue, uses);
    }
    const handles = handlesIn([...this.uses.values()].flat()).filter(({ opaque }) => opaque);
    for (const [call, returned] of byCall(handles)) this.returnedBy.set(cues[call], returned);
  }

  /** When the first handle that `cue` takes was asked for. */
  since(cue: Cue): number | undefined {
    const handle = handlesIn(this.uses.get(cue) ?? []).find(({ opaque }) => opaque);
    return handle && this.cues[handle.call]?.t;
  }

  /** The method of the request whose answer gave `cue` its param `key`. */
  methodThatGave(cue: Cue, key: string): string | undefined {
    const { parts } = this.uses.get(cue)?.find(({ node }) => node.depth === 1 && node.step === key) ?? {};
    return parts && !Array.isArray(parts) ? this.cues[parts.call]?.method : undefined;
  }

  learn(cue: Cue, response: Message): void {
    const handles = this.returnedBy.get(cue);
    if (!handles) return;
    // What the peer still offers keeps its meaning, wherever it has moved to.
    const gone = new Set(handles.map(({ source }) => source));
    const atPath = new Map<string, string | undefined>(handles.map(({ path }) => [path, undefined]));
    eachLeaf(answerOf(response), true, (node) => {
      gone.delete(spellingOf(node));
      eachWord(node, ({ source }) => gone.delete(source));
      const path = pathOf(node);
      if (atPath.has(path)) atPath.set(path, node.source);
    });
    for (const handle of handles.filter((each) => gone.has(each.source) || !isDistinct(each))) {
      const value = savedFrom(atPath.get(handle.path), handle.pattern);
      if (value === undefined || value === handle.source) continue;
      this.live.set(handle, value);
      const areWords = /^"[\w-]{6,}"$/.test(value) && /^"[\w-]+"$/.test(handle.source);
      if (areWords) this.recordedWords.set(plainText(value), plainText(handle.source));
    }
  }

  /** The message of `cue`, with live handles. */
  adapt(cue: Cue): string {
    return this.rewrite(cue, (handle) => this.live.get(handle));
  }

  /** What of the message is the client's own. */
  withoutHandles(cue: Cue): string {
    return this.rewrite(cue, () => '""');
  }

  private rewrite(cue: Cue, replacement: (handle: Handle) => string | undefined): string {
    const source = sourceOf(cue);
    const uses = this.uses.get(cue) ?? [];
    if (!handlesIn(uses).some(replacement)) return source;
    const current = (handle: Handle): string => replacement(handle) ?? handle.source;
    const written = ({ parts }: Use): string =>
      Array.isArray(parts)
        ? JSON.stringify(parts.map((part) => (typeof part === "string" ? part : plainText(current(part)))).join(""))
        : current(parts);
    const writtenAt = new Map(uses.map((use) => [use.node.start, written(use)]));
    return replaceAt(
      source,
      ["params"],
      rewriteLeaves(paramsIn(cue), ({ start }) => writtenAt.get(start)),
    );
  }

  /** Turns live handles in JSON text back into the recorded ones, so that they do not show as changes. */
  reverse(source: string): string {
    const { recordedWords } = this;
    if (recordedWords.size === 0) return source;
    return source.replace(/\\(?:u.{4}|.)|[\w-]{6,}/g, (word) => recordedWords.get(word) ?? word);
  }
}
