import { codeOf, messageOf } from "../../base/errors.ts";
import { Recent } from "../../base/recent.ts";
import { withTimeLimit } from "../../base/time-limit.ts";
import { clip, formatDuration, formatSize } from "../../base/wording.ts";
import { isObject, type JsonObject } from "../../json/value.ts";
import { loadBuilt } from "./load-built.ts";
import { explainErrors, type Mismatch } from "./mismatch.ts";

/** `unchecked` says why the schema could not be applied. It is no verdict on the value. */
export type SchemaVerdict = { fit: "yes" } | ({ fit: "no" } & Mismatch) | { fit: "unchecked"; reason: string };

const MAX_SCHEMA_LENGTH = 2 ** 20;
const MAX_COMPILED = 500;
const TIME_LIMIT_MS = 2000;
// How far a run's schemas may fall behind. Each schema and value earns over ten times what an honest one takes.
const OVERTIME_MS = 5000;
const SCHEMA_MS = { each: 20, perByte: 0.05 };
const VALUE_MS = { each: 1, perByte: 0.001 };
// Without these keywords, the work is at most the schema's length times the value's.
const MAY_RUN_AWAY = /"(?:pattern|patternProperties|uniqueItems|\$ref|\$dynamicRef|\$recursiveRef)":/;
const HARMLESS_WORK = 1e7;
const HARMLESS_SCHEMA_LENGTH = 10_000;
// To set a time limit up costs as much as 100 checks, so past the first verdicts several checks share one.
const AT_ONCE = 1000;
const BATCH = 256;
const MAX_WAITING_BYTES = 2 ** 20;

interface Check {
  apply(value: unknown): SchemaVerdict;
  /** The size of the largest value that needs no time limit. */
  harmlessBytes: number;
}

type Hear = (verdict: SchemaVerdict) => void;

/** Checks values against the schemas that one run's peer wrote. Never throws or hangs, and passes masks. */
export class PeerSchemas {
  private readonly texts = new WeakMap<JsonObject, string>();
  /** By their text, since tools share schemas and are listed again. */
  private readonly compiled = new Recent<string, Check>(MAX_COMPILED);
  private readonly waiting: { check: Check; value: unknown; hear: Hear }[] = [];
  private waitingBytes = 0;
  private limited = 0;
  private msLeft = OVERTIME_MS;

  check(schema: unknown, value: unknown): SchemaVerdict {
    if (!isObject(schema)) return { fit: "unchecked", reason: "it is no object" };
    const check = this.checkOf(schema);
    return this.applyAlone(check, value, this.needsLimit(check, JSON.stringify(value).length));
  }

  /** The same for a fold, which may have millions to check. The verdict may wait until `flush`. */
  queue(schema: JsonObject, value: unknown, bytes: number, hear: Hear): void {
    const check = this.checkOf(schema);
    const needsLimit = this.needsLimit(check, bytes);
    if (!needsLimit || ++this.limited <= AT_ONCE) hear(this.applyAlone(check, value, needsLimit));
    else {
      this.waitingBytes += bytes;
      if (this.waiting.push({ check, value, hear }) >= BATCH || this.waitingBytes > MAX_WAITING_BYTES) this.flush();
    }
  }

  flush(): void {
    const cases = this.waiting.splice(0);
    this.waitingBytes = 0;
    if (cases.length === 0) return;
    let verdicts: SchemaVerdict[] = [];
    try {
      verdicts = this.timed(() => cases.map(({ check, value }) => check.apply(value)));
    } catch {
      // One by one, they show which schema is to blame.
    }
    for (const [index, { check, value, hear }] of cases.entries())
      hear(verdicts[index] ?? this.applyAlone(check, value));
  }

  private checkOf(schema: JsonObject): Check {
    const text = this.texts.get(schema) ?? JSON.stringify(schema);
    this.texts.set(schema, text);
    if (text.length > MAX_SCHEMA_LENGTH)
      return givenUp(`it is longer than the limit of ${formatSize(MAX_SCHEMA_LENGTH)}`);
    return this.compiled.get(text) ?? this.compiled.set(text, this.compile(schema, text));
  }

  private compile(schema: JsonObject, text: string): Check {
    const { compile } = loadBuilt<typeof import("./compile.chunk.ts")>("compile.chunk.cjs");
    this.earn(SCHEMA_MS, text.length);
    try {
      const mayRunAway = MAY_RUN_AWAY.test(text);
      const errorsIn = this.timed(() => compile(schema), mayRunAway || text.length > HARMLESS_SCHEMA_LENGTH);
      return {
        harmlessBytes: mayRunAway ? 0 : HARMLESS_WORK / text.length,
        apply(value) {
          const errors = errorsIn(value);
          const mismatch = errors && explainErrors(errors, value);
          return mismatch ? { fit: "no", ...mismatch } : { fit: "yes" };
        },
      };
    } catch (error) {
      return givenUp(reasonFor(error));
    }
  }

  private needsLimit(check: Check, bytes: number): boolean {
    this.earn(VALUE_MS, bytes);
    return bytes > check.harmlessBytes;
  }

  private applyAlone(check: Check, value: unknown, needsLimit = true): SchemaVerdict {
    try {
      return needsLimit ? this.timed(() => check.apply(value)) : check.apply(value);
    } catch (error) {
      return Object.assign(check, givenUp(reasonFor(error))).apply(value);
    }
  }

  /** Time cannot be saved up, and once it is used up it stays so. */
  private earn({ each, perByte }: typeof VALUE_MS, bytes: number): void {
    if (this.msLeft > 0) this.msLeft = Math.min(OVERTIME_MS, this.msLeft + each + bytes * perByte);
  }

  /** Counts CPU time, which a busy machine stretches little. */
  private timed<T>(work: () => T, needsLimit = true): T {
    if (this.msLeft <= 0)
      throw new Error(`the peer's schemas are ${formatDuration(OVERTIME_MS)} past their time limit`);
    const before = process.cpuUsage();
    try {
      return needsLimit ? withTimeLimit(work, TIME_LIMIT_MS) : work();
    } finally {
      const { user, system } = process.cpuUsage(before);
      this.msLeft -= (user + system) / 1000;
    }
  }
}

function givenUp(reason: string): Check {
  return { apply: () => ({ fit: "unchecked", reason }), harmlessBytes: Number.POSITIVE_INFINITY };
}

function reasonFor(error: unknown): string {
  if (codeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT")
    return `applying it took more than ${formatDuration(TIME_LIMIT_MS)}`;
  return error instanceof RangeError ? "it nests or refers to itself without end" : clip(messageOf(error), 200);
}
