import type { SegmentState } from './segment.js';

const FILE_NAME = /^(\d{20})(?:\.(\d+))?(?:\.r(\d+))?\.(?:log|index|timeindex|aborted)$/;

export type SegmentName = Pick<SegmentState, 'baseOffset' | 'generation' | 'revision'>;

/** No name ever stands for two contents, so neither a reader nor a replay can take one for the other. */
export function stemOf({ baseOffset, generation, revision }: SegmentName): string {
  return (
    String(baseOffset).padStart(20, '0') +
    (generation ? `.${generation}` : '') +
    (revision ? `.r${revision}` : '')
  );
}

/** Undefined unless it is one of a segment's files. */
export function readSegmentName(fileName: string): SegmentName | undefined {
  const [, baseOffset, generation, revision] = FILE_NAME.exec(fileName) ?? [];
  if (baseOffset === undefined) return undefined;
  return {
    baseOffset: Number(baseOffset),
    generation: Number(generation) || undefined,
    revision: Number(revision) || undefined,
  };
}
