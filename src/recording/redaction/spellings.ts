import { unescape as decodeUrlPart } from "node:querystring";
import { unicodeEscape } from "../../base/wording.ts";

const percentEscape = (character: string): string => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;

/** The ways in which a secret shows up again. Most are the same for most secrets. */
export function spellingsOf(value: string): string[] {
  const json = JSON.stringify(value).slice(1, -1);
  const asciiJson = json.replace(/[^ -~]/g, unicodeEscape);
  const url = encodeURIComponent(value.toWellFormed());
  const strictUrl = url.replace(/[!'()*]/g, percentEscape);
  return [
    value,
    // Without its scheme, and without the punctuation of the sentence that it was found in.
    value.trim().replace(/^(?:bearer|basic|token) +/i, ""),
    value.replace(/[.,;)\]}]{1,3}$/, ""),
    // As JavaScript, Python, PHP and Go write JSON.
    json,
    asciiJson,
    asciiJson.replaceAll("/", "\\/"),
    json.replace(/[&<>]/g, unicodeEscape),
    // As JavaScript, Python and forms write a URL.
    url,
    strictUrl.replaceAll("%2F", "/"),
    strictUrl,
    strictUrl.replaceAll("%20", "+"),
    decodeUrlPart(value),
    // In a line that is not UTF-8.
    Buffer.from(value).toString("latin1"),
    ...value.split(/\r?\n/, 200).filter((line) => line.length >= 32),
  ];
}
