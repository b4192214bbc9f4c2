import { hasCode, TailraceError } from '@tailrace/errors';
import type { Acks } from '@tailrace/protocol';
import { type EpochStart, MARKER_BYTES, type Marker, requireKeys, validateBatch } from '@tailrace/records';
import { type InSyncChange, type Partition, topicSettings } from '@tailrace/rpc';
import {
  earlier,
  type LogPoint,
  locate,
  offsetAtTime,
  type PartitionLog,
  verifyBatch,
} from '@tailrace/storage';
import {
  hasEnoughInSync,
  isAwaited,
  nextHighWatermark,
  nextProposal,
  type Standing,
} from '../replication/in-sync.js';
import type { Peers } from '../replication/peers.js';
import { RemoteReplica } from '../replication/remote-replica.js';
import { asReadFailure } from './read-failure.js';
import type { Replica } from './replica.js';
import { type Settle, type Waiter, Waiters } from './waiters.js';

export interface Appended {
  readonly baseOffset: number;
  readonly endOffset: number;
}

/**
 * One term of leading a partition. A new leader epoch is a new object, so whoever holds this one cannot act in a later
 * epoch by mistake: after `resign` it refuses everything.
 */
export class Leader implements Standing {
  readonly replica: Replica;
  readonly log: PartitionLog;
  readonly epoch: number;
  readonly epochStartOffset: number;
  state: Partition;
  proposal: InSyncChange | undefined;
  followers: RemoteReplica[] = [];
  /** Readers see nothing from here on. */
  highWatermark: LogPoint;
  /** Rises each time that the followers are asked whether this term still lasts. */
  round = 0;
  maxMessageBytes = 0;
  readonly #peers: Peers;
  readonly #untilSynced = new Waiters();
  readonly #untilCommitted = new Waiters();
  readonly #untilConfirmed = new Waiters();
  readonly #watchers = new Set<() => void>();
  #isUpdating = false;
  #resignation: TailraceError | undefined;

  /** All of the log has been synced. `update` must follow. */
  static async begin(replica: Replica, peers: Peers): Promise<Leader> {
    const { log, label } = replica;
    // A lone replica's high watermark is its end, and needs no look-up.
    const committed = label.partition.replicas.length === 1 ? log.end.offset : log.highWatermark;
    try {
      return new Leader(replica, peers, await locate(log, Math.max(committed, log.start.offset)));
    } catch (error) {
      const failure = asReadFailure(error);
      if (failure.code === 'CORRUPT_DATA') replica.markDamaged(failure);
      return new Leader(replica, peers, log.start);
    }
  }

  private constructor(replica: Replica, peers: Peers, highWatermark: LogPoint) {
    this.replica = replica;
    this.log = replica.log;
    this.state = replica.label.partition;
    this.epoch = this.state.leaderEpoch;
    this.epochStartOffset = this.log.end.offset;
    this.highWatermark = highWatermark;
    this.#peers = peers;
    // After a forced election, offsets below the old floor can be given out again.
    this.log.tombstoneFloor = Math.min(this.log.tombstoneFloor, this.epochStartOffset);
    this.log.onSynced = () => {
      this.#untilSynced.reach(this.log.synced.offset);
      this.review();
    };
  }

  get ownSynced(): LogPoint {
    return this.log.synced;
  }

  get resignation(): TailraceError | undefined {
    return this.#resignation;
  }

  /** The log's epochs, and this one even while it has no batch. */
  get epochs(): EpochStart[] {
    const earlier = this.log.epochs.filter(({ epoch }) => epoch < this.epoch);
    return [...earlier, { epoch: this.epoch, startOffset: this.epochStartOffset }];
  }

  /** Until the high watermark has reached this epoch's start, it may be lower than one that was given out before. */
  get knowsEnd(): boolean {
    return this.highWatermark.offset >= this.epochStartOffset;
  }

  get endOffset(): number {
    if (this.knowsEnd) return this.highWatermark.offset;
    throw new TailraceError(
      'UNAVAILABLE',
      `The new leader of ${this.replica.name} is waiting for its followers.`,
    );
  }

  /** Readers of committed data see nothing from here on. It can be before the log's `startOffset`. */
  get stableEnd(): LogPoint {
    const { unstableStart } = this.log;
    return unstableStart ? earlier(this.highWatermark, unstableStart) : this.highWatermark;
  }

  /** The last stable offset. As with `endOffset`, a new leader gives none that could be lower than an earlier one. */
  get stableOffset(): number {
    return Math.min(this.endOffset, this.readableEnd(true));
  }

  /** The offset at which reads stop for now. */
  readableEnd(committedOnly: boolean): number {
    const { offset } = this.highWatermark;
    return committedOnly ? Math.min(offset, Math.max(this.stableEnd.offset, this.log.startOffset)) : offset;
  }

