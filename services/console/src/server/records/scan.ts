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
  /** Going backward: no record is later. */
  readonly timestampBound: number | undefined;
}

/** The timestamp of the record that comes next from a position. */
export interface Head {
  readonly position: number;
  readonly timestamp: number;
}

/** Lends a consumer of these partitions. */
type Lender = (partitions: readonly number[], read: (consumer: Consumer) => Promise<void>) => Promise<void>;

export interface ScanPlan<T> {
  readonly topic: string;
  readonly stretches: readonly Stretch[];
  /** By partition, from earlier scans that went the same way. This one adds those that it finds. */
  readonly heads: Map<number, Head>;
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

interface Lane extends Omit<Stretch, 'timestampBound'> {
  position: number;
  /** The furthest timestamp known or read so far, negated going backward. Nothing still unread can rank before it. */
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
  readonly #clock: Clock;
  readonly #plan: ScanPlan<T>;
  readonly #sign: number;
  readonly #lanes: Lane[];
  /** In order, and no more than are wanted between rounds. */
  readonly #finds: Find<T>[] = [];
  #readCount = 0;
  /** How many lanes of known rank a round reads, the best first. A record from each would fill the page. */
  #breadth: number;

  constructor(clock: Clock, plan: ScanPlan<T>) {
    this.#clock = clock;
    this.#plan = plan;
    this.#sign = plan.isBackward ? -1 : 1;
    this.#breadth = plan.wantedCount;
    const widthOffsets = Math.ceil((2 * plan.wantedCount) / plan.stretches.filter(hasMore).length);
    this.#lanes = plan.stretches.map((stretch) => {
      const { partition, position, limit } = stretch;
      return { partition, position, limit, rank: this.#firstRankOf(stretch), widthOffsets };
    });
  }

  async run(lend: Lender, signal: AbortSignal): Promise<ScanOutcome<T>> {
    const { maxMs, maxRecords, stretches } = this.#plan;
    const deadlineMs = this.#clock.monotonic() + maxMs;
    let windows = this.#nextWindows();
    const goesOn = () =>
      windows.length > 0 &&
      ((this.#readCount < maxRecords && this.#clock.monotonic() < deadlineMs) ||
        this.#lanes.every((lane, index) => lane.position === stretches[index]?.position));
    while (goesOn()) {
      // A consumer pays for each of its partitions, read or not, so it gets only those of its first round.
      const partitions = new Set(windows.map(({ lane }) => lane.partition));
      await lend([...partitions], async (consumer) => {
        do {
          await this.#read(consumer, windows, signal);
          this.#keepBest();
          this.#breadth *= WIDENING;
          windows = this.#nextWindows();
        } while (goesOn() && windows.every(({ lane }) => partitions.has(lane.partition)));
      });
    }
    return {
      picked: this.#finds.map(({ picked }) => picked),
      positions: this.#lanes.map(({ position }) => position),
      isOutOfBudget: windows.length > 0,
    };
  }

  #firstRankOf({ partition, position, timestampBound }: Stretch): number {
    const head = this.#plan.heads.get(partition);
    const timestamp = head?.position === position ? head.timestamp : timestampBound;
    return timestamp === undefined ? -Infinity : this.#sign * timestamp;
  }

  readonly #order = (a: Lane | Find<T>, b: Lane | Find<T>): number =>
    a.rank - b.rank || this.#sign * (a.partition - b.partition);

  #nextWindows(): Window<T>[] {
    const last = this.#finds[this.#plan.wantedCount - 1];
    const open = this.#lanes.filter((lane) => hasMore(lane) && (!last || this.#order(lane, last) < 0));
    const windows: Window<T>[] = [];
    let roomRecords = ROUND_RECORDS;
    let roomLanes = this.#breadth;
    for (const lane of open.sort(this.#order)) {
      if (lane.rank > -Infinity && roomLanes-- <= 0) break;
      const width = Math.min(lane.widthOffsets, Math.abs(lane.limit - lane.position));
      roomRecords -= Math.min(width, WIDENING * WINDOW_RECORDS);
      if (roomRecords < 0) break;
      const startOffset = this.#plan.isBackward ? lane.position - width : lane.position;
      windows.push({ lane, startOffset, endOffset: startOffset + width, seen: [] });
    }
    return windows;
  }

  async #read(consumer: Consumer, windows: readonly Window<T>[], signal: AbortSignal): Promise<void> {
    const { topic, pick, maxMs } = this.#plan;
    const at = ({ partition }: Lane, offset: number) => ({ topic, partition, offset });
    const byPartition = new Map(windows.map((window) => [window.lane.partition, window]));
    await consumer.seekMany(
      windows.map(({ lane, startOffset }) => at(lane, startOffset)),
      { signal },
    );

    const until = windows.map(({ lane, endOffset }) => at(lane, endOffset));
    const cutOffMs = this.#clock.monotonic() + maxMs;
    const cutOffCount = this.#readCount + 2 * ROUND_RECORDS;
    for await (const batch of consumer.batches({ until, signal })) {
      for (const record of batch) {
        const { partition, offset, timestamp } = record;
        byPartition.get(partition)?.seen.push({ offset, timestamp, picked: pick(record) });
      }
      this.#readCount += batch.length;
      if (this.#readCount >= cutOffCount || this.#clock.monotonic() >= cutOffMs) break;
    }
    for (const { partition, offset } of await consumer.positions({ signal })) {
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
    const { wantedCount, isBackward, heads } = this.#plan;
    for (const { lane, offset, timestamp } of this.#finds.sort(this.#order).splice(wantedCount).reverse()) {
      lane.position = isBackward ? offset + 1 : offset;
      heads.set(lane.partition, { position: lane.position, timestamp });
    }
  }
}

export function hasMore({ position, limit }: Pick<Stretch, 'position' | 'limit'>): boolean {
  return position !== limit;
}
