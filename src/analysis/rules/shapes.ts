// The two commonest shapes of a rule.
import type { JsonObject } from "../../json/value.ts";
import type { Entry } from "../../recording/entry.ts";
import type { Context, Rule, Sighting } from "../rule.ts";

export type Verdict = Omit<Sighting, "at">;

/** A rule about how one sent or received line is framed. */
export function lineRule(rule: Omit<Rule, "watch">, judge: (entry: Entry) => Verdict | false): Rule {
  return {
    ...rule,
    watch: (report) => ({
      oddLine(entry) {
        const verdict = !entry.deliberate && judge(entry);
        if (verdict) report({ at: entry, ...verdict });
      },
    }),
  };
}

/** A rule about one kind of meta entry. */
export function eventRule(
  event: string,
  rule: Omit<Rule, "watch">,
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
