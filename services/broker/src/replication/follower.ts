import { messageOf, TailraceError } from '@tailrace/errors';
import { readIntactHeader } from '@tailrace/records';
import type { Reconcile } from '@tailrace/rpc';
import type { Replica } from '../core/replica.js';
import { type Settle, Waiters } from '../core/waiters.js';
import { agreedEnd } from './divergence.js';

/** One term of following a partition's leader. It takes batches only on the stream that reconciled it last. */
export class Follower {
  readonly replica: Replica;
  readonly epoch: number;
  readonly #waiters = new Waiters();
  #newestStreamId = 0;
  #stream: { readonly id: number; readonly onEnd: () => void } | undefined;
  #resignation: TailraceError | undefined;

  constructor(replica: Replica, epoch: number) {
    this.replica = replica;
    this.epoch = epoch;
  }

  /** Cuts the log back to where it agrees with the leader's, and resolves to that offset once all before it is synced. */
  async reconcile(request: Reconcile, onStreamEnd: () => void): Promise<number> {
    const { streamId, minPartitionEpoch } = request;
    if (this.replica.label.partition.partitionEpoch < minPartitionEpoch) {
      throw new TailraceError(
        'UNAVAILABLE',
        `This broker's metadata for ${this.replica.name} is behind its leader's.`,
      );
    }
    if (streamId > this.#newestStreamId) {
      this.endStream(this.#superseded());
      this.#newestStreamId = streamId;
    }
    const checkCurrent = () => {
      if (this.#resignation) throw this.#resignation;
      if (streamId !== this.#newestStreamId || this.#stream) throw this.#superseded();
    };

    const { replica } = this;
    const endOffset = await replica.inTurn(() => {
      checkCurrent();
      return this.#agree(request);
    });
    await replica.context.store.synced();
    checkCurrent();
    const { log } = replica;
    if (endOffset === log.end.offset) {
      this.#stream = { id: streamId, onEnd: onStreamEnd };
      log.onSynced = () => this.#waiters.reach(log.synced.offset);
    }
    return endOffset;
  }

  isOn(streamId: number): boolean {
    return this.#stream?.id === streamId;
  }

  /** The batch's offset and epoch have been checked against its run. The store must have room. */
  append(batch: Buffer): void {
    const { log, context } = this.replica;
    let leaderEpoch: number;
    try {
      leaderEpoch = readIntactHeader(batch).leaderEpoch;
    } catch (error) {
      throw new TailraceError(
        'CORRUPT_DATA',
        `The batch at offset ${log.end.offset} is damaged: ${messageOf(error)}.`,
      );
    }
    context.store.append(log, batch, leaderEpoch);
  }

  /** Takes up what the leader says of its log. */
  learn({ highWatermark, startOffset }: { highWatermark: number; startOffset: number }): void {
    const { log } = this.replica;
    log.highWatermark = Math.max(log.highWatermark, Math.min(highWatermark, log.end.offset));
    log.deletedBelow = Math.max(log.deletedBelow, startOffset);
  }

  /** Returns the offset below which this replica has compacted. */
  learnTombstoneFloor(offset: number): number {
    const { log } = this.replica;
    log.tombstoneFloor = Math.max(log.tombstoneFloor, offset);
    return log.compaction.cleanOffset;
  }

  whenSynced(endOffset: number, settle: Settle): void {
    this.#waiters.add({ endOffset, settle }, this.replica.log.synced.offset);
  }

  /** The leader has to reconcile again before it can send more. */
  endStream(reason: TailraceError): void {
    this.#stream?.onEnd();
    this.#stream = undefined;
    this.#waiters.failAll(reason);
  }

  resign(): void {
    // Not NOT_LEADER, which makes a leader resign: the epoch goes on when this replica is only moved away or stopping.
    this.#resignation ??= new TailraceError(
      'UNAVAILABLE',
      `This broker no longer follows ${this.replica.name} in epoch ${this.epoch}.`,
    );
    this.endStream(this.#resignation);
  }

  async #agree({ startOffset, epochs, restart }: Reconcile): Promise<number> {
    const { replica } = this;
    if (restart) {
      const { producers, tombstoneFloor } = restart;
      await replica.restart({ startOffset, producers: JSON.parse(producers), tombstoneFloor });
    }
    const { log, damage } = replica;
    if (damage) throw new TailraceError('CORRUPT_DATA', damage.message);

    const own = { startOffset: log.start.offset, endOffset: log.end.offset, epochs: log.epochs };
    const agreed = agreedEnd(own, { startOffset, endOffset: Infinity, epochs });
    // The leader will ask for a restart. Until that is durable, the log must not claim less than it does now.
    if (agreed < startOffset || agreed === log.end.offset) return agreed;

    const level = agreed < log.highWatermark ? 'warn' : 'debug';
    replica.context.logger[level](
      `Cutting ${replica.name} back from ${log.end.offset} to ${agreed}, as its leader has it.`,
    );
    try {
      await replica.context.store.truncate(log, agreed);
    } catch (error) {
      if (!(error instanceof TailraceError) || !['CORRUPT_DATA', 'OFFSET_LOST'].includes(error.code))
        throw error;
      replica.markDamaged(error);
      throw new TailraceError('CORRUPT_DATA', error.message);
    }
    return log.end.offset;
  }

  #superseded(): TailraceError {
    return new TailraceError('UNAVAILABLE', `${this.replica.name} has been reconciled again.`);
  }
}
