/** When they are more, two are joined, which only keeps some tombstones for longer. */
const MAX_MARKS = 16;

/** The tombstones below `endOffset` have had no older record of their keys before them since `sinceMs`. */
export interface TombstoneMark {
  readonly endOffset: number;
  readonly sinceMs: number;
}

/** How far compaction has come in one replica's log. */
export interface CompactionProgress {
  /** Below this offset, no key has two records. */
  readonly cleanOffset: number;
  /** Oldest first. They cover every tombstone and marker below `cleanOffset`. */
  readonly tombstones: readonly TombstoneMark[];
}

export const NO_PROGRESS: CompactionProgress = { cleanOffset: 0, tombstones: [] };

/** The oldest mark is never joined to a later one, so that it does expire. */
export function withMark(marks: readonly TombstoneMark[], mark: TombstoneMark): TombstoneMark[] {
  const all = [...marks, mark];
  if (all.length <= MAX_MARKS) return all;
  const gapsMs = marks.map(({ sinceMs }, index) =>
    index === 0 ? Infinity : (all[index + 1] as TombstoneMark).sinceMs - sinceMs,
  );
  return all.toSpliced(gapsMs.indexOf(Math.min(...gapsMs)), 1);
}
