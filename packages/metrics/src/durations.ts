/** The upper bounds of every histogram's buckets. A last bucket has no bound. */
export const BUCKET_BOUNDS_MS = [0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 10_000];

/** A histogram as plain data, so that it can cross threads. Each duration counts in one bucket only. */
export interface DurationCounts {
  readonly counts: readonly number[];
  readonly totalMs: number;
}

export class Durations implements DurationCounts {
  readonly counts = new Array<number>(BUCKET_BOUNDS_MS.length + 1).fill(0);
  totalMs = 0;

  add(durationMs: number): void {
    let bucket = 0;
    while (bucket < BUCKET_BOUNDS_MS.length && durationMs > (BUCKET_BOUNDS_MS[bucket] as number)) bucket++;
    (this.counts[bucket] as number)++;
    this.totalMs += durationMs;
  }
}
