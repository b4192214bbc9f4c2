import { messageOf, TailraceError } from '@tailrace/errors';
import type { SendPart } from '@tailrace/platform';
import { BatchRun, firstAtOrAfter, readIntactHeader } from '@tailrace/records';
import { corrupt } from '../faults.js';
import type { LogPoint } from './log-point.js';
import type { PartitionLog } from './partition-log.js';
import type { Segment } from './segment.js';

/** A smaller range costs less as one read and a share of a vectored write than as a sendfile of its own. */
const MIN_SENDFILE_BYTES = 32 * 1024;

/** Whole batches with no gap between them, ready to send. */
export interface LogRun {
  readonly part: SendPart;
  readonly end: LogPoint;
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
}

/** The start of the batch that holds `offset`, or the log's end if that is what `offset` is. */
export async function locate(log: PartitionLog, offset: number): Promise<LogPoint> {
  checkHeld(log, offset);
  if (offset >= log.tail.start.offset) return log.tail.locate(offset);
  return soundSegmentAt(log, offset).locate(offset);
}

/** Undefined when the first batch is too large. A run never spans two segments, or a segment and the tail. */
export async function readRun(log: PartitionLog, request: RunRequest): Promise<LogRun | undefined> {
  const { from, maxBytes, maxFirstBatchBytes } = request;
  const fits = (end: LogPoint) => end.position - from.position <= Math.max(maxBytes, maxFirstBatchBytes);
  checkHeld(log, from.offset);

  if (from.position >= log.tail.start.position) {
    const batches = log.tail.run(from, request.limit, maxBytes);
    const end = batches.at(-1)?.end as LogPoint;
    // A copy, because a slow reader would otherwise pin the memory that producers need.
    return fits(end) ? { part: Buffer.concat(batches.map((batch) => batch.bytes)), end } : undefined;
  }

  const segment = soundSegmentAt(log, from.offset);
  const end = await segment.endOfRun(from, request.limit, maxBytes);
  if (!fits(end)) return undefined;
  const position = from.position - segment.start.position;
  const sizeBytes = end.position - from.position;
  // What has not committed could be truncated while it waits in a socket's queue.
  if (sizeBytes < MIN_SENDFILE_BYTES || end.offset > log.highWatermark)
    return { part: await segment.file.bytesAt(position, sizeBytes), end };
  return {
    part: await segment.file.openRange(position, sizeBytes),
    end,
    release: () => segment.file.release(),
  };
}

/** The offset of the first record before `limit` whose timestamp is at least this, in any order of timestamps. */
export async function offsetAtTime(log: PartitionLog, timestamp: number, limit: LogPoint): Promise<number> {
  const { startOffset } = log;
  const segment = log.segments.find(
    ({ maxTimestamp, end }) => maxTimestamp >= timestamp && end.offset > startOffset,
  );
  if (!segment) return limit.offset;
  if (segment.damage) throw segment.damage;

  let from = await segment.pointBeforeTime(timestamp);
  if (from.offset < startOffset) from = await locate(log, startOffset);
  while (from.position < limit.position) {
    const { batch, end } = await readBatch(log, from, limit);
    const found = firstAtOrAfter(batch, timestamp, startOffset);
    if (found) return found.offset;
    from = end;
  }
  return limit.offset;
}

/** Reads the batch that holds `offset`, and fails with `CORRUPT_DATA` unless it is as it was written. */
export async function verifyBatch(log: PartitionLog, offset: number): Promise<void> {
  const from = await locate(log, offset);
  const { batch, end } = await readBatch(log, from, log.end);
  const epochs = log.epochsBetween(from.offset, end.offset);
  try {
    const run = new BatchRun(batch, { baseOffset: from.offset, endOffset: end.offset, epochs });
    for (let next = run.next(); next; next = run.next()) readIntactHeader(next);
  } catch (error) {
    throw corrupt(`The batch at offset ${from.offset} in ${log.folder} is damaged: ${messageOf(error)}`);
  }
}

async function readBatch(log: PartitionLog, from: LogPoint, limit: LogPoint) {
  const { part, end, release } = (await readRun(log, {
    from,
    limit,
    maxBytes: 0,
    maxFirstBatchBytes: Infinity,
  })) as LogRun;
  if (Buffer.isBuffer(part)) return { batch: part, end };
  release?.();
  checkHeld(log, from.offset);
  return { batch: await log.segmentAt(from.offset).file.bytesAt(part.position, part.lengthBytes), end };
}

function checkHeld(log: PartitionLog, offset: number): void {
  if (offset >= log.start.offset && !log.removed) return;
  throw new TailraceError('OFFSET_LOST', `Offset ${offset} has been removed.`);
}

function soundSegmentAt(log: PartitionLog, offset: number): Segment {
  const segment = log.segmentAt(offset);
  if (segment.damage) throw segment.damage;
  return segment;
}