  /** Takes up the replica's label, and the followers' current runs. */
  update(): void {
    if (this.#resignation) return;
    const { topic, partition } = this.replica.label;
    // Whatever was proposed against an older partition epoch has been decided, and can never apply again.
    if (partition.partitionEpoch !== this.state.partitionEpoch) this.proposal = undefined;
    this.state = partition;
    this.maxMessageBytes = topicSettings(topic.config).maxMessageBytes;

    const before = this.followers;
    this.followers = partition.replicas
      .filter(({ brokerId }) => brokerId !== partition.leader)
      .map((place) => {
        const peer = this.#peers.of(place);
        return before.find((follower) => follower.peer === peer) ?? new RemoteReplica(this, peer);
      });
    for (const follower of before) if (!this.followers.includes(follower)) follower.close();
    // Each can ask for a review, which must not propose another on what that one said before this change.
    this.#isUpdating = true;
    for (const follower of this.followers) follower.update();
    this.#isUpdating = false;
    if (!hasEnoughInSync(partition)) this.#untilCommitted.failAll(this.#tooFewInSync('NOT_COMMITTED'));
    this.review();
    this.log.onCompacted = () => this.raiseTombstoneFloor();
    this.raiseTombstoneFloor();
  }

  /** Every assigned replica counts, in sync or not: one that is away still holds what the tombstones delete. */
  raiseTombstoneFloor(): void {
    const { log } = this;
    const cleanOffsets = this.followers.map((follower) => follower.cleanOffset);
    log.tombstoneFloor = Math.max(log.tombstoneFloor, Math.min(log.compaction.cleanOffset, ...cleanOffsets));
  }

  /** Follows anything that may move the high watermark or change who is in sync. */
  review(): void {
    if (this.#resignation || this.#isUpdating) return;
    const highWatermark = nextHighWatermark(this);
    // First, since it moves the last stable offset.
    this.log.highWatermark = Math.max(this.log.highWatermark, highWatermark.offset);
    if (highWatermark !== this.highWatermark) {
      this.highWatermark = highWatermark;
      this.#untilCommitted.reach(highWatermark.offset);
      for (const watcher of this.#watchers) watcher();
    }
    if (this.round > 0) this.#untilConfirmed.reach(this.#confirmedRound);
    if (this.proposal || this.followers.length === 0) return;
    this.proposal = nextProposal(this, this.replica.context.isLive);
    if (this.proposal) this.replica.context.onNews(this.replica);
  }

  /**
   * A retry of a stored batch gets the offsets that it was given the first time. The store must have room. With
   * `resumes`, a producer whose state may have expired goes on from whatever sequence it has reached.
   */
  append(batch: Buffer, acks: Acks, resumes = false): Appended {
    const { log } = this;
    this.#checkWritable();
    const header = validateBatch(batch);
    const { store, tallies } = this.replica.context;
    const storedAt = log.producers.check(header, resumes && store.mayHaveForgottenProducers(log));
    const baseOffset = storedAt ?? log.end.offset;
    if (storedAt === undefined) {
      log.transactions.check(header);
      this.#checkSize(batch);
      if (log.policy.compaction) requireKeys(batch, log.name.topic);
      if (acks === 'all') this.checkEnoughInSync();
      store.append(log, batch, this.epoch);
      tallies.noteAppend(log.name.topic, header.recordCount, batch.length);
      for (const follower of this.followers) follower.onAppended(batch.length);
    }
    return { baseOffset, endOffset: baseOffset + header.recordCount };
  }

  /**
   * The store must have room. Gives the offset that has to commit for the marker to count. A repeat appends nothing,
   * and waits only for the marker that it repeats: the end of a busy log could stay out of reach.
   */
  appendMarker(marker: Marker): number {
    const { log } = this;
    this.#checkWritable();
    if (!log.transactions.isLate(marker)) {
      this.checkEnoughInSync();
      this.replica.context.store.appendMarker(log, marker, this.epoch);
      for (const follower of this.followers) follower.onAppended(MARKER_BYTES);
    }
    return log.transactions.endOfMarkers(marker.producerId);
  }

  checkEnoughInSync(): void {
    if (!hasEnoughInSync(this.state)) throw this.#tooFewInSync('NOT_ENOUGH_REPLICAS');
  }

  /** Settles once the records below its end are as safe as `acks` asks, which can be at once. */
  whenAcknowledged(waiter: Waiter, acks: Acks): void {
    if (acks === 'none') waiter.settle(undefined);
    else if (acks === 'leader') this.#untilSynced.add(waiter, this.log.synced.offset);
    else if (waiter.endOffset > this.highWatermark.offset && !hasEnoughInSync(this.state)) {
      waiter.settle(this.#tooFewInSync('NOT_COMMITTED'));
    } else this.#untilCommitted.add(waiter, this.highWatermark.offset);
  }

  /**
   * Settles once every follower that could be elected has taken a push made after this call, which can be an empty one.
   * None of them led before the call, then. A commit shows as much, but takes a record.
   */
  whenConfirmed(settle: Settle): void {
    if (this.#resignation) {
      settle(this.#resignation);
      return;
    }
    this.round++;
    this.#untilConfirmed.add({ endOffset: this.round, settle }, this.#confirmedRound);
    for (const follower of this.followers) follower.peer.offer(follower);
  }

  /** Calls back when the high watermark moves, as it does whenever `stableEnd` does, and on resignation. */
  watch(watcher: () => void): void {
    this.#watchers.add(watcher);
  }

  unwatch(watcher: () => void): void {
    this.#watchers.delete(watcher);
  }

  /** Why a read cannot start at this offset, if it cannot. One between the high watermark and the end waits. */
  refusalToRead(offset: number): TailraceError | undefined {
    const { startOffset, end } = this.log;
    const { name } = this.replica;
    if (this.#resignation) return this.#resignation;
    if (offset < 0 || offset > end.offset) {
      return new TailraceError(
        'OFFSET_OUT_OF_RANGE',
        `${name} has no offset ${offset}: a read can start from ${startOffset} to ${this.highWatermark.offset}.`,
      );
    }
    if (offset >= startOffset) return undefined;
    return new TailraceError(
      'OFFSET_LOST',
      `${name} now starts at offset ${startOffset}; ${offset} has been removed.`,
    );
  }

  /** What to tell a reader whose read has failed. Damage makes this replica give way to another, where there is one. */
  explainReadFailure(error: unknown): TailraceError {
    const failure = this.#resignation ?? asReadFailure(error);
    if (!hasCode(failure, 'CORRUPT_DATA', 'DISK_FAILED')) return failure;
    this.replica.markDamaged(failure);
    return this.replica.hasLiveStandIn ? this.#damaged(failure.message) : failure;
  }

  /** Checks a stored batch that a reader or follower could not use. True if reading it again is worthwhile. */
  async verify(offset: number): Promise<boolean> {
    if (this.refusalToRead(offset) || offset === this.log.end.offset) return true;
    try {
      await verifyBatch(this.log, offset);
      return true;
    } catch (error) {
      return (this.refusalToRead(offset) ?? this.explainReadFailure(error)).code !== 'CORRUPT_DATA';
    }
  }

  async offsetAtTime(timestamp: number): Promise<number> {
    // A search below a high watermark that may be behind could miss the record.
    if (this.endOffset === this.log.startOffset) return this.endOffset;
    for (;;) {
      const { start } = this.log;
      try {
        const offset = await offsetAtTime(this.log, timestamp, this.highWatermark);
        if (this.#resignation) throw this.#resignation;
        return offset;
      } catch (error) {
        // Retention can remove the segment under the search, and then the answer is in a later one.
        if (this.#resignation || this.log.start === start) throw this.explainReadFailure(error);
      }
    }
  }

  resign(): void {
    if (this.#resignation) return;
    const message = `This broker's term as leader of ${this.replica.name} has ended.`;
    this.#resignation = new TailraceError('NOT_LEADER', message);
    this.proposal = undefined;
    this.log.onSynced = undefined;
    this.log.onCompacted = undefined;
    for (const follower of this.followers) follower.close();
    this.#untilSynced.failAll(this.#resignation);
    this.#untilCommitted.failAll(this.#resignation);
    this.#untilConfirmed.failAll(this.#resignation);
    for (const watcher of this.#watchers) watcher();
  }

  get #confirmedRound(): number {
    // An eligible replica holds up no commit, but can be elected.
    const { eligible } = this.state;
    const awaited = this.followers.filter(
      (each) => isAwaited(this, each) || eligible.includes(each.brokerId),
    );
    return Math.min(this.round, ...awaited.map((follower) => follower.confirmedRound));
  }

  #checkWritable(): void {
    const { damage } = this.log;
    if (this.#resignation) throw this.#resignation;
    if (damage) throw this.#damaged(`${this.replica.name} takes no records while damaged: ${damage.message}`);
  }

  #damaged(message: string): TailraceError {
    return new TailraceError(this.replica.hasLiveStandIn ? 'NOT_LEADER' : 'CORRUPT_DATA', message);
  }

  #tooFewInSync(code: 'NOT_ENOUGH_REPLICAS' | 'NOT_COMMITTED'): TailraceError {
    const { inSync, minInSync } = this.state;
    return new TailraceError(
      code,
      `${this.replica.name} has ${inSync.length} of the ${minInSync} in-sync replicas that it needs ` +
        '(min.insync.replicas). `tailrace cluster status` shows which brokers are missing.',
    );
  }

  #checkSize(batch: Buffer): void {
    if (batch.length <= this.maxMessageBytes) return;
    throw new TailraceError(
      'RECORD_TOO_LARGE',
      `A batch of ${batch.length} bytes is over the limit of ${this.maxMessageBytes} for ${this.log.name.topic}. ` +
        "Raise the topic's max.message.bytes, or send smaller records.",
    );
  }
}
