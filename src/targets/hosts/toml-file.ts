import { parse, TomlError } from "smol-toml";
import { UsageError } from "../../base/errors.ts";
import type { Path } from "../../json/spans.ts";
import { UserFile } from "../../json/user-file.ts";
import { MAX_DEPTH, nestsTooDeep } from "../../json/value.ts";

/** A TOML file, read as the JSON that it stands for. */
export class TomlFile extends UserFile {
  private places?: Map<string, string>;

  constructor(
    label: string,
    private readonly toml: string,
  ) {
    super(label, asJson(label, toml));
  }

  override placeOf(...keys: Path): string {
    this.places ??= placesIn(this.toml);
    const { places } = this;
    const place = keys.map((_key, index) => places.get(keys.slice(0, index + 1).join("."))).findLast(Boolean);
    return `${this.label}:${place ?? "1:1"}`;
  }
}

function asJson(label: string, toml: string): string {
  try {
    const value = parse(toml, { integersAsBigInt: "asNeeded" });
    const json = JSON.stringify(value, (_key, item) => (typeof item === "bigint" ? String(item) : item));
    if (!nestsTooDeep(json)) return json;
  } catch (error) {
    if (error instanceof TomlError) {
      // The rest of the message quotes the file, secrets and all.
      const problem = error.message.replace(/^Invalid TOML document: |\n.*/gs, "");
      throw new UsageError(`${label}:${error.line}:${error.column}: not valid TOML: ${problem}`);
    }
    if (!(error instanceof RangeError)) throw error;
  }
  throw new UsageError(`${label}: the TOML nests deeper than the limit of ${MAX_DEPTH} levels`);
}

/** The parser keeps no places, so this finds the line and column of each table header and assignment. */
function placesIn(toml: string): Map<string, string> {
  const places = new Map<string, string>();
  let table = "";
  for (const [index, line] of toml.split("\n").entries()) {
    const [, header, key] = /^\[+([^[\]]+)\]|^([^=#]+)=/.exec(line.replace(/[\s"']/g, "")) ?? [];
    if (header) table = `${header}.`;
    const path = header ?? (key && table + key);
    if (path && !places.has(path)) places.set(path, `${index + 1}:${line.search(/\S/) + 1}`);
  }
  return places;
}
