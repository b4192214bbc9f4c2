import { Queue } from '@tailrace/platform';
import type { Chunk } from '../journal/chunk-pool.js';
import { earlier, type LogPoint, partitionPoint } from './log-point.js';
import type { Segment, SegmentBatch } from './segment.js';

export interface TailBatch extends SegmentBatch {
  readonly segment: Segment;
  /** The pooled memory that `bytes` lies in. Batches replayed at start-up have none. */
  readonly chunk: Chunk | undefined;
}

/** A log's newest batches, which are in the journal and in memory but not yet in their segments. */
export class Tail {
  readonly #batches = new Queue<TailBatch>();
  /** Everything before this is in a segment. */
  start: LogPoint;

  constructor(start: LogPoint) {
    this.start = start;
  }

  push(batch: TailBatch): void {
    batch.chunk?.hold();
    this.#batches.push(batch);
  }

  /** The start of the batch that holds `offset`. */
  locate(offset: number): LogPoint {
    const index = this.#countEndingBy(offset);
    return index === 0 ? this.start : this.#at(index - 1).end;
  }

  /** The batches from `from` that fill `maxBytes`, and always the first. They are valid until the task ends. */
  run(from: LogPoint, limit: LogPoint, maxBytes: number): TailBatch[] {
    const maxPosition = Math.min(limit.position, from.position + maxBytes);
    let index = this.#countEndingBy(from.offset);
    const run = [this.#at(index++)];
    while (index < this.#batches.length && this.#at(index).end.position <= maxPosition)
      run.push(this.#at(index++));
    return run;
  }

  /** Moves the batches before `limit` into their segments. One call runs at a time. */
  async writeOut(limit: LogPoint): Promise<void> {
    while (this.start.position < limit.position) {
      const { segment } = this.#at(0);
      const batches = this.run(this.start, limit, segment.end.position - this.start.position);
      await segment.write(batches);
      for (const batch of batches) {
        segment.noteWritten(batch);
        this.#dropFirst();
      }
      if (this.#batches.length > 0 && this.#at(0).segment !== segment) void segment.saveIndexes();
    }
  }

  /** Drops the batches before `start`. If there are any, no `writeOut` may be under way. */
  skipTo(start: LogPoint): void {
    while (this.start.position < start.position) this.#dropFirst();
  }

  /** Drops the batches from `end` on. No `writeOut` may be under way. */
  cut(end: LogPoint): void {
    for (const batch of this.#batches.drain()) {
      if (batch.end.position <= end.position) this.#batches.push(batch);
      else batch.chunk?.release();
    }
    this.start = earlier(this.start, end);
  }

  #dropFirst(): void {
    const batch = this.#batches.shift() as TailBatch;
    this.start = batch.end;
    batch.chunk?.release();
  }

  #countEndingBy(offset: number): number {
    return partitionPoint(this.#batches.length, (index) => this.#at(index).end.offset <= offset);
  }

  #at(index: number): TailBatch {
    return this.#batches.at(index) as TailBatch;
  }
}
