import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { UsageError } from "../../base/errors.ts";
import { formatSize } from "../../base/wording.ts";
import { readUserText } from "../../json/user-text.ts";
import { asString, type JsonObject } from "../../json/value.ts";
import { setsSecret } from "../../recording/redaction/names.ts";
import { maskFor } from "../../recording/redaction/secret.ts";
import type { HostFile, HostName } from "./locations.ts";

const EDITOR_SYNTAX = /\$\{(?:(?<kind>env|input|config|command):)?(?<name>[^{}]+)\}/g;
const SYNTAX: Partial<Record<HostName, RegExp>> = {
  "claude-code": /\$\{(?<name>\w+)(?::-(?<fallback>[^}]{0,4096}))?\}/g,
  gemini: /\$(?:(?<bare>\w+)|\{(?<name>\w+)(?::-(?<fallback>[^}]{0,4096}))?\})/g,
  vscode: EDITOR_SYNTAX,
  cursor: EDITOR_SYNTAX,
  opencode: /\{(?<kind>env|file):(?<name>[^{}]+)\}/g,
};

const MAX_READ_BYTES = 2 ** 20;
const SETTING = /(?:^|_)(?:ENV|ENVIRONMENT|MODE|LEVEL|REGION|LANG|LOCALE|HOST|MODEL|VERSION)$/;

/** What a reference stands for. One with a `secret` name came from outside the file. */
type Filling = { value: string; secret?: string };

/** Fills in one entry's variables as its host would, and keeps what they brought in. */
export class Variables {
  readonly secrets: Record<string, string> = {};
  /** What only the host, or the user, could fill in. */
  readonly missing: string[] = [];
  private bytesRead = 0;

  constructor(
    private readonly place: HostFile,
    private readonly inputs: JsonObject[],
  ) {}

  expand(text: string): string {
    return this.fill(text, ({ value, secret }) => (secret === undefined ? value : this.keep(secret, value)));
  }

  masked(text: string): string {
    return this.fill(text, ({ value, secret }) => (secret && isSecret(secret, value) ? maskFor(secret) : value));
  }

  /** VS Code reads a leading `~` as a shell would, in the command, its arguments and its folder. */
  withHome(word: string): string {
    return this.place.host === "vscode" ? atHome(word) : word;
  }

  /** Notes a value that came from outside the file, and returns it. */
  keep(name: string, value: string): string {
    // The environment and an envFile may each have a value under one name.
    const taken = Object.hasOwn(this.secrets, name) && this.secrets[name] !== value;
    if (taken) return this.keep(`${name}_`, value);
    if (isSecret(name, value)) this.secrets[name] = value;
    return value;
  }

  /** The text of a file that the entry names; none if it cannot be read. */
  read(file: string, folder: string): string {
    const full = path.resolve(folder, atHome(file));
    try {
      // A device or a pipe would never end.
      const stats = fs.existsSync(full) ? fs.statSync(full) : undefined;
      if (!stats?.isFile()) throw new UsageError(`There is no file ${full}`);
      this.bytesRead += stats.size;
      if (this.bytesRead > MAX_READ_BYTES) {
        throw new UsageError(`The files that it names pass the limit of ${formatSize(MAX_READ_BYTES)}`);
      }
      return readUserText(full);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      this.missing.push(`${error.message}.`);
      return "";
    }
  }

  private fill(text: string, present: (filling: Filling) => string): string {
    const syntax = SYNTAX[this.place.host];
    if (!syntax) return text;
    return text.replace(syntax, (written, ...rest) => {
      const { kind, bare, name = bare, fallback } = rest.at(-1);
      const filling = kind || syntax === EDITOR_SYNTAX ? this.ofKind(kind, name) : fromEnvironment(name, fallback);
      return filling ? present(filling) : written;
    });
  }

  private ofKind(kind: string | undefined, name: string): Filling | undefined {
    if (kind === undefined) return this.predefined(name);
    if (kind === "env") return fromEnvironment(name, "");
    if (kind === "input") return this.input(name);
    if (kind === "file") {
      return { value: this.read(name, path.dirname(this.place.file)).trim(), secret: path.basename(name) };
    }
    this.missing.push(`Only the editor can fill in \${${kind}:${name}}.`);
    return undefined;
  }

  private predefined(name: string): Filling | undefined {
    const { workspace } = this.place;
    const value = new Map([
      ["workspaceFolder", workspace],
      ["workspaceRoot", workspace],
      ["cwd", workspace],
      ["workspaceFolderBasename", path.basename(workspace)],
      ["userHome", os.homedir()],
      ["pathSeparator", path.sep],
      ["/", path.sep],
    ]).get(name);
    return value === undefined ? undefined : { value };
  }

  /** The editor asks the user for these. Here a variable answers. */
  private input(id: string): Filling | undefined {
    const variable = `WIREDBG_INPUT_${id.toUpperCase().replace(/\W/g, "_")}`;
    const filling = fromEnvironment(variable, asString(this.inputs.find((input) => input.id === id)?.default));
    if (!filling) this.missing.push(`It needs the input "${id}": set ${variable}.`);
    return filling;
  }
}

function fromEnvironment(name: string, fallback: string | undefined): Filling | undefined {
  const value = asString(process.env[name]);
  if (value) return { value, secret: name };
  const plain = fallback ?? value;
  return plain === undefined ? undefined : { value: plain };
}

/** Masking HOME would blank the start of every path in a recording, and NODE_ENV each "development". */
function isSecret(name: string, value: string): boolean {
  if (SETTING.test(name) && !setsSecret(name, value) && /^[\w.-]{1,24}$/.test(value)) return false;
  return value !== "" && !(path.isAbsolute(value) && fs.existsSync(value));
}

function atHome(text: string): string {
  return text.replace(/^~(?=$|[/\\])/, () => os.homedir());
}
