import fs from "node:fs";
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import type * as z from "zod";
import { messageOf, UsageError } from "../base/errors.ts";
import { asObject } from "../json/value.ts";

/** A JSON file that a person wrote: comments, trailing commas and a BOM are fine, and errors say where. */
export class UserFile {
  readonly value: unknown;
  private readonly text: string;
  private readonly tree: Node | undefined;

  constructor(readonly path: string) {
    try {
      this.text = new TextDecoder("utf-8", { fatal: true }).decode(fs.readFileSync(path));
    } catch (error) {
      throw new UsageError(`Cannot read ${path}: ${messageOf(error)}`);
    }
    const errors: ParseError[] = [];
    this.tree = parseTree(this.text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [first] = errors;
    if (first) {
      const problem = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
      throw this.errorAt(first.offset, `not valid JSON: ${problem.toLowerCase()}`);
    }
    this.value = this.tree ? getNodeValue(this.tree) : {};
  }

  /** The value under `keys`, checked. */
  as<T>(schema: z.ZodType<T>, ...keys: string[]): T {
    const parsed = schema.safeParse(keys.reduce((value, key) => asObject(value)[key], this.value));
    if (parsed.success) return parsed.data;
    const issue = parsed.error.issues[0] as z.core.$ZodIssue;
    const path = [...keys, ...issue.path] as (string | number)[];
    const located = issue.code === "unrecognized_keys" ? [...path, ...issue.keys.slice(0, 1)] : path;
    const node =
      this.tree && (findNodeAtLocation(this.tree, located) ?? findNodeAtLocation(this.tree, path.slice(0, -1)));
    throw this.errorAt(node?.offset ?? 0, `${path.join(".") || "the top level"}: ${issue.message}`);
  }

  private errorAt(offset: number, problem: string): UsageError {
    const lines = this.text.slice(0, offset).split("\n");
    return new UsageError(`${this.path}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: ${problem}`);
  }
}
