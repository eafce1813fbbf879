import { asObject, asString, type JsonObject, objectsIn, pluck } from "../json/value.ts";
import type { Call } from "../wire/message.ts";

/** A config option, with its groups flattened. */
export interface ConfigOption {
  id: string;
  name: string | null;
  category: string | null;
  type: string;
  current: string | boolean | null;
  values: string[];
}

export interface Choice {
  current?: string;
  values: string[];
}

export type Category = "model" | "mode";

/** How version 1 spelled models and modes before it had config options. */
const OLDER_FIELDS = {
  model: { field: "models", current: "currentModelId", list: "availableModels", item: "modelId", param: "modelId" },
  mode: { field: "modes", current: "currentModeId", list: "availableModes", item: "id", param: "modeId" },
} as const;

/** A session's options, models and modes, kept up to date from results and updates. */
export class Settings {
  options: ConfigOption[] = [];
  private readonly older: Partial<Record<Category, Choice>> = {};

  /** Takes in a result or a `session/update`, whichever of the fields it has. */
  absorb(payload: JsonObject): void {
    if (Array.isArray(payload.configOptions)) this.options = objectsIn(payload.configOptions).flatMap(readOption);
    for (const category of ["model", "mode"] as const) {
      const { field, current, list, item } = OLDER_FIELDS[category];
      const state = asObject(payload[field]);
      if (state[list]) this.older[category] = { current: asString(state[current]), values: pluck(state[list], item) };
    }
    if (payload.sessionUpdate === "current_mode_update") this.select("mode", asString(payload.currentModeId));
  }

  /** Takes in a call that the agent accepted. The older calls answer with nothing. */
  absorbCall(method: string, params: JsonObject, result: JsonObject): void {
    for (const category of ["model", "mode"] as const) {
      if (method === `session/set_${category}`) this.select(category, asString(params[OLDER_FIELDS[category].param]));
    }
    this.absorb(result);
  }

  /** Config options win where an agent offers both. */
  choice(category: Category): Choice {
    const option = this.optionFor(category);
    if (!option) return this.older[category] ?? { values: [] };
    return { current: asString(option.current), values: option.values };
  }

  /** The call that picks a model or mode, or undefined if the agent lists others but not this one. */
  callToChoose(category: Category, value: string, version: number): Call | undefined {
    const option = this.optionFor(category);
    if (option?.values.includes(value)) return callToSet(option, value, version);
    // An agent that lists nothing may still take the older call.
    const takesOlder = this.older[category]?.values.includes(value) || this.choice(category).values.length === 0;
    if (version >= 2 || !takesOlder) return undefined;
    return { method: `session/set_${category}`, params: { [OLDER_FIELDS[category].param]: value } };
  }

  private optionFor(category: Category): ConfigOption | undefined {
    const { options } = this;
    return options.find((option) => option.category === category) ?? options.find(({ id }) => id === category);
  }

  private select(category: Category, value: string | undefined): void {
    if (value === undefined) return;
    const option = this.optionFor(category);
    if (option) option.current = value;
    this.older[category] = { current: value, values: this.older[category]?.values ?? [] };
  }
}

export function callToSet(option: ConfigOption, value: string, version: number): Call {
  const typed =
    option.type === "boolean"
      ? { type: "boolean", value: value === "true" }
      : { type: version >= 2 ? "id" : undefined, value };
  return { method: "session/set_config_option", params: { configId: option.id, ...typed } };
}

function readOption(option: JsonObject): ConfigOption[] {
  const id = asString(option.id ?? option.configId);
  if (id === undefined) return [];
  const { currentValue } = option;
  const values = objectsIn(option.options).flatMap((item) => pluck(item.options ?? [item], "value"));
  return [
    {
      id,
      name: asString(option.name) ?? null,
      category: asString(option.category) ?? null,
      type: asString(option.type) ?? "select",
      current: typeof currentValue === "boolean" ? currentValue : (asString(currentValue) ?? null),
      values: option.type === "boolean" ? ["true", "false"] : values,
    },
  ];
}
