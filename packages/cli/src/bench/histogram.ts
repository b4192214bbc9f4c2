import { createHistogram } from 'node:perf_hooks';

/** Six round steps to each power of ten, from 10 µs to 7,000 s. */
const BUCKET_ENDS_MICROSECONDS = Array.from({ length: 9 }, (_, power) =>
  [10, 15, 20, 30, 50, 70].map((step) => step * 10 ** power),
).flat();

export interface Bucket {
  /** It holds the times above the previous bucket's, up to and including this. */
  readonly upToMs: number;
  readonly count: number;
}

/** Times in milliseconds. */
export interface Distribution {
  readonly count: number;
  readonly p50: number;
  readonly p90: number;
  readonly p99: number;
  readonly p999: number;
  readonly max: number;
  /** From the first bucket in use to the last. */
  readonly histogram: readonly Bucket[];
}

/** Percentiles to three digits from an HDR histogram, and counts in buckets that are few enough to draw. */
export class LatencyHistogram {
  readonly #microseconds = createHistogram();
  readonly #counts = BUCKET_ENDS_MICROSECONDS.map(() => 0);

  get count(): number {
    return this.#microseconds.count;
  }

  record(elapsedMs: number): void {
    // An HDR histogram takes whole numbers from 1.
    const microseconds = Math.max(1, Math.round(elapsedMs * 1000));
    this.#microseconds.record(microseconds);
    let bucket = 0;
    while (microseconds > (BUCKET_ENDS_MICROSECONDS[bucket] as number) && bucket < this.#counts.length - 1)
      bucket++;
    (this.#counts[bucket] as number)++;
  }

  percentileMs(percentile: number): number {
    return this.#microseconds.percentile(percentile) / 1000;
  }

  distribution(): Distribution {
    const buckets = BUCKET_ENDS_MICROSECONDS.map((end, bucket) => ({
      upToMs: end / 1000,
      count: this.#counts[bucket] as number,
    }));
    const isUsed = ({ count }: Bucket) => count > 0;
    return {
      count: this.count,
      p50: this.percentileMs(50),
      p90: this.percentileMs(90),
      p99: this.percentileMs(99),
      p999: this.percentileMs(99.9),
      max: this.percentileMs(100),
      histogram: buckets.slice(buckets.findIndex(isUsed), buckets.findLastIndex(isUsed) + 1),
    };
  }
}
