import { ACP_VERSIONS } from "../../acp/initialize.ts";
import type { JsonObject } from "../../json/value.ts";
import { MCP_REVISIONS } from "../../mcp/revisions.ts";
import type { Dialect } from "../handshake.ts";
import { readBuilt } from "./load-built.ts";
import { explainErrors, type Mismatch, type SchemaError } from "./mismatch.ts";

type Validator = ((value: unknown) => boolean) & { errors?: SchemaError[] };

/** The validators of one protocol's messages. Each is compiled when a message first needs it. */
export class ProtocolSchema {
  private readonly validators: Record<string, Validator> = {};
  /** The name of each method's validator. */
  private readonly names = { params: new Map<string, string>(), result: new Map<string, string>() };

  /** On each line of `built` stand a name, a tab, and the source of a CommonJS module. */
  constructor(built: string) {
    const { validators } = this;
    for (const line of built.split("\n")) {
      const name = line.slice(0, line.indexOf("\t"));
      validators[name] = (value) => {
        const module = { exports: undefined as unknown as Validator };
        new Function("module", "validators", line.slice(name.length))(module, validators);
        validators[name] = module.exports;
        return module.exports(value);
      };
      const [part, method] = name.split(" ");
      if (method) this.names[part as "params" | "result"].set(method, name);
    }
  }

  /** Undefined if the message fits, or if its method is an extension. */
  mismatchIn(part: "params" | "result", method: string, message: JsonObject): Mismatch | undefined {
    const name = this.names[part].get(method);
    if (name === undefined || this.validators[name]?.(message)) return undefined;
    return explainErrors(flatten(this.validators[name]?.errors ?? [], ""), message);
  }
}

/** A `use` error holds those of the definition that it called. */
function flatten(errors: SchemaError[], above: string): SchemaError[] {
  return errors.flatMap((error) => {
    const instancePath = above + error.instancePath;
    return error.keyword === "use" ? flatten(error.params.errors, instancePath) : { ...error, instancePath };
  });
}

const loaded = new Map<string, ProtocolSchema>();

/** Undefined for a version that wiredbg does not know. */
export function schemaOf({ protocol, version }: Dialect): ProtocolSchema | undefined {
  if (!([...ACP_VERSIONS, ...MCP_REVISIONS] as unknown[]).includes(version)) return undefined;
  const name = protocol === "acp" ? `acp${version}` : "mcp";
  return loaded.getOrInsertComputed(name, () => new ProtocolSchema(readBuilt(`validators-${name}.txt`)));
}
