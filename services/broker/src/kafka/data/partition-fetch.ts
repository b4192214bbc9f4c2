import type { RequestOf } from '@tailrace/kafka-protocol';
import type { Guard } from '../../core/guard.js';
import type { Leader } from '../../core/leader.js';
import { LogStream, type StreamRun } from '../../core/log-stream.js';
import { failure, isFailure, type KafkaFailure, kafkaFailure } from '../errors.js';
import type { RequestContext } from '../handler.js';
import { findLeader, NO_EPOCH, PARTITION_ERRORS, TOPIC_REFUSED, type TopicRef } from './leaders.js';
import { type EpochEnd, endOfEpoch } from './offset-for-leader-epoch.js';

type Wanted = RequestOf<'Fetch'>['topics'][number]['partitions'][number];

/** Where a connection's last read of a partition ended, so that a fetch which goes on from there needs no look-up. */
export interface Bookmark {
  readonly stream: LogStream;
  /** When it last gave records. Partitions that have waited longest are read first. */
  servedAtMs: number;
  /** Until its first read. Kafka's consumers cannot report a damaged batch, but one that is stuck on it starts there. */
  isNew: boolean;
}

const OUT_OF_RANGE = failure('OFFSET_OUT_OF_RANGE', 'The partition does not hold that offset.');

/** One partition in a connection's fetches. */
export class PartitionFetch {
  readonly topic: TopicRef;
  wanted: Wanted;
  leader: Leader | undefined;
  /** The rest is about the request that is being served. */
  committedOnly = false;
  failure: KafkaFailure | undefined;
  divergence: EpochEnd | undefined;
  /** Set once there is something to read. */
  bookmark: Bookmark | undefined;
  runs: StreamRun[] | undefined;
  readonly #bookmarks: WeakMap<Leader, Bookmark>;
  #toldHighWatermark = -1;
  #toldStableOffset = -1;
  #toldStartOffset = -1;

  constructor(topic: TopicRef, wanted: Wanted, bookmarks: WeakMap<Leader, Bookmark>) {
    this.topic = topic;
    this.wanted = wanted;
    this.#bookmarks = bookmarks;
  }

  /** The client has to act, so the response does not wait. */
  get isUrgent(): boolean {
    return this.failure !== undefined || this.divergence !== undefined;
  }

  get hasRecords(): boolean {
    return (
      !this.isUrgent && this.wanted.fetchOffset < (this.leader as Leader).readableEnd(this.committedOnly)
    );
  }

  /** As far as its own limit goes. Valid after `open`. */
  get readableBytes(): number {
    return Math.min(this.bookmark?.stream.readableBytes ?? 0, Math.max(1, this.wanted.partitionMaxBytes));
  }

  /** Finds out how the partition stands, with no IO. */
  review(context: RequestContext): void {
    const { partition, fetchOffset, lastFetchedEpoch } = this.wanted;
    const currentLeaderEpoch = Math.max(this.wanted.currentLeaderEpoch, NO_EPOCH);
    const known = this.#isRefusedBy(context.guard) ? undefined : this.leader;
    const stillLeads =
      known && !known.resignation && (currentLeaderEpoch === NO_EPOCH || currentLeaderEpoch === known.epoch);
    const found = stillLeads ? known : findLeader(context, 'read', this.topic, partition, currentLeaderEpoch);
    this.leader = this.failure = this.divergence = this.bookmark = undefined;
    if (isFailure(found)) {
      this.failure = found;
      return;
    }
    this.leader = found;
    if (lastFetchedEpoch !== NO_EPOCH && fetchOffset >= found.log.startOffset) {
      const end = endOfEpoch(found, lastFetchedEpoch);
      if (!end) this.failure = OUT_OF_RANGE;
      else if (end.epoch < lastFetchedEpoch || end.endOffset < fetchOffset) this.divergence = end;
    }
    if (!this.isUrgent && found.refusalToRead(fetchOffset)) this.failure = OUT_OF_RANGE;
  }

  /** Drops what has been read, if the user has lost the right to it since the last `review`. */
  recheck(guard: Guard): void {
    if (!this.#isRefusedBy(guard)) return;
    this.failure = TOPIC_REFUSED;
    this.runs = undefined;
  }

  #isRefusedBy(guard: Guard): boolean {
    return this.leader !== undefined && !guard.may('read', this.leader.log.name.topic);
  }

  /** Finds the place to read from, given that it `hasRecords`. */
  async open(): Promise<void> {
    const leader = this.leader as Leader;
    const { fetchOffset } = this.wanted;
    this.bookmark = this.#bookmarks.get(leader);
    const { committedOnly } = this;
    const known = this.bookmark?.stream;
    if (known?.offset === fetchOffset && known.committedOnly === committedOnly && !known.failure) return;
    this.bookmark = {
      stream: new LogStream(leader, fetchOffset, { committedOnly }),
      servedAtMs: -1,
      isNew: true,
    };
    this.#bookmarks.set(leader, this.bookmark);
    await this.bookmark.stream.open();
    this.noteFailure();
  }

  /** Records that were read before a failure are sent, and the next fetch meets it again. */
  noteFailure(): void {
    const error = this.bookmark?.stream.failure;
    if (error && !this.runs) this.failure = kafkaFailure(error, PARTITION_ERRORS);
  }

  /** Whether the response has anything to say that the one before it did not. */
  takeNews(): boolean {
    const leader = this.failure ? undefined : this.leader;
    const highWatermark = leader?.highWatermark.offset ?? -1;
    const stableOffset = leader?.readableEnd(true) ?? -1;
    const startOffset = leader?.log.startOffset ?? -1;
    const hasMoved =
      highWatermark !== this.#toldHighWatermark ||
      stableOffset !== this.#toldStableOffset ||
      startOffset !== this.#toldStartOffset;
    this.#toldHighWatermark = highWatermark;
    this.#toldStableOffset = stableOffset;
    this.#toldStartOffset = startOffset;
    return hasMoved || this.isUrgent || this.runs !== undefined;
  }
}
