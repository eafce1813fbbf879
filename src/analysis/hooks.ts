import type { Exchange, Observer } from "./observer.ts";

type HookName = Exclude<keyof Observer, "onlyMethods">;
type HookLists = { [Hook in HookName]-?: NonNullable<Observer[Hook]>[] };
type CallHooks = Pick<HookLists, "request" | "response">;

/** For each call, the observers that declare it. */
export class Hooks implements Omit<HookLists, keyof CallHooks> {
  readonly meta: HookLists["meta"] = [];
  readonly stderr: HookLists["stderr"] = [];
  readonly oddLine: HookLists["oddLine"] = [];
  readonly message: HookLists["message"] = [];
  readonly oddCharacter: HookLists["oddCharacter"] = [];
  readonly stray: HookLists["stray"] = [];
  readonly notification: HookLists["notification"] = [];
  readonly errorAnswer: HookLists["errorAnswer"] = [];
  readonly withdrawal: HookLists["withdrawal"] = [];
  readonly ending: HookLists["ending"] = [];
  readonly update: HookLists["update"] = [];
  readonly chunk: HookLists["chunk"] = [];
  readonly cancel: HookLists["cancel"] = [];
  readonly turnEnd: HookLists["turnEnd"] = [];
  readonly #anyMethod: CallHooks = { request: [], response: [] };
  readonly #byMethod = new Map<string, CallHooks>();

  about({ method }: Exchange): CallHooks {
    return this.#byMethod.get(method) ?? this.#anyMethod;
  }

  add(observer: Observer): void {
    for (const name of HOOK_NAMES) {
      const hook = observer[name];
      if (hook) (this[name] as unknown[]).push(hook.bind(observer));
    }
    const { request, response, onlyMethods } = observer;
    if (!request && !response) return;
    const named = onlyMethods?.map((method) => this.#ownListsOf(method));
    for (const lists of named ?? [this.#anyMethod, ...this.#byMethod.values()]) {
      if (request) lists.request.push(request.bind(observer));
      if (response) lists.response.push(response.bind(observer));
    }
  }

  #ownListsOf(method: string): CallHooks {
    const { request, response } = this.#anyMethod;
    return this.#byMethod.getOrInsertComputed(method, () => ({ request: [...request], response: [...response] }));
  }
}

const HOOK_NAMES = Object.keys(new Hooks()) as Exclude<HookName, keyof CallHooks>[];
