import path from "node:path";
import type { Target } from "./target.ts";

const WIREDBG = /(?:^|[/\\])wiredbg(?:\.js|\.cmd|@[^/\\]*)?$/;
const MAX_LINKS = 10;
const SWITCH = /^--(?:no-.*|json|verbose|stderr|strict)$|=/;

/** A name, and what decides where it is looked up. */
export interface Lookup {
  name: string;
  config?: string;
  folder: string;
}

/** The target that a command hands to `wiredbg record` by name, if it does. */
function recordedBy({ command, cwd = "." }: Target): Lookup | undefined {
  const start = command.findLastIndex((word, at) => word === "record" && WIREDBG.test(command[at - 1] ?? ""));
  if (start < 0) return undefined;
  let name: string | undefined;
  let config: string | undefined;
  for (let at = start + 1; at < command.length && command[at] !== "--"; at++) {
    const word = command[at] as string;
    if (!word.startsWith("-")) name ??= word;
    else if (word.startsWith("--config=")) config = word.slice("--config=".length);
    else if (word === "--config") config = command[++at];
    else if (!SWITCH.test(word)) at++;
  }
  return name === undefined ? undefined : { name, config: config && path.resolve(cwd, config), folder: cwd };
}

/** The target, made unable to run if its `record` would start another `record`, without end. */
export async function refuseLoop<T extends Target>(
  target: T,
  find: (lookup: Lookup) => Promise<Target | undefined>,
): Promise<T> {
  const chain: Target[] = [];
  for (let link: Target | undefined = target; link;) {
    const { id, source } = link;
    if (chain.some((earlier) => earlier.id === id && path.resolve(earlier.source) === path.resolve(source))) {
      const route = [...chain, link].map((step) => step.id).join(" → ");
      const problem = `${source}: "${id}" leads back to itself through \`wiredbg record\` (${route}). Put the server's own command after \`record --\`.`;
      return { ...target, problem };
    }
    if (chain.length > MAX_LINKS) {
      const problem = `${target.source}: "${target.id}" goes through \`wiredbg record\` more than ${MAX_LINKS} times.`;
      return { ...target, problem };
    }
    chain.push(link);
    const next = recordedBy(link);
    link = next && (await find(next));
  }
  return target;
}
