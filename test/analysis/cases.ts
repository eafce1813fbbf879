import * as fc from "fast-check";
import { expect, test } from "vitest";
import { damage, damaged } from "../support/damage.ts";
import { SEED } from "../support/recordings.ts";
import { findingsOf, meta, verdictsOf } from "../support/wire-script.ts";

/** A case is a name, the steps, the verdicts in order (joined by commas), and words that the messages must hold. */
export function judgeEach(cases) {
  test.each(cases.map(([name, steps, verdicts = "", words = ""]) => [name, steps, verdicts, words]))(
    "%s",
    (_name, steps, verdicts, words) => {
      const said = findingsOf(steps)
        .map(({ message }) => message)
        .join("\n");
      expect(verdictsOf(steps).join(", "), said).toBe(verdicts);
      expect(said).toContain(words);
    },
  );

  test("no damage to these cases makes a rule throw", async () => {
    const short = cases.map(([, steps]) => steps.flat(9)).filter((steps) => steps.length < 30);
    const property = fc.property(fc.constantFrom(...short), fc.nat(), damage, (steps, index, plan) => {
      const harm = (step) =>
        step.source
          ? { ...step, source: JSON.stringify(damaged(JSON.parse(step.source), ...plan)) }
          : { ...step, meta: damaged(step.meta ?? {}, ...plan) ?? {} };
      const harmed = steps.with(index % steps.length, harm(steps[index % steps.length]));
      expect(verdictsOf([harmed, meta("interrupt"), meta("close")])).toContain("error interrupted client");
    });
    await fc.assert(property, { ...SEED, numRuns: 500 });
  });
}
