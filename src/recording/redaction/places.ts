import { decodeString, eachString, type Path, type Span } from "../../json/spans.ts";
import { asObject, type Json } from "../../json/value.ts";
import { findInArgument } from "./arguments.ts";
import { holdsCredential, setsSecret } from "./names.ts";
import type { Secret } from "./secret.ts";

/**
 * Anchors for the places below that no detector's anchor covers, and for ASCII that is written as an escape.
 * No anchor holds `&`, `<` or `>`, which Go always escapes.
 */
export const PLACE_ANCHORS: { text: string; confirm?: RegExp }[] = [
  ...['"env"', '"headers"', '"args"', '"command"', '"authenticate"', "auth/login", "auth\\/login"].map((text) => ({
    text,
  })),
  { text: "\\u00", confirm: /\\u00(?!26|3c|3e)[2-7]/iy },
];

// Lists, since a set would have to hash each key that is cut from a frame.
const AUTH_METHODS: unknown[] = ["authenticate", "auth/login"];
const PROTOCOL_CARRIERS: unknown[] = ["mcpServers", "authMethods"];
const ENVELOPE: unknown[] = ["jsonrpc", "method", "id"];
// What ties frames together. With a mask there, the recording could no longer be followed.
const LINKS: unknown[] = ["progressToken", "sessionId", "toolCallId", "messageId", "sessionUpdate", "stopReason"];
const PLAIN_HEADER =
  /^(?:accept(?:-\w+)?|content-\w+|transfer-encoding|connection|cache-control|pragma|host|origin|user-agent|sec-fetch-\w+|last-event-id|mcp-(?:method|name|session-id|protocol-version))$/;
// As deep as params.update.toolCallId. Below that, the same names are a tool's data.
const LINK_DEPTH = 3;
const MAX_NAME_LENGTH = 128;

/** Visits each string of a frame that may be masked, with the secrets that its place gives away. */
export function eachField({ source, value }: Json, visit: (span: Span, text: string, secrets: Secret[]) => void): void {
  let last: string | undefined;
  const outer = Array.isArray(value) ? 1 : 0;
  eachString(source, (span, path) => {
    const key = path[path.length - 1];
    const depth = path.length - outer;
    if ((depth === 1 && ENVELOPE.includes(key)) || (depth <= LINK_DEPTH && LINKS.includes(key))) return;
    const text = decodeString(source, span);
    const member = memberOf(path);
    const previous = typeof key === "number" && key > 0 ? last : undefined;
    const secrets = member === "args" || member === "command" ? findInArgument(text, previous) : [];
    const { method } = asObject(outer ? valueAt(value, path.slice(0, 1)) : value);
    const inAuthRequest = AUTH_METHODS.includes(method) && path[outer] === "params" && key !== "methodId";
    const whole = inAuthRequest ? carried(nameOf(key), text) : wholeSecret(path, nameOf(member), text, value);
    if (whole && text !== "") secrets.push({ start: 0, end: text.length, ...whole });
    last = text;
    visit(span, text, secrets);
  });
}

const isVariables = (key: unknown): boolean => key === "env" || key === "headers";

/** A name is judged again for each string in its list, so a long one is cut to its end. */
const nameOf = (key: unknown): string => String(key).slice(-MAX_NAME_LENGTH);

/** The name of the member that holds a string, also one in a list. */
function memberOf(path: Readonly<Path>, up = 0): unknown {
  const index = path.length - up - (typeof path[path.length - 1] === "number" ? 2 : 1);
  return index < 0 ? undefined : path[index];
}

type Naming = Pick<Secret, "name" | "found">;

/** All values that the protocols carry are masked, but only the secret ones are worth remembering. */
function carried(name: string, text: string): Naming {
  return { name, found: setsSecret(name, text) ? "place" : "carrier" };
}

function wholeSecret(path: Readonly<Path>, key: string, text: string, root: unknown): Naming | undefined {
  if (key === "value" && isVariables(path.at(-3)) && typeof path.at(-2) === "number") {
    const name = valueAt(root, [...path.slice(0, -1), "name"]);
    return carried(typeof name === "string" ? nameOf(name) : "value", text);
  }
  if (path[0] === "headers" && isHttpRequest(root)) return isPlainHeader(key, text) ? undefined : carried(key, text);
  // Outside the protocols' own lists, `headers` may be a tool's argument or a property in a schema.
  const variable = isVariables(memberOf(path, 1));
  if (variable && (PROTOCOL_CARRIERS.includes(memberOf(path, 3)) || setsSecret(key, text))) return carried(key, text);
  return holdsCredential(key, text) ? { name: key, found: "text" } : undefined;
}

/** The fields of an `http_request` entry. A server may call its key's header anything. */
function isHttpRequest(root: unknown): boolean {
  const { exchange, url } = asObject(root);
  return exchange !== undefined && url !== undefined;
}

function isPlainHeader(name: string, value: string): boolean {
  return PLAIN_HEADER.test(name) && !value.startsWith("=?base64?");
}

function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, step) => (value as Record<string | number, unknown> | undefined)?.[step], root);
}
