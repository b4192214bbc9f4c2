import type { PartitionLog } from '../log/partition-log.js';

/** Something that a look at a data directory has found, or that a repair has done. */
export interface Finding {
  /** A `fault` is still there. `lost` is a repair that gave records up, and a `note` needs no action. */
  readonly status: 'fault' | 'repaired' | 'lost' | 'note';
  readonly part: 'identity' | 'checkpoint' | 'journal' | 'records' | 'transaction' | 'index' | 'aborts';
  readonly file: string;
  readonly position?: number;
  readonly topic?: string;
  readonly partition?: number;
  readonly startOffset?: number;
  /** Exclusive. */
  readonly endOffset?: number;
  readonly message: string;
}

export type Report = (finding: Finding) => Promise<void>;

export function placeOf({ name }: PartitionLog): Pick<Finding, 'topic' | 'partition'> {
  return { topic: name.topic, partition: name.partition };
}

export function offsetsText(startOffset: number, endOffset: number): string {
  return endOffset - startOffset === 1
    ? `Offset ${startOffset} is`
    : `Offsets ${startOffset} to ${endOffset - 1} are`;
}
