import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import type { SendPart } from '@tailrace/platform';
import { BatchRun, fillerBatch, firstAtOrAfter, readBatchHeader, readIntactHeader } from '@tailrace/records';
import { corrupt } from '../faults.js';
import type { Abort } from './abort-file.js';
import type { LogPoint } from './log-point.js';
import type { PartitionLog } from './partition-log.js';
import type { Segment } from './segment.js';

/** A smaller range costs less as one read and a share of a vectored write than as a sendfile of its own. */
const MIN_SENDFILE_BYTES = 32 * 1024;
/** Marks a point inside an empty batch, where no position can stand for it. */
const IN_HOLE = -1;

/** Whole batches with no gap between them, ready to send. */
export interface LogRun {
  readonly part: SendPart;
  readonly sizeBytes: number;
  readonly end: LogPoint;
  /** From `readStableRun`, if there may be any: those that overlap the run, in order of first offset. */
  readonly aborted?: readonly Abort[];
  /** To be called once the part has been sent. */
  readonly release?: () => void;
}

export interface RunRequest {
  readonly from: LogPoint;
  /** Later than `from`. */
  readonly limit: LogPoint;
  readonly maxBytes: number;
  /** The size above which even the first batch is left unread. */
  readonly maxFirstBatchBytes: number;
  /** The part is to be a buffer, never a range of a file. */
  readonly copies?: boolean;
  /** Gives the memory, of exactly this size, that batches in the tail are copied to. */
  readonly allocate?: ((sizeBytes: number) => Buffer) | undefined;
}

/** The start of the batch that holds `offset`, or the log's end if that is what `offset` is. */
export async function locate(log: PartitionLog, offset: number): Promise<LogPoint> {
  checkHeld(log, offset);
  if (offset >= log.tail.start.offset) return log.tail.locate(offset);
  return inSegment(log, offset, (segment) => segment.locate(offset));
}

/** A point for reading from exactly `offset`, given what `locate` found. There is none among a batch's records. */
export async function pointAt(
  log: PartitionLog,
  offset: number,
  located: LogPoint,
): Promise<LogPoint | undefined> {
  if (located.offset === offset) return located;
  const { bytes } = await readBytes(log, located, log.end, 0);
  if (readBatchHeader(bytes).recordCount > 0) return undefined;
  return { offset, position: located.position, generation: IN_HOLE };
}

/**
 * The run starts exactly at `from`, and never spans two segments, or a segment and the tail. Undefined when the first
 * batch is too large.
 */
export async function readRun(log: PartitionLog, request: RunRequest): Promise<LogRun | undefined> {
  const { from, limit, maxBytes, maxFirstBatchBytes } = request;
  const maxRunBytes = Math.max(maxBytes, maxFirstBatchBytes);
  checkHeld(log, from.offset);

  if (from.offset >= log.tail.start.offset) {
    const start = from.generation === IN_HOLE ? log.tail.locate(from.offset) : from;
    if (start.offset < from.offset) return restOfHole(log, start, request);
    const batches = log.tail.run(start, limit, maxBytes);
    const end = batches.at(-1)?.end as LogPoint;
    const sizeBytes = end.position - start.position;
    if (sizeBytes > maxRunBytes) return undefined;
    // A copy, because a slow reader would otherwise pin the memory that producers need.
    const part = (request.allocate ?? Buffer.allocUnsafe)(sizeBytes);
    let at = 0;
    for (const { bytes } of batches) at += bytes.copy(part, at);
    return { part, sizeBytes, end };
  }

  return inSegment(log, from.offset, async (segment) => {
    const start = await segment.relocate(from);
    if (start.offset < from.offset) return restOfHole(log, start, request);
    const end = await segment.endOfRun(start, limit, maxBytes);
    const position = start.position - segment.start.position;
    const sizeBytes = end.position - start.position;
    if (sizeBytes > maxRunBytes) return undefined;
    // What has not committed could be truncated while it waits in a socket's queue.
    if (request.copies || sizeBytes < MIN_SENDFILE_BYTES || end.offset > log.highWatermark)
      return { part: await segment.file.bytesAt(position, sizeBytes), sizeBytes, end };
    const part = await segment.file.openRange(position, sizeBytes);
    return { part, sizeBytes, end, release: () => segment.file.release() };
  });
}

/** As `readRun`, with the aborted transactions that overlap the run. The limit is at most the last stable offset. */
export function readStableRun(log: PartitionLog, request: RunRequest): Promise<LogRun | undefined> {
  return log.aborts.hasAnyFrom(request.from.offset) ? readWithAborts(log, request) : readRun(log, request);
}

