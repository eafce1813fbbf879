import type { Entry } from "../../recording/entry.ts";
import { Analysis } from "../analysis.ts";
import type { Finding } from "../findings.ts";

/** Runs the rules, and says at which entry each finding is seen. */
export class Sightings {
  private readonly analysis = new Analysis();
  private readonly unconfirmed = new Set<Finding>();
  private seen?: Finding[];

  constructor() {
    this.analysis.findings.listener = (finding, _at, provisional) => {
      if (provisional) this.unconfirmed.add(finding);
      else if (!this.seen?.includes(finding)) this.seen = [...(this.seen ?? []), finding];
    };
  }

  at(entry: Entry): Finding[] | undefined {
    this.seen = undefined;
    this.analysis.add(entry);
    return this.seen;
  }

  /** Those that only the end of the recording confirms, such as a failed handshake. */
  atEnd(): Finding[] {
    const { analysis, unconfirmed } = this;
    analysis.findings.listener = (finding) => unconfirmed.add(finding);
    analysis.finish();
    return analysis.findings.list().filter((finding) => unconfirmed.has(finding));
  }
}
