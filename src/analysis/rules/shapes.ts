// The commonest shapes of a rule.
import type { JsonObject } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import type { Ending } from "../ending.ts";
import type { Context, Rule, RuleText, Sighting } from "../rule.ts";

export type Verdict = Omit<Sighting, "at">;

/** A rule about how one sent or received line is framed. */
export function lineRule(rule: RuleText, judge: (entry: Entry, context: Context) => Verdict | false): Rule {
  return {
    ...rule,
    watch: (report, context) => ({
      oddLine(entry) {
        const verdict = judge(entry, context);
        if (verdict) report({ at: entry, ...verdict });
      },
    }),
  };
}

/** A rule about one kind of meta entry. */
export function eventRule(
  event: string,
  rule: RuleText,
  judge: (meta: JsonObject, entry: Entry, context: Context) => Verdict | Verdict[],
): Rule {
  return {
    ...rule,
    watch: (report, context) => ({
      meta(entry) {
        if (entry.event !== event) return;
        for (const verdict of [judge(entry.meta ?? {}, entry, context)].flat()) report({ at: entry, ...verdict });
      },
    }),
  };
}

/** A rule about how a connection ended. */
export function endingRule(rule: RuleText, judge: (ending: Ending, context: Context) => Verdict | Verdict[]): Rule {
  return {
    ...rule,
    watch: (report, context) => ({
      ending(ending) {
        for (const verdict of [judge(ending, context)].flat()) report({ at: ending.entry, side: "peer", ...verdict });
      },
    }),
  };
}
