import { ACP_VERSIONS } from "../../acp/initialize.ts";
import { Recent } from "../../base/recent.ts";
import { clip, quote } from "../../base/wording.ts";
import { asString, isObject } from "../../json/value.ts";
import { LISTS, listFor, MAX_PAGES } from "../../mcp/lists.ts";
import { MCP_REVISIONS } from "../../mcp/revisions.ts";
import { holdsMask } from "../../recording/redaction/secret.ts";
import { errorOf, type Message, resultOf } from "../../wire/message.ts";
import {
  callOf,
  describeExchange,
  dialectAgreed,
  dialectOffered,
  HANDSHAKE_METHODS,
  isHandshake,
  nameOfExchange,
  offersVersion,
  protocolOfAnswer,
} from "../handshake.ts";
import type { Rule } from "../rule.ts";
import { acpPage, LIFECYCLE, mcpPage } from "./spec-pages.ts";

/** No peer speaks these, so one that agrees to them agrees to anything. */
export const INVENTED_VERSIONS = { acp: 999, mcp: "1999-01-01" } as const;

// The SDKs also accept a draft of MCP's first revision.
const KNOWN_VERSIONS: unknown[] = [...ACP_VERSIONS, ...MCP_REVISIONS, "2024-10-07"];

const LIST_METHODS = LISTS.map(({ method }) => method);

function namesVersion(response: Message): boolean {
  const { protocolVersion, supportedVersions } = resultOf(response);
  return (protocolVersion ?? supportedVersions) !== undefined;
}

/** What makes a page of a list unusable, in part or whole. */
export function flawOfList(method: string, response: Message): string | undefined {
  const list = listFor(method);
  if (!list || errorOf(response) || resultOf(response).resultType === "input_required") return undefined;
  const { [list.key]: items, nextCursor } = resultOf(response);
  if (!Array.isArray(items) || !items.every(isObject)) return `no array of objects under "${list.key}"`;
  return typeof (nextCursor ?? "") === "string" ? undefined : "a nextCursor that is no string";
}

const wrongProtocol: Rule = {
  id: "wrong-protocol",
  summary: "A handshake answered in another shape.",
  spec: LIFECYCLE,
  severity: "error",
  hint: "`wiredbg probe` without --protocol finds out which protocol a peer speaks.",
  watch: (report) => ({
    onlyMethods: HANDSHAKE_METHODS,
    response(exchange, response, entry) {
      if (!isHandshake(exchange) || errorOf(response) || dialectAgreed(callOf(exchange), response)) return;
      if (!offersVersion(exchange)) return;
      const shape = protocolOfAnswer(resultOf(response));
      const likeness = shape ? ` It looks like ${shape.toUpperCase()}.` : "";
      const message = `${describeExchange(exchange)} got an answer of another shape: ${clip(response.source, 200)}${likeness}`;
      report({ at: entry, kind: nameOfExchange(exchange), message, ends: "failed", inHandshake: true });
    },
  }),
};

const versionNegotiation: Rule = {
  id: "version-negotiation",
  summary:
    "No version, an unknown one, another than the pinned one, agreement to an invented one, or a newer one than a client offered, which then left. Info if it went on, or left on an older one.",
  spec: LIFECYCLE,
  severity: "warning",
  hint: "A peer should answer with the version offered if it speaks it, and with its own newest if not.",
  watch(report, { links }) {
    let pinned: string | number | undefined;
    return {
      onlyMethods: HANDSHAKE_METHODS,
      meta(entry) {
        const version = entry.meta?.protocol_version;
        if (entry.event === "start") pinned = typeof version === "number" ? version : asString(version);
      },
      response(exchange, response, entry) {
        const agreed = isHandshake(exchange) ? dialectAgreed(callOf(exchange), response) : undefined;
        if (!agreed || !offersVersion(exchange)) return;
        const version = clip(String(agreed.version), 40);
        const offered = dialectOffered(callOf(exchange))?.version ?? "";
        const asked = `Version ${clip(String(offered), 40)} was offered`;
        if (agreed.version === INVENTED_VERSIONS[agreed.protocol]) {
          const message = `The peer agreed to the invented version ${version}, so its answers do not show what it speaks.`;
          report({ at: entry, kind: "echo", message });
        } else if (!KNOWN_VERSIONS.includes(agreed.version) || !namesVersion(response)) {
          const answered = namesVersion(response) ? `version ${version}, which wiredbg does not know` : "no version";
          const message = `${asked}, and the peer answered with ${answered}. The run went on as if it were the nearest known one.`;
          report({ at: entry, kind: "unknown", message });
        } else if (pinned !== undefined && agreed.version !== pinned && !exchange.entry.deliberate) {
          const message = `Version ${pinned} was asked for, but the peer answered ${version}, and the run used that.`;
          report({ at: entry, message, hint: "`wiredbg probe --all-versions` lists the versions that it speaks." });
        } else if (agreed.version > offered && !exchange.entry.deliberate && !links.ownClient) {
          report({ at: entry, severity: "info", message: `${asked}, but the peer answered the newer ${version}.` });
        }
      },
      ending({ link: { offer, dialect, client }, entry, cut }) {
        const offered = offer && dialectOffered(callOf(offer))?.version;
        if (!offered || !dialect || offered === dialect.version || client.lastMessage !== offer.entry) return;
        if (cut || links.ownClient) return;
        const versions = `offered version ${clip(String(offered), 40)}, got ${clip(String(dialect.version), 40)}`;
        // Only a peer that answers with a newer version may have had a better answer.
        const severity = dialect.version > offered ? "warning" : "info";
        const message = `The client ${versions}, and left without another message.`;
        report({ at: entry, kind: "left", severity, message });
      },
    };
  },
};

