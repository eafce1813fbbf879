import type { Entry } from "../recording/entry.ts";
import { authorOf, type Side } from "./observer.ts";
import type { Context, FailureStatus, RuleText, Severity, Sighting } from "./rule.ts";

export interface Finding {
  rule: string;
  severity: Severity;
  side: Side;
  line: number;
  count: number;
  message: string;
  hint: string;
}

// A peer that varies its fault for ever must not grow the list for ever.
const MAX_KINDS_PER_RULE = 20;
const SEVERITY_ORDER: Severity[] = ["error", "warning", "info"];
/** The most telling first. */
export const FAILURE_STATUSES: FailureStatus[] = ["not_installed", "auth_required", "timeout", "failed"];

interface Held extends Pick<Sighting, "ends" | "inHandshake" | "overcome"> {
  finding: Finding;
  /** A run that is over did not overcome it. */
  final?: boolean;
}

const lowered = (finding: Finding): Finding => ({
  ...finding,
  severity: finding.severity === "error" ? "warning" : "info",
});

/** Folds repeated sightings into findings, and says which of them ended the run. */
export class Findings {
  /** Hears of every sighting. A `provisional` one is withdrawn from the list if a handshake succeeds. */
  listener?: (finding: Finding, at: Entry, provisional: boolean) => void;
  private readonly byRule = new Map<RuleText, Map<string, Held>>();

  constructor(private readonly context: Pick<Context, "schemas" | "clues" | "surface">) {}

  add(rule: RuleText, sighting: Sighting): void {
    const { at, message, hint, ends, inHandshake, overcome } = sighting;
    const { side = authorOf(at), severity = rule.severity } = sighting;
    const kinds = this.byRule.getOrInsertComputed(rule, () => new Map());
    const group = `${side} ${severity} ${ends} ${inHandshake}`;
    const own = `${group} ${sighting.kind}`;
    const key = kinds.has(own) || kinds.size < MAX_KINDS_PER_RULE ? own : group;
    let held = kinds.get(key);
    if (held) {
      held.finding.count++;
      if (!held.final) held.overcome = overcome;
    } else {
      const finding: Finding = {
        rule: rule.id,
        severity,
        side,
        line: at.line,
        count: 1,
        message: (typeof message === "string" ? message : message()).toWellFormed(),
        hint: (typeof hint === "function" ? hint() : hint) ?? rule.hint,
      };
      if (sighting.stderrSince !== undefined) this.context.clues.addStderr(finding, sighting.stderrSince, at);
      held = { finding, ends, inHandshake, overcome };
      kinds.set(key, held);
    }
    this.listener?.(held.finding, at, inHandshake === true);
  }

  /** What a later run achieves makes up for nothing in this one. */
  endRun(): void {
    for (const kinds of this.byRule.values()) {
      for (const [key, held] of kinds) {
        if (held.inHandshake && this.context.surface.handshake) kinds.delete(key);
        held.inHandshake = false;
        held.final = !held.overcome?.();
      }
    }
  }

  /** Most important first. */
  list(): Finding[] {
    return this.standing().map(({ finding }) => finding);
  }

  /** Why the run ended early, if it did. Every failed guess at the protocol is in the message. */
  failure(): { status: FailureStatus; message: string } | undefined {
    const fatal = this.standing().filter(({ ends }) => ends);
    const status = FAILURE_STATUSES.find((candidate) => fatal.some(({ ends }) => ends === candidate));
    return status && { status, message: fatal.map(({ finding }) => finding.message).join("\n") };
  }

  private standing(): Held[] {
    this.context.schemas.flush();
    const rank = ({ ends, finding }: Held): number => (ends ? -1 : SEVERITY_ORDER.indexOf(finding.severity));
    return [...this.byRule.values()]
      .flatMap((kinds) => [...kinds.values()])
      .filter(({ inHandshake }) => !inHandshake || !this.context.surface.handshake)
      .map((held): Held => (held.overcome?.() ? { finding: lowered(held.finding) } : held))
      .sort((a, b) => rank(a) - rank(b) || a.finding.line - b.finding.line);
  }
}
