// What a peer writes beside its frames.
import { stripVTControlCharacters } from "node:util";
import { Recent } from "../../base/recent.ts";
import { formatSize, quote } from "../../base/wording.ts";
import { asString } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import { describeExchange, isHandshake, isLogin } from "../handshake.ts";
import type { Rule } from "../rule.ts";
import { acpPage, TRANSPORTS } from "./spec-pages.ts";

const PIPE_BYTES = 64 * 1024;
const QUESTION = /[[(]y(?:es)?(?:\/no?)?[\])]:?$|\?$|press (?:enter|any key)|(?:password|passphrase|code|key|token):$/i;

const stderrPipeFull: Rule = {
  id: "stderr-pipe-full",
  severity: "warning",
  summary: "More stderr than a pipe holds (64 KiB) with no message in between. Info if it takes longer to get there.",
  spec: TRANSPORTS,
  hint: "wiredbg drains stderr, but under a host that does not, the peer blocks and goes silent. Log less, or to a file.",
  watch(report, { links }) {
    const volumes = new Recent<number, { bytes: number; since?: number; burst: number; peak: number }>(100);
    return {
      stderr(entry) {
        const volume = volumes.get(entry.conn) ?? volumes.set(entry.conn, { bytes: 0, burst: 0, peak: 0 });
        volume.bytes += entry.size + 1;
        const since = links.of(entry).peer.lastMessage?.line;
        volume.burst = (since === volume.since ? volume.burst : 0) + entry.size + 1;
        volume.since = since;
        volume.peak = Math.max(volume.peak, volume.burst);
      },
      ending({ entry, link }) {
        const { bytes = 0, peak = 0 } = volumes.get(link.conn) ?? {};
        if (bytes <= PIPE_BYTES) return;
        const when = peak > PIPE_BYTES ? `, ${formatSize(peak)} of it with no message in between` : "";
        const message = `The peer wrote ${formatSize(bytes)} to stderr${when}. A pipe holds 64 KiB, and 4 KiB on Windows.`;
        report({ at: entry, side: "peer", message, severity: when ? "warning" : "info" });
      },
    };
  },
};

const interactivePrompt: Rule = {
  id: "interactive-prompt",
  severity: "error",
  summary: "A peer that asks a question and then never answers the handshake or the login.",
  spec: [...TRANSPORTS, acpPage("authentication")],
  hint: "Its stdin carries the protocol, so nobody can answer. Run the command by hand, and log in or install first.",
  watch(report) {
    const lastWords = new Recent<number, { line: number; text: string }>(100);
    function hear({ conn, line }: Entry, text = ""): void {
      if (text.trim() !== "") lastWords.set(conn, { line, text });
    }
    return {
      stderr: (entry) => hear(entry, entry.text),
      oddLine(entry) {
        if (entry.direction === "received" && !entry.json) hear(entry, entry.text);
      },
      meta(entry) {
        if (entry.event === "partial" && entry.meta?.stream !== "sent") hear(entry, asString(entry.meta?.text));
      },
      ending({ entry, link, open }) {
        const words = lastWords.get(link.conn);
        const waiting = open.find((exchange) => isHandshake(exchange) || isLogin(exchange));
        if (!words || !waiting || words.line < (link.peer.lastMessage?.line ?? 0)) return;
        const text = stripVTControlCharacters(words.text.slice(-300)).trim();
        if (!QUESTION.test(text)) return;
        const message = `The peer asked ${quote(text)} (line ${words.line}), and never answered ${describeExchange(waiting)}.`;
        report({ at: entry, side: "peer", message, inHandshake: isHandshake(waiting) });
      },
    };
  },
};

export const SIDE_STREAM_RULES: Rule[] = [stderrPipeFull, interactivePrompt];
