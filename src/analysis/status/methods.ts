import { clip } from "../../base/wording.ts";

const MAX_METHODS = 500;
const BUCKETS_PER_DECADE = 10_000;

export interface MethodFigures {
  /** Requests or notifications. */
  count: number;
  errors: number;
  /** Null until a request has been answered. */
  p50_ms: number | null;
  p95_ms: number | null;
  max_ms: number | null;
}

/** One method's count and latencies. Those that agree in four digits share a bucket, which bounds the memory. */
class Tally {
  count = 0;
  errors = 0;
  private answered = 0;
  private readonly buckets = new Map<number, { count: number; most: number }>();

  addLatency(ms: number): void {
    const micros = Math.max(0, Math.round(ms * 1000));
    let scale = 1;
    while (micros > scale * BUCKETS_PER_DECADE) scale *= 10;
    const key = Math.floor(micros / scale) * scale;
    const bucket = this.buckets.get(key);
    this.answered++;
    if (!bucket) this.buckets.set(key, { count: 1, most: micros });
    else {
      bucket.count++;
      bucket.most = Math.max(bucket.most, micros);
    }
  }

  figures(): MethodFigures {
    const sorted = [...this.buckets.values()].sort((a, b) => a.most - b.most);
    const percentile = (percent: number): number | null => {
      let left = Math.ceil((this.answered * percent) / 100);
      for (const { count, most } of sorted) {
        left -= count;
        if (left <= 0) return most / 1000;
      }
      return null;
    };
    const { count, errors } = this;
    return { count, errors, p50_ms: percentile(50), p95_ms: percentile(95), max_ms: percentile(100) };
  }
}

export class Methods {
  private readonly tallies = new Map<string, Tally>();

  of(method: string): Tally {
    return this.tallies.get(method) ?? this.add(this.tallies.size < MAX_METHODS ? clip(method, 200) : "(others)");
  }

  figures(): Record<string, MethodFigures> {
    return Object.fromEntries([...this.tallies].map(([method, tally]) => [method, tally.figures()]));
  }

  private add(name: string): Tally {
    return this.tallies.getOrInsertComputed(name, () => new Tally());
  }
}
