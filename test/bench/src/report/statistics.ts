export interface Summary {
  readonly count: number;
  readonly median: number;
  readonly min: number;
  readonly max: number;
}

/** Values that could not be measured are left out. With none left there is no summary. */
export function summarize(values: readonly (number | undefined)[]): Summary | undefined {
  const sorted = values.filter((value): value is number => Number.isFinite(value)).sort((a, b) => a - b);
  const count = sorted.length;
  if (count === 0) return undefined;
  const middle = sorted.slice((count - 1) >> 1, (count >> 1) + 1);
  const median = middle.reduce((sum, value) => sum + value) / middle.length;
  return { count, median, min: Math.min(...sorted), max: Math.max(...sorted) };
}
