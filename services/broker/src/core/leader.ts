import { TailraceError } from '@tailrace/errors';
import { Queue } from '@tailrace/platform';
import type { Acks } from '@tailrace/protocol';
import { validateBatch } from '@tailrace/records';
import { type LogPoint, type LogStore, offsetAtTime, type PartitionLog } from '@tailrace/storage';

export interface Appended {
  readonly baseOffset: number;
  readonly endOffset: number;
}

export type Settle = (error: TailraceError | undefined) => void;

/**
 * One term of leading a partition. A new leader epoch is a new object, so whoever holds this one cannot act in a later
 * epoch by mistake: after `resign` it refuses everything.
 */
export class Leader {
  readonly log: PartitionLog;
  readonly epoch: number;
  maxMessageBytes = 0;
  readonly #store: LogStore;
  readonly #waiters = new Queue<{ endOffset: number; settle: Settle }>();
  readonly #watchers = new Set<() => void>();
  #resignation: TailraceError | undefined;

  constructor(store: LogStore, log: PartitionLog, epoch: number) {
    this.#store = store;
    this.log = log;
    this.epoch = epoch;
    log.onSynced = () => this.#advance();
    this.#advance();
  }

  /** As `topic/partition`. */
  get label(): string {
    return `${this.log.name.topic}/${this.log.name.partition}`;
  }

  /** Readers see nothing from here on. */
  get highWatermark(): LogPoint {
    return this.log.highWatermark;
  }

  get resignation(): TailraceError | undefined {
    return this.#resignation;
  }

  /** A retry of a stored batch gets the offsets that it was given the first time. The store must have room. */
  append(batch: Buffer): Appended {
    const { log } = this;
    if (this.#resignation) throw this.#resignation;
    if (log.damage) {
      throw new TailraceError(
        'CORRUPT_DATA',
        `${this.label} takes no records while damaged: ${log.damage.message}`,
      );
    }
    const header = validateBatch(batch);
    const storedAt = log.producers.check(header);
    const baseOffset = storedAt ?? log.end.offset;
    if (storedAt === undefined) {
      this.#checkSize(batch);
      this.#store.append(log, batch, this.epoch);
    }
    return { baseOffset, endOffset: baseOffset + header.recordCount };
  }

  /** Settles once the records below `endOffset` are as safe as `acks` asks, which can be at once. */
  whenAcknowledged(endOffset: number, acks: Acks, settle: Settle): void {
    if (acks === 'none' || endOffset <= this.highWatermark.offset) settle(undefined);
    else this.#waiters.push({ endOffset, settle });
  }

  /** Calls back when the high watermark moves and on resignation. */
  watch(watcher: () => void): void {
    this.#watchers.add(watcher);
  }

  unwatch(watcher: () => void): void {
    this.#watchers.delete(watcher);
  }

  /** Why a read cannot start at this offset, if it cannot. One between the high watermark and the end waits. */
  refusalToRead(offset: number): TailraceError | undefined {
    const { start, end } = this.log;
    if (this.#resignation) return this.#resignation;
    if (offset < 0 || offset > end.offset) {
      return new TailraceError(
        'OFFSET_OUT_OF_RANGE',
        `${this.label} has no offset ${offset}: a read can start from ${start.offset} to ${this.highWatermark.offset}.`,
      );
    }
    if (offset >= start.offset) return undefined;
    return new TailraceError(
      'OFFSET_LOST',
      `${this.label} now starts at offset ${start.offset}; ${offset} was removed by retention.`,
    );
  }

  async offsetAtTime(timestamp: number): Promise<number> {
    for (;;) {
      const { start } = this.log;
      try {
        const offset = await offsetAtTime(this.log, timestamp, this.highWatermark);
        if (this.#resignation) throw this.#resignation;
        return offset;
      } catch (error) {
        // Retention can remove the segment under the search, and then the answer is in a later one.
        if (this.#resignation || this.log.start === start) throw this.#resignation ?? error;
      }
    }
  }

  resign(): void {
    this.#resignation = new TailraceError(
      'NOT_LEADER',
      `This broker's term as leader of ${this.label} has ended.`,
    );
    this.log.onSynced = undefined;
    for (const { settle } of this.#waiters.drain()) settle(this.#resignation);
    for (const watcher of this.#watchers) watcher();
  }

  #checkSize(batch: Buffer): void {
    if (batch.length <= this.maxMessageBytes) return;
    throw new TailraceError(
      'RECORD_TOO_LARGE',
      `A batch of ${batch.length} bytes is over the limit of ${this.maxMessageBytes} for ${this.log.name.topic}. ` +
        "Raise the topic's max.message.bytes, or send smaller records.",
    );
  }

  #advance(): void {
    const { log } = this;
    if (log.highWatermark === log.synced) return;
    log.highWatermark = log.synced;
    for (
      let next = this.#waiters.at(0);
      next && next.endOffset <= log.synced.offset;
      next = this.#waiters.at(0)
    ) {
      this.#waiters.shift();
      next.settle(undefined);
    }
    for (const watcher of this.#watchers) watcher();
  }
}
