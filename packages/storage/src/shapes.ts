import type { Checkpoint } from './checkpoint-file.js';
import { MAX_SHARDS } from './limits.js';

// The shapes of stored JSON. A checksum shows that bytes are as they were written, and not that a broker wrote them.

export type Shape = (value: unknown) => boolean;

export const isAnything: Shape = () => true;
const isText: Shape = (value) => typeof value === 'string';
const isNumber: Shape = (value) => typeof value === 'number';
export const isCount: Shape = (value) => Number.isSafeInteger(value) && (value as number) >= 0;
/** It can be part of a path. */
const isId: Shape = (value) => typeof value === 'string' && /^[\w-]*$/.test(value);

function optional(shape: Shape): Shape {
  return (value) => value === undefined || shape(value);
}

function listOf(shape: Shape): Shape {
  return (value) => Array.isArray(value) && value.every(shape);
}

function numbers(count: number): Shape {
  return (value) => Array.isArray(value) && value.length === count && value.every(isNumber);
}

function fields(shapes: Record<string, Shape>): Shape {
  const entries = Object.entries(shapes);
  return (value) =>
    typeof value === 'object' &&
    value !== null &&
    entries.every(([name, shape]) => shape(Reflect.get(value, name)));
}

function numberFields(...names: string[]): Shape {
  return fields(Object.fromEntries(names.map((name) => [name, isNumber])));
}

const isSegment = fields({
  baseOffset: isCount,
  endOffset: isCount,
  sizeBytes: isCount,
  maxTimestamp: isNumber,
  firstAppendMs: isNumber,
  lastAppendMs: isNumber,
  generation: optional(isCount),
  revision: optional(isCount),
  aborts: optional(
    fields({
      count: isCount,
      lowestFirstOffset: isNumber,
      lastMarkerOffset: isNumber,
      lastStableOffset: isNumber,
    }),
  ),
});

const isProducer = fields({
  id: isNumber,
  epoch: isNumber,
  lastAppendMs: isNumber,
  batches: listOf(numbers(3)),
  serial: optional(isNumber),
});

const isTransaction = numberFields('producerId', 'epoch', 'firstOffset', 'firstByte');
const isEnding = fields({
  marker: numberFields('producerId', 'epoch', 'serial'),
  offset: isNumber,
  transaction: optional(isTransaction),
});

export const isProgress = fields({
  cleanOffset: isNumber,
  tombstones: listOf(numberFields('endOffset', 'sinceMs')),
});

const SEED = {
  name: fields({ topicId: isText, topic: isText, partition: isCount }),
  startOffset: isCount,
  producers: listOf(isProducer),
  tombstoneFloor: optional(isNumber),
};

const isLog = fields({
  ...SEED,
  id: isCount,
  highWatermark: isNumber,
  segments: listOf(isSegment),
  epochs: listOf(numberFields('epoch', 'startOffset')),
  transactions: optional(
    fields({ open: listOf(isTransaction), endings: listOf(isEnding), settledEnd: isNumber }),
  ),
  compaction: optional(isProgress),
});

const hasCheckpointFields = fields({
  journal: fields({ id: isId, files: isCount, fileBytes: isCount }),
  next: fields({ sequence: isCount, file: isCount, position: isCount }),
  nextLogId: isCount,
  logs: listOf(isLog),
});

const isInJournal = ({ next, journal }: Checkpoint) => next.file < journal.files;

export const isCheckpoint: Shape = (value) => hasCheckpointFields(value) && isInJournal(value as Checkpoint);

export const isIdentity = fields({
  directoryId: isId,
  brokerId: isNumber,
  clusterId: isText,
  brokerEpoch: isNumber,
  shards: (value) => isCount(value) && (value as number) <= MAX_SHARDS,
});

export const isCreation = fields({ ...SEED, replaces: optional(isCount) });
export const isCut = fields({ offset: isCount, keptBytes: isCount });
export const isSwap = fields({ segment: isSegment, highWatermark: isNumber, tombstoneFloor: isNumber });
export const isHighWatermarks = listOf(numbers(2));
