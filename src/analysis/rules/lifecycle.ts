// What both protocols ask for: a handshake first, and then only what it advertised.
import { Recent } from "../../base/recent.ts";
import { clip } from "../../base/wording.ts";
import { asString } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import { ERROR_CODES, errorOf } from "../../wire/message.ts";
import { describeExchange, HANDSHAKE_METHODS } from "../handshake.ts";
import { predates, speaksAcp2 } from "../links.ts";
import { capabilityFor } from "../needs.ts";
import { authorOf, type Exchange, type Side } from "../observer.ts";
import type { Rule } from "../rule.ts";
import { acpPage, LIFECYCLE, statelessMcpPage } from "./spec-pages.ts";

const SILENCE_MS = 1000;
const NEEDS_HANDSHAKE =
  /^(?:session\/(?:new|load|resume|prompt|list)|(?:tools|prompts|resources)\/(?:list|call|get|read)|logging\/setLevel)$/;
const GONE_IN_ACP_2 = /^(?:session\/(?:load|set_mode|set_model)|authenticate|logout|fs\/\w+|terminal\/(?!cancel)\w+)$/;

const initializeFirst: Rule = {
  id: "initialize-first",
  severity: "error",
  summary: "A request before `initialize`. A warning if `initialize` was sent, but not yet answered.",
  spec: LIFECYCLE,
  hint: "Send initialize first, and wait for its answer.",
  watch(report, { links, open }) {
    // In a recording that may begin in mid-run, only an initialize after it shows that a request was early.
    let doubtful: Exchange | undefined;
    const early = (exchange: Exchange, at: Entry): void =>
      report({ at, message: () => `${describeExchange(exchange)} was sent without initialize before it.` });
    return {
      request(exchange) {
        const { entry, method, owedBy } = exchange;
        const { dialect, offer, client, joinedLate } = links.of(entry);
        if (dialect || owedBy !== "peer" || links.overHttp) return;
        if (method === "initialize" && doubtful?.entry.conn === entry.conn && !links.hasStart) {
          early(doubtful, entry);
          doubtful = undefined;
        }
        if (!NEEDS_HANDSHAKE.test(method)) return;
        if (joinedLate) {
          doubtful ??= exchange;
          return;
        }
        if (offer?.method !== "initialize") return early(exchange, entry);
        const waiting = open.find(entry.conn, "peer", offer.id) === offer && client.lastAnswered < offer.entry.line;
        const message = (): string =>
          `${describeExchange(exchange)} was sent before ${describeExchange(offer)} had succeeded.`;
        report({ at: entry, message, severity: waiting ? "warning" : "error" });
      },
    };
  },
};

const notAdvertised: Rule = {
  id: "not-advertised",
  severity: "error",
  summary:
    "A method whose capability was not declared, or that ACP 2 has dropped. A warning for a notification, in ACP 2, and in MCP before 2025-06-18.",
  spec: [...LIFECYCLE, acpPage("file-system"), acpPage("terminals")],
  hint: "Use only what the handshake declared. If it is supported, declare the capability.",
  watch(report, { links }) {
    function judge(method: string, declarer: Side, entry: Entry, isRequest: boolean): void {
      const link = links.of(entry);
      const need = capabilityFor(method, declarer, link);
      if (need?.advertised !== false) return;
      const isMust = isRequest && !predates(link, "2025-06-18") && !speaksAcp2(link);
      const message = `The ${authorOf(entry)} sent ${method}, but the ${declarer} did not advertise ${need.path}.`;
      report({ at: entry, kind: method, message, severity: isMust ? "error" : "warning" });
    }
    return {
      request({ method, owedBy, entry }) {
        if (speaksAcp2(links.of(entry)) && GONE_IN_ACP_2.test(method)) {
          const message = `The ${authorOf(entry)} sent ${clip(method, 60)}, which ACP 2 does not have.`;
          const hint = "Follow the version that the agent answered with.";
          report({ at: entry, kind: method, message, severity: "warning", hint });
        } else judge(method, owedBy, entry, true);
      },
      notification({ value }, entry) {
        const method = value.method as string;
        if (method.startsWith("notifications/")) judge(method, authorOf(entry), entry, false);
      },
    };
  },
};

const discoverProbeFatal: Rule = {
  id: "discover-probe-fatal",
  severity: "warning",
  summary:
    "A server that takes `initialize`, but exits or stays silent on `server/discover`. Info if it refuses that with -32602, or if the silent child may only have been slow to start.",
  spec: [statelessMcpPage("basic/transports/stdio")],
  hint: "Answer unknown methods with -32601, also before initialize. Newer clients send server/discover first, and must then start the server again.",
  watch(report, { links }) {
    let probe: { exchange: Exchange; exit?: Entry; misread?: boolean } | undefined;
    let answered = false;
    // The children that never showed that they had begun to read.
    const asleep = new Recent<number>(100);
    return {
      onlyMethods: HANDSHAKE_METHODS,
      request(exchange) {
        if (exchange.method !== "server/discover" || answered) return;
        if (!links.of(exchange.entry).dialect) probe ??= { exchange };
      },
      ending({ entry, link, facts }) {
        if (probe?.exchange.entry.conn === link.conn && facts.ended_by === "itself") probe.exit = entry;
        if (!link.peer.lastMessage && /^sig/.test(asString(facts.ended_by) ?? "")) asleep.set(link.conn, true);
      },
      response(exchange, response, entry) {
        if (exchange.method === "server/discover") {
          const misread = probe?.exchange === exchange && errorOf(response)?.code === ERROR_CODES.invalidParams;
          [answered, probe] = [true, misread ? { exchange, misread } : undefined];
        }
        if (!probe || exchange.method !== "initialize" || errorOf(response)) return;
        if (links.of(entry).dialect?.protocol !== "mcp") return;
        const { exchange: asked, exit, misread } = probe;
        probe = undefined;
        if (misread) {
          const message = `The server refused ${describeExchange(asked)} with -32602. Clients that fall back only on -32601 cannot connect.`;
          return report({ at: entry, severity: "info", message });
        }
        // A server that is only slow takes as long over the one as over the other.
        if (!exit && exchange.entry.t - asked.entry.t < entry.t - exchange.entry.t + SILENCE_MS) return;
        const fate = exit ? `exited (line ${exit.line}) on` : "stayed silent on";
        const doubt =
          exit || asked.entry.conn === entry.conn
            ? ""
            : " That was another child, which may only have been slow to start.";
        const message = `The server answers initialize, but ${fate} ${describeExchange(asked)}.${doubt}`;
        report({ at: entry, message, overcome: () => !exit && (answered || asleep.get(asked.entry.conn) === true) });
      },
    };
  },
};

export const LIFECYCLE_RULES: Rule[] = [initializeFirst, notAdvertised, discoverProbeFatal];