async function readWithAborts(log: PartitionLog, request: RunRequest): Promise<LogRun | undefined> {
  const { offset } = request.from;
  checkHeld(log, offset);
  const segment = log.segmentAt(offset);
  const run = await readRun(log, request);
  if (!run || segment.generation) return run;
  // The index forgets a transaction once compaction or retention has removed its records, which the run may hold.
  try {
    const aborted = await log.aborts.overlapping(offset, run.end.offset);
    checkHeld(log, offset);
    if (!segment.isReplaced) return { ...run, aborted };
  } catch (error) {
    if (!segment.isReplaced) {
      run.release?.();
      throw error;
    }
  }
  run.release?.();
  return readRun(log, request);
}

/** The offset of the first record before `limit` whose timestamp is at least this, in any order of timestamps. */
export async function offsetAtTime(log: PartitionLog, timestamp: number, limit: LogPoint): Promise<number> {
  const { startOffset } = log;
  const first = log.segments.find(
    ({ maxTimestamp, end }) => maxTimestamp >= timestamp && end.offset > startOffset,
  );
  if (!first) return limit.offset;

  let from = await inSegment(log, first.baseOffset, (segment) => segment.pointBeforeTime(timestamp));
  if (from.offset < startOffset) from = await locate(log, startOffset);
  while (from.offset < limit.offset) {
    const { batches, end } = await readIntactBatches(log, from, 0);
    const offset = offsetInBatch(log, batches[0] as Buffer, timestamp, startOffset);
    if (offset !== undefined) return Math.min(offset, limit.offset);
    from = end;
  }
  return limit.offset;
}

/** The batch is intact, so a fault inside it is its producer's, and must not be taken for damage to this replica. */
function offsetInBatch({ name }: PartitionLog, batch: Buffer, timestamp: number, fromOffset: number) {
  const { baseOffset, endOffset, maxTimestamp } = readBatchHeader(batch);
  if (maxTimestamp >= 0 && maxTimestamp < timestamp) return undefined;
  try {
    return firstAtOrAfter(batch, timestamp, fromOffset)?.offset;
  } catch (error) {
    if (!hasCode(error, 'CORRUPT_DATA')) throw error;
    throw new TailraceError(
      'INVALID_BATCH',
      `The batch at offset ${baseOffset} of ${name.topic}/${name.partition} came malformed from its producer: ` +
        `${messageOf((error as Error).cause)}. Look up a later time, or go on from offset ${endOffset}.`,
    );
  }
}

/** Reads the batch that holds `offset`, and fails with `CORRUPT_DATA` unless it is as it was written. */
export async function verifyBatch(log: PartitionLog, offset: number): Promise<void> {
  await readIntactBatches(log, await locate(log, offset), 0);
}

/** One run's batches. It fails with `CORRUPT_DATA` unless they are as they were written. */
export async function readIntactBatches(
  log: PartitionLog,
  from: LogPoint,
  maxBytes: number,
): Promise<{ batches: Buffer[]; end: LogPoint }> {
  const { epochs } = log;
  const { bytes, end } = await readBytes(log, from, log.end, maxBytes);
  const run = new BatchRun(bytes, { baseOffset: from.offset, endOffset: end.offset, epochs });
  const batches: Buffer[] = [];
  try {
    for (let batch = run.next(); batch; batch = run.next()) {
      readIntactHeader(batch);
      batches.push(batch);
    }
  } catch (error) {
    throw corrupt(`The batch at offset ${run.offset} in ${log.folder} is damaged: ${messageOf(error)}`);
  }
  return { batches, end };
}

async function readBytes(log: PartitionLog, from: LogPoint, limit: LogPoint, maxBytes: number) {
  const request = { from, limit, maxBytes, maxFirstBatchBytes: Infinity, copies: true };
  const { part, end } = (await readRun(log, request)) as LogRun;
  return { bytes: part as Buffer, end };
}

/** For a reader whose place has become the inside of the empty batch at `hole`: a filler that starts at its place. */
async function restOfHole(log: PartitionLog, hole: LogPoint, { from }: RunRequest): Promise<LogRun> {
  const { batches, end } = await readIntactBatches(log, hole, 0);
  const { recordCount, leaderEpoch } = readBatchHeader(batches[0] as Buffer);
  if (recordCount > 0) throw corrupt(`No batch in ${log.folder} starts at offset ${from.offset}.`);
  const part = fillerBatch(from.offset, end.offset, leaderEpoch);
  return { part, sizeBytes: part.length, end };
}

/** A read that fails because compaction took the segment away is made again in the one that replaced it. */
async function inSegment<T>(
  log: PartitionLog,
  offset: number,
  read: (segment: Segment) => Promise<T>,
): Promise<T> {
  for (;;) {
    checkHeld(log, offset);
    const segment = log.segmentAt(offset);
    if (segment.damage) throw segment.damage;
    try {
      return await read(segment);
    } catch (error) {
      if (!segment.isReplaced) throw error;
    }
  }
}

function checkHeld(log: PartitionLog, offset: number): void {
  if (offset >= log.start.offset && !log.removed) return;
  throw new TailraceError('OFFSET_LOST', `Offset ${offset} has been removed.`);
}
