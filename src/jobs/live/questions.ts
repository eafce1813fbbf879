import type { PermissionOption } from "../../acp/permission.ts";
import { type RawJson, stringify } from "../../json/stringify.ts";
import type { Work } from "./work.ts";

const MAX_OPEN = 100;
const MAX_LENGTH = 2 ** 20;

export type Asked =
  { kind: "permission"; title: string; options: PermissionOption[] } | { kind: "elicitation"; params: RawJson };

/** What a peer waits to be told. All of it is masked. */
export type Question = { id: number } & Asked;

/** The index of a permission's option, or an elicitation's result. Undefined withdraws from the question. */
export type Decision = number | { action: string; content?: RawJson } | undefined;

interface Open {
  question: Question;
  /** The wire does not say which work asks, so these are all that may have, and that still run. */
  askers: Set<Work>;
  settle(decision: Decision): void;
}

/** Holds a peer's questions until someone who is not waiting on the line answers them. */
export class Questions {
  private readonly open = new Map<number, Open>();
  private count = 0;

  /** All that are open, or those that `work` may be waiting on. */
  list(work?: Work): Question[] {
    return [...this.open.values()]
      .filter(({ askers }) => !work || askers.size === 0 || askers.has(work))
      .map(({ question }) => question);
  }

  /** One that is past a limit is withdrawn from at once. */
  async ask(asked: Asked, askers: Iterable<Work>): Promise<Decision> {
    if (this.open.size >= MAX_OPEN || stringify(asked).length > MAX_LENGTH) return undefined;
    const id = ++this.count;
    return new Promise((settle) => this.open.set(id, { question: { id, ...asked }, askers: new Set(askers), settle }));
  }

  /** Returns the works that may have waited for it. */
  answer(id: number, decision: Decision): Work[] {
    const { askers = [], settle } = this.open.get(id) ?? {};
    this.open.delete(id);
    settle?.(decision);
    return [...askers];
  }

  /** Withdraws from those that only this work still needed. */
  release(work: Work): void {
    for (const [id, { askers }] of this.open) if (askers.delete(work) && askers.size === 0) this.answer(id, undefined);
  }

  withdrawAll(): void {
    for (const id of this.open.keys()) this.answer(id, undefined);
  }
}
