import { Recent } from "../../base/recent.ts";
import { clip, counted, quote } from "../../base/wording.ts";
import { isObject, type JsonObject } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import { kindOf } from "../../wire/message.ts";
import { offersVersion } from "../handshake.ts";
import type { Link } from "../links.ts";
import { authorOf, otherSide } from "../observer.ts";
import type { Context, Rule } from "../rule.ts";
import { MESSAGES } from "./spec-pages.ts";

const BATCH_REVISION = "2025-03-26";

// JSON-RPC itself allows these, and batches.
const ODD_ID = "has an id that is null or a fraction, which JSON-RPC discourages";

const mayBeOurs = ({ dialect, offer }: Link): boolean => !!dialect || (!!offer && offersVersion(offer));

function flawOf(value: JsonObject, entry: Entry, { links }: Context): string | undefined {
  const kind = kindOf(value);
  const { id, params, result, error } = value;
  if (!kind) return "has no method, result or error";
  if (value.jsonrpc !== "2.0") return 'lacks "jsonrpc":"2.0"';
  if (kind === "response") {
    if (error === undefined) return undefined;
    if (result !== undefined) return "has both result and error";
    const wellFormed = isObject(error) && Number.isInteger(error.code) && typeof error.message === "string";
    return wellFormed ? undefined : "has an error without an integer code and a string message";
  }
  if (params !== undefined && typeof params !== "object") return "has params that are neither object nor array";
  if (kind === "notification" || typeof id === "string" || Number.isInteger(id)) return undefined;
  const { dialect } = links.of(entry);
  if (id === null && dialect?.version === 1) return undefined;
  return (id === null || typeof id === "number") && !mayBeOurs(links.of(entry))
    ? ODD_ID
    : "has an id that is no string or integer";
}

const invalidMessage: Rule = {
  id: "invalid-message",
  summary: "JSON that is no JSON-RPC 2.0 message.",
  spec: MESSAGES,
  severity: "error",
  hint: "Every line must be a JSON-RPC 2.0 request, response or notification. JSON logs belong on stderr.",
  watch: (report, context) => ({
    message(message, entry) {
      const flaw = flawOf(message.value, entry, context);
      if (!flaw || context.http.isRefusal(entry)) return;
      const severity = flaw === ODD_ID ? "warning" : "error";
      report({ at: entry, kind: flaw, severity, message: () => `A message ${flaw}: ${clip(message.source, 200)}` });
    },
  }),
};

const batch: Rule = {
  id: "batch",
  summary: "A batch; a warning in MCP 2025-03-26 and ACP 2. Its members are still used.",
  spec: MESSAGES,
  severity: "error",
  hint: `Send each message on its own line. Only MCP ${BATCH_REVISION} has batches, and the SDKs drop them even there.`,
  watch(report, { links }) {
    const batched = new Recent<string>();
    return {
      oddLine(entry) {
        const members = entry.json?.value;
        if (!Array.isArray(members)) return;
        // JSON-RPC obliges the other side to answer a batch with one.
        const asked = `${entry.conn} ${otherSide(authorOf(entry))}`;
        if (batched.get(asked)) return batched.delete(asked);
        batched.set(`${entry.conn} ${authorOf(entry)}`, true);
        if (members.length === 0 || !members.every(isObject)) {
          const message = `A line is a JSON array, but not of messages: ${quote(entry.json?.source ?? "")}`;
          return report({ at: entry, kind: "malformed", message });
        }
        const { dialect } = links.of(entry);
        if (!mayBeOurs(links.of(entry))) return;
        const severity = dialect?.version === BATCH_REVISION || dialect?.version === 2 ? "warning" : "error";
        report({ at: entry, severity, message: `A line is a batch of ${counted(members.length, "message")}.` });
      },
    };
  },
};

export const JSON_RPC_RULES: Rule[] = [invalidMessage, batch];
