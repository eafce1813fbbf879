import { decodeString, eachString, type Path, type Span } from "../../json/spans.ts";
import { findInArgument, type Secret } from "./detectors.ts";
import { holdsCredential, setsSecret } from "./names.ts";

/** Anchors for the places below that no detector's anchor covers, and for letters written as escapes. */
export const PLACE_ANCHORS: { text: string; confirm?: RegExp }[] = [
  ...['"env"', 'headers"', '"args"', '"command"', '"authenticate"', "auth/login", "auth\\/login"].map((text) => ({
    text,
  })),
  { text: "\\u00", confirm: /^\\u00(?:3\d|[46][1-9a-f]|[57][\da]|5f|2[def])/i },
];

/** A string value of a frame, with the secrets that its place gives away. */
export interface Field extends Span {
  text: string;
  secrets: Secret[];
}

const AUTH_METHODS = new Set(["authenticate", "auth/login"]);
const PROTOCOL_CARRIERS = new Set<unknown>(["mcpServers", "authMethods"]);
const NEVER_MASKED = new Set<unknown>(["jsonrpc", "method", "id"]);

/** Every string of a frame that may be masked. */
export function fieldsOf(source: string, value: unknown): Field[] {
  const fields: Field[] = [];
  eachString(source, (span, path) => {
    const [message, inner] = Array.isArray(value) ? [value[path[0] as number], 1] : [value, 0];
    const key = path.at(-1);
    if (key === "progressToken" || (path.length === inner + 1 && NEVER_MASKED.has(key))) return;
    const text = decodeString(source, span);
    const inAuthRequest = AUTH_METHODS.has(message?.method) && path[inner] === "params" && key !== "methodId";
    const name = inAuthRequest ? String(key) : nameByPlace(path, text, value, fields.at(-1)?.text);
    const secrets = isArgument(path) ? findInArgument(text) : [];
    if (name !== undefined && text !== "") {
      secrets.push({ start: 0, end: text.length, name, learn: setsSecret(name, text), named: true });
    }
    fields.push({ start: span.start, end: span.end, text, secrets });
  });
  return fields;
}

const isVariables = (key: unknown): boolean => key === "env" || key === "headers";

function isArgument(path: Readonly<Path>): boolean {
  const key = typeof path.at(-1) === "number" ? path.at(-2) : path.at(-1);
  return key === "args" || key === "command";
}

/** The name to mask a whole string under, if it stands where secrets go. */
function nameByPlace(path: Readonly<Path>, text: string, root: unknown, previous = ""): string | undefined {
  const key = path.at(-1) ?? "";
  if (typeof key === "number") return key > 0 && isArgument(path) ? nameByFlag(previous, text) : undefined;
  if (key === "value" && isVariables(path.at(-3)) && typeof path.at(-2) === "number") {
    const name = valueAt(root, [...path.slice(0, -1), "name"]);
    return typeof name === "string" ? name : "value";
  }
  // Outside the protocols' own lists, `headers` may be a tool's argument or a property in a schema.
  if (isVariables(path.at(-2)) && (PROTOCOL_CARRIERS.has(path.at(-4)) || setsSecret(key, text))) return key;
  return holdsCredential(key, text) ? key : undefined;
}

function nameByFlag(flag: string, argument: string): string | undefined {
  if (!/^--?\w[\w-]*$/.test(flag) || argument.startsWith("-")) return undefined;
  const name = flag.replace(/^-+/, "");
  if ((name === "u" || name === "user") && /^[^:/\s]*[a-z][^:/\s]*:\S+$/i.test(argument)) return "credentials";
  return setsSecret(name, argument) ? name : undefined;
}

function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, step) => (value as Record<string | number, unknown> | undefined)?.[step], root);
}
