import { decodeString, eachString, rewrite } from "../../json/spans.ts";
import { asString } from "../../json/value.ts";
import { type Message, paramsOf, resultOf } from "../../wire/message.ts";

const MAX_FOLDER_LENGTH = 4096;

/** What the client names, and the peer then uses: its terminals and its folder. */
export class ClientNames {
  private readonly terminals = new Map<string, string>();
  private readonly folders = new Map<string, string>();

  /** Takes a message of the recorded client's, and the live one that stands for it. */
  learn(recorded: Message, live: Message): void {
    const pair = (names: Map<string, string>, [then, now]: (string | undefined)[]): void => {
      if (then && now && then !== now) names.set(then, now);
    };
    pair(
      this.terminals,
      [recorded, live].map((message) => asString(resultOf(message).terminalId)),
    );
    pair(
      this.folders,
      [recorded, live].map((message) => asString(paramsOf(message).cwd)),
    );
  }

  /** Only a request's paths move to the live folder. A reply's text stays as it was said. */
  adapt(frame: string, isRequest: boolean): string {
    if (this.terminals.size === 0 && !(isRequest && this.folders.size > 0)) return frame;
    let key: unknown;
    let depth = 0;
    const each: Parameters<typeof rewrite>[1] = (source, visit) =>
      eachString(source, (span, path) => {
        [key, depth] = [path.at(-1), path.length];
        visit(span);
      });
    return rewrite(frame, each, (span) => {
      const isPath = isRequest && depth === 2 && (key === "path" || key === "cwd");
      if (!isPath && key !== "terminalId") return undefined;
      const text = decodeString(frame, span);
      const renamed = isPath ? moved(text, this.folders) : this.terminals.get(text);
      return renamed && JSON.stringify(renamed);
    });
  }
}

/** Where `file` is if its folder has moved. */
export function moved(file: string, folders: Map<string, string>): string | undefined {
  for (let end = Math.min(file.length, MAX_FOLDER_LENGTH); end > 0 && folders.size > 0; end--) {
    const to = /^[\\/]?$/.test(file.charAt(end)) && folders.get(file.slice(0, end));
    if (to) return to + file.slice(end);
  }
  return undefined;
}
