/**
 * A boundary between batches. `position` counts bytes through all of a log's segments, so the difference of two points
 * is the size of what lies between them. Positions are not stored, and mean nothing to another process.
 *
 * Compaction moves bytes, so among compacted segments a difference is only an estimate, and points are ordered by
 * `offset`. A point may be held for any time: `readRun` finds its place again when it has to.
 */
export interface LogPoint {
  readonly offset: number;
  readonly position: number;
  /** Of the segment that `position` was taken from. */
  readonly generation?: number | undefined;
}

export function earlier(a: LogPoint, b: LogPoint): LogPoint {
  return a.offset <= b.offset ? a : b;
}

/** The first index below `count` that fails `holds`, given that all which pass come first. */
export function partitionPoint(count: number, holds: (index: number) => boolean): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