const cursorLoop: Rule = {
  id: "cursor-loop",
  summary: "A list that repeats a cursor. Paging stops there.",
  spec: [mcpPage("server/utilities/pagination")],
  severity: "error",
  hint: "Leave nextCursor out of the last page. An empty string is a cursor too.",
  watch(report) {
    const pageOf = new Recent<string, number>(MAX_PAGES);
    return {
      onlyMethods: LIST_METHODS,
      response(exchange, response, entry) {
        const { method } = exchange;
        const next = asString(resultOf(response).nextCursor);
        if (next === undefined || holdsMask(next) || exchange.entry.deliberate) return;
        const keyOf = (cursor: string): string => `${entry.conn} ${method} ${cursor}`;
        const cursor = asString(callOf(exchange).params.cursor);
        const page = cursor === undefined ? 1 : pageOf.get(keyOf(cursor));
        // A client may read a page again, or two listings side by side: only a cursor that leads back is a loop.
        if (next === cursor || (page && (pageOf.get(keyOf(next)) ?? page + 1) <= page)) {
          const message = `${method} repeats the cursor ${quote(next, 60)} at page ${page ?? 2}, so the list never ends.`;
          report({ at: entry, kind: method, message });
        } else if (page) pageOf.set(keyOf(next), page + 1);
      },
    };
  },
};

const malformedList: Rule = {
  id: "malformed-list",
  summary: "A list that is no array of objects, or whose cursor is no string.",
  spec: [mcpPage("server/utilities/pagination")],
  severity: "error",
  hint: "The list that wiredbg shows is incomplete. Clients will drop it, in part or whole.",
  watch: (report) => ({
    onlyMethods: LIST_METHODS,
    response(exchange, response, entry) {
      const flaw = flawOfList(exchange.method, response);
      if (!flaw) return;
      report({ at: entry, kind: exchange.method, message: `The answer to ${describeExchange(exchange)} has ${flaw}.` });
    },
  }),
};

const settingIgnored: Rule = {
  id: "setting-ignored",
  summary: "An option that the agent accepted, but reports with another value.",
  spec: [acpPage("session-config-options")],
  severity: "warning",
  hint: "The turns that follow run with the value that the agent reports, not with the one asked for.",
  watch: (report, { surface }) => ({
    onlyMethods: ["session/set_config_option"],
    response(exchange, response, entry) {
      if (!resultOf(response).configOptions) return;
      const { configId, value } = callOf(exchange).params;
      const option = surface.settings.options.find(({ id }) => id === configId);
      if (
        !option ||
        option.current === value ||
        holdsMask(`${option.current} ${asString(value)}`) ||
        entry.conn !== surface.handshake?.conn
      )
        return;
      const message = `The agent accepted ${describeExchange(exchange)}, but says that ${quote(option.id)} is ${quote(String(option.current))}.`;
      report({ at: entry, kind: option.id, message });
    },
  }),
};

export const NEGOTIATION_RULES: Rule[] = [wrongProtocol, versionNegotiation, cursorLoop, malformedList, settingIgnored];
