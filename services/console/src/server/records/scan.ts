import type { Consumer, ConsumerRecord } from '@tailrace/consumer';
import type { Clock } from '@tailrace/platform';

/** A lane's window widens until it holds this many records. */
const WINDOW_RECORDS = 2500;
const WIDENING = 4;
/** More than `WIDENING`, so that windows close in on the place where a hole ends. */
const NARROWING = 8;
/** What one round means to read. It is cut off at twice as many, which bounds the memory. */
const ROUND_RECORDS = 20_000;

/** The part of a partition that a scan may pass. Both ends lie between records, and `limit` is the lower going backward. */
export interface Stretch {
  readonly partition: number;
  readonly position: number;
  readonly limit: number;
}

export interface ScanPlan<T> {
  readonly topic: string;
  readonly stretches: readonly Stretch[];
  readonly isBackward: boolean;
  readonly wantedCount: number;
  /** What to keep of a record that is wanted. It must hold none of the record's buffers. */
  pick(record: ConsumerRecord): T | undefined;
  /** No round begins past either of these, once the scan has moved. A round also lasts at most `maxMs`. */
  readonly maxRecords: number;
  readonly maxMs: number;
}

export interface ScanOutcome<T> {
  readonly picked: T[];
  /** Where each stretch goes on. Every wanted record that was passed is in `picked`. */
  readonly positions: number[];
  readonly isOutOfBudget: boolean;
}

interface Lane extends Stretch {
  position: number;
  /** The furthest timestamp read so far, negated going backward. Nothing still unread can rank before it. */
  rank: number;
  widthOffsets: number;
}

interface Seen<T> {
  readonly offset: number;
  readonly timestamp: number;
  readonly picked: T | undefined;
}

interface Find<T> extends Seen<T> {
  readonly lane: Lane;
  readonly partition: number;
  readonly rank: number;
  readonly picked: T;
}

interface Window<T> {
  readonly lane: Lane;
  readonly startOffset: number;
  readonly endOffset: number;
  readonly seen: Seen<T>[];
}

/**
 * Merges partitions by timestamp, forward or backward, and keeps each partition in its own order. A log can only be read
 * forward, so it goes in rounds, each of which reads a window of the partitions that could still improve the result.
 */
export class Scan<T> {
  readonly #consumer: Consumer;
  readonly #clock: Clock;
  readonly #plan: ScanPlan<T>;
  readonly #sign: number;
  readonly #lanes: Lane[];
  /** In order, and no more than are wanted between rounds. */
  readonly #finds: Find<T>[] = [];
  #readCount = 0;

  constructor(consumer: Consumer, clock: Clock, plan: ScanPlan<T>) {
    this.#consumer = consumer;
    this.#clock = clock;
    this.#plan = plan;
    this.#sign = plan.isBackward ? -1 : 1;
    const widthOffsets = Math.ceil((2 * plan.wantedCount) / plan.stretches.filter(hasMore).length);
    this.#lanes = plan.stretches.map((stretch) => ({ ...stretch, rank: -Infinity, widthOffsets }));
  }

  async run(signal: AbortSignal): Promise<ScanOutcome<T>> {
    const { maxMs, maxRecords, stretches } = this.#plan;
    const deadlineMs = this.#clock.monotonic() + maxMs;
    let windows = this.#nextWindows();
    while (windows.length > 0) {
      await this.#read(windows, signal);
      this.#keepBest();
      windows = this.#nextWindows();
      const isSpent = this.#readCount >= maxRecords || this.#clock.monotonic() >= deadlineMs;
      if (isSpent && this.#lanes.some((lane, index) => lane.position !== stretches[index]?.position)) break;
    }
    return {
      picked: this.#finds.map(({ picked }) => picked),
      positions: this.#lanes.map(({ position }) => position),
      isOutOfBudget: windows.length > 0,
    };
  }

  readonly #order = (a: Lane | Find<T>, b: Lane | Find<T>): number =>
    a.rank - b.rank || this.#sign * (a.partition - b.partition);

  #nextWindows(): Window<T>[] {
    const last = this.#finds[this.#plan.wantedCount - 1];
    const open = this.#lanes.filter((lane) => hasMore(lane) && (!last || this.#order(lane, last) < 0));
    const windows: Window<T>[] = [];
    let roomRecords = ROUND_RECORDS;
    for (const lane of open.sort(this.#order)) {
      const width = Math.min(lane.widthOffsets, Math.abs(lane.limit - lane.position));
      roomRecords -= Math.min(width, WIDENING * WINDOW_RECORDS);
      if (roomRecords < 0) break;
      const startOffset = this.#plan.isBackward ? lane.position - width : lane.position;
      windows.push({ lane, startOffset, endOffset: startOffset + width, seen: [] });
    }
    return windows;
  }

  async #read(windows: readonly Window<T>[], signal: AbortSignal): Promise<void> {
    const { topic, pick, maxMs } = this.#plan;
    const at = ({ partition }: Lane, offset: number) => ({ topic, partition, offset });
    const byPartition = new Map(windows.map((window) => [window.lane.partition, window]));
    await this.#consumer.seekMany(
      windows.map(({ lane, startOffset }) => at(lane, startOffset)),
      { signal },
    );

    const until = windows.map(({ lane, endOffset }) => at(lane, endOffset));
    const cutOffMs = this.#clock.monotonic() + maxMs;
    const cutOffCount = this.#readCount + 2 * ROUND_RECORDS;
    for await (const batch of this.#consumer.batches({ until, signal })) {
      for (const record of batch) {
        const { partition, offset, timestamp } = record;
        byPartition.get(partition)?.seen.push({ offset, timestamp, picked: pick(record) });
      }
      this.#readCount += batch.length;
      if (this.#readCount >= cutOffCount || this.#clock.monotonic() >= cutOffMs) break;
    }
    for (const { partition, offset } of await this.#consumer.positions({ signal })) {
      const window = byPartition.get(partition);
      if (window) this.#pass(window, offset);
    }
  }

  #pass({ lane, startOffset, endOffset, seen }: Window<T>, reachedOffset: number): void {
    const { isBackward } = this.#plan;
    const width = endOffset - startOffset;
    const isWhole = reachedOffset >= endOffset;
    if (!isWhole) lane.widthOffsets = Math.ceil(width / NARROWING);
    else if (seen.length < WINDOW_RECORDS) lane.widthOffsets = width * WIDENING;
    // Going backward, the part that is missing is the one that comes first.
    if (isBackward && !isWhole) return;

    lane.position = isBackward ? startOffset : Math.min(reachedOffset, lane.limit);
    for (const each of isBackward ? seen.reverse() : seen) {
      const { picked, timestamp } = each;
      lane.rank = Math.max(lane.rank, this.#sign * timestamp);
      if (picked !== undefined)
        this.#finds.push({ ...each, picked, lane, partition: lane.partition, rank: lane.rank });
    }
  }

  /** A lane goes back to before the first of its finds that is let go. It then ranks too late to be read again. */
  #keepBest(): void {
    const { wantedCount, isBackward } = this.#plan;
    for (const { lane, offset } of this.#finds.sort(this.#order).splice(wantedCount).reverse())
      lane.position = isBackward ? offset + 1 : offset;
  }
}

export function hasMore({ position, limit }: Stretch): boolean {
  return position !== limit;
}
