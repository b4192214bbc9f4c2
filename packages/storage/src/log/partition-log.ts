import { join } from 'node:path';
import { invariant } from '@tailrace/errors';
import { mustSync } from '@tailrace/platform';
import { type EpochStart, isMarker, isTransactional, readBatchHeader, readMarker } from '@tailrace/records';
import { type CompactionProgress, NO_PROGRESS } from '../compaction/progress.js';
import { finishAll } from '../faults.js';
import type { FileCache } from '../file-cache.js';
import type { Chunk } from '../journal/chunk-pool.js';
import type { PeerCopy } from '../scrub/mend.js';
import type { Abort } from './abort-file.js';
import { AbortIndex } from './abort-index.js';
import { scanAborts } from './abort-scan.js';
import { earlier, type LogPoint, partitionPoint } from './log-point.js';
import type { Cut, LogName, LogState, Swap } from './log-state.js';
import { LogWriter } from './log-writer.js';
import { KEEP_EVERYTHING, type LogPolicy } from './policy.js';
import { ProducerTable } from './producer-table.js';
import { emptySegment, Segment, type SegmentState } from './segment.js';
import { Tail } from './tail.js';
import { TransactionTable } from './transaction-table.js';

/** Gives up files. It may run only once the entry that asked for it is durable. */
export type Removal = (options: { inReplay: boolean }) => Promise<void>;

/**
 * One partition's records on one shard. Its changes come from `LogSet.apply`, both live and in replay. Along the log,
 * `start` <= `checkpointed` <= `tail.start` <= `synced` <= `end`, but that `writeAhead` takes the tail past `synced`.
 */
export class PartitionLog {
  readonly id: number;
  readonly name: LogName;
  readonly folder: string;
  /** Oldest first; none is empty. */
  readonly segments: Segment[] = [];
  readonly tail: Tail;
  readonly writer: LogWriter;
  readonly producers: ProducerTable;
  readonly transactions: TransactionTable;
  readonly aborts = new AbortIndex((startOffset, endOffset) => scanAborts(this, startOffset, endOffset));
  start: LogPoint;
  end: LogPoint;
  /** Everything before this is durable, in the journal or in a segment. */
  synced: LogPoint;
  /** Everything before this is durable in a segment, and no replay touches it. */
  checkpointed: LogPoint;
  /** Set by the owner: the records below this offset are no longer wanted. It is not stored. */
  deletedBelow = 0;
  compaction: CompactionProgress;
  /** Set by the owner: every replica has compacted below this offset. What is stored is a lower bound. */
  tombstoneFloor: number;
  /** Set by the owner: how many readers are under way that must not miss a deletion, however slow they are. */
  tombstoneHolds = 0;
  /** Settles when compaction has let go of the log's folder. */
  compacting: Promise<void> | undefined;
  /** Whatever JSON the owner keeps with the log. */
  label: unknown;
  /** Rises with each truncation, after which positions past the cut mean other bytes. */
  truncations = 0;
  /** How many of those a checkpoint covers. */
  checkpointedTruncations = 0;
  policy: LogPolicy = KEEP_EVERYTHING;
  /** Called after `synced` has moved. */
  onSynced: (() => void) | undefined;
  /** Called after compaction has made progress. */
  onCompacted: (() => void) | undefined;
  /** Called when compaction or the scrub meets a batch that is not as it was written, and stays so. */
  onDamage: ((damage: Error) => void) | undefined;
  /** Set by the owner: where the scrub can get sound copies of damaged batches. */
  peerCopies: (() => PeerCopy[]) | undefined;
  /** Set while such a copy is being written. The log must not be cut under it. */
  mending: Promise<void> | undefined;
  /** Set at start-up when a segment has lost bytes. */
  damage: Error | undefined;
  readonly #files: FileCache;
  #epochs: readonly EpochStart[];
  #highWatermark: number;
  #removed = false;

  constructor(files: FileCache, parentFolder: string, state: LogState) {
    this.#files = files;
    this.id = state.id;
    this.name = state.name;
    // The topic's name is for people. The ids are what keep folders apart, whatever the file system makes of case.
    const [topic, topicId] = [state.name.topic, state.name.topicId].map((text) =>
      text.replace(/[^\w-]/g, '_').slice(0, 100),
    );
    this.folder = join(parentFolder, `${topic}-${state.name.partition}.${topicId}.${state.id}`);
    this.start = { offset: state.startOffset, position: 0 };
    this.end = this.start;
    for (const segment of state.segments) this.end = this.#addSegment(segment).end;
    this.synced = this.end;
    this.checkpointed = this.end;
    this.writer = new LogWriter(files, this);
    this.#highWatermark = state.highWatermark;
    this.compaction = state.compaction ?? NO_PROGRESS;
    this.tombstoneFloor = state.tombstoneFloor ?? 0;
    this.label = state.label;
    this.tail = new Tail(this.end);
    this.producers = new ProducerTable(state.producers);
    this.transactions = new TransactionTable(this.producers, state.transactions);
    this.aborts.reset(this.segments);
    this.#epochs = state.epochs;
  }

  /** An offset, set by the owner, which alone knows what has committed. What is stored is a lower bound. */
  get highWatermark(): number {
    return this.#highWatermark;
  }

  set highWatermark(offset: number) {
    this.#highWatermark = offset;
    this.transactions.settle(offset, this.#indexAbort);
  }

  /** Everything before this has committed, and so has the marker of every transaction that begins before it. */
  get stableOffset(): number {
    return Math.min(this.#highWatermark, this.transactions.oldest?.firstOffset ?? Infinity);
  }

  /** Where the oldest transaction that has not settled begins, or the log does if that is later. */
  get unstableStart(): LogPoint | undefined {
    const { oldest } = this.transactions;
    if (!oldest) return undefined;
    const { firstOffset: offset, firstByte } = oldest;
    if (offset <= this.start.offset) return this.start;
    return { offset, position: this.segmentAt(offset).start.position + firstByte };
  }

  get removed(): boolean {
    return this.#removed;
  }

  /** The first offset that readers may ask for. */
  get startOffset(): number {
    return Math.max(this.start.offset, Math.min(this.deletedBelow, this.end.offset));
  }

  /** Oldest first. */
  get epochs(): readonly EpochStart[] {
    return this.#epochs;
  }

  /** The leader epoch of the newest batch, or -1. */
  get lastEpoch(): number {
    return this.#epochs.at(-1)?.epoch ?? -1;
  }

  /** Whether committed records may have been removed in favour of later ones, here or on a replica that was copied. */
  get isCompacted(): boolean {
    return this.policy.compaction !== undefined || this.segments.some((segment) => segment.generation);
  }

  /** Synced and waiting in the tail. */
  get flushableBytes(): number {
    return this.synced.position - this.tail.start.position;
  }

  state(): LogState {
    return {
      id: this.id,
      name: this.name,
      label: this.label,
      startOffset: this.start.offset,
      highWatermark: this.highWatermark,
      segments: this.segments.map((segment) => segment.state()),
      epochs: this.#epochs,
      producers: this.producers.state(),
      transactions: this.transactions.state(),
      ...(this.compaction !== NO_PROGRESS && { compaction: this.compaction }),
      ...(this.tombstoneFloor > 0 && { tombstoneFloor: this.tombstoneFloor }),
    };
  }

  /** The segment that holds `offset`, which is within the log. */
  segmentAt(offset: number): Segment {
    const { segments } = this;
    const segment =
      segments[partitionPoint(segments.length, (i) => (segments[i] as Segment).end.offset <= offset)];
    invariant(segment, 'an offset within the log has a segment');
    return segment;
  }

  /** The leader epochs of the batches between two offsets. */
  epochsBetween(startOffset: number, endOffset: number): EpochStart[] {
    const epochs = this.#epochs;
    const countBelow = (offset: number) =>
      partitionPoint(epochs.length, (i) => (epochs[i] as EpochStart).startOffset < offset);
    return epochs.slice(Math.max(0, countBelow(startOffset + 1) - 1), countBelow(endOffset));
  }

  append(bytes: Buffer, startsSegment: boolean, timeMs: number, chunk: Chunk | undefined): void {
    const header = readBatchHeader(bytes);
    invariant(header.baseOffset === this.end.offset, 'a batch starts where its log ends');
    const segment = startsSegment ? this.#roll(timeMs) : this.segments.at(-1);
    invariant(segment, 'the first batch of a log starts a segment');
    const maxTimestampBefore = segment.maxTimestamp;
    segment.extend(header, timeMs);
    this.end = segment.end;
    this.tail.push({ bytes, end: this.end, maxTimestampBefore, segment, chunk });
    if (isMarker(header)) {
      this.transactions.recordMarker(readMarker(bytes), header.baseOffset, timeMs);
    } else {
      this.producers.record(header, timeMs);
      if (isTransactional(header))
        this.transactions.recordBatch(header, segment.sizeBytes - header.sizeBytes);
    }
    if (header.leaderEpoch !== this.lastEpoch) {
      this.#epochs = [...this.#epochs, { epoch: header.leaderEpoch, startOffset: header.baseOffset }];
    }
  }

  /** Forgets the segments that end by `offset`. */
  trim(offset: number): Removal {
    // First, since in replay it settles markers in the segments that go.
    this.highWatermark = Math.max(this.highWatermark, offset);
    const kept = this.segments.findIndex((segment) => segment.end.offset > offset);
    const dropped = this.segments.splice(0, kept < 0 ? this.segments.length : kept);
    this.start = dropped.at(-1)?.end ?? this.start;
    this.tail.skipTo(this.start);
    if (this.checkpointed.position < this.start.position) this.checkpointed = this.start;
    this.#epochs = this.epochsBetween(this.start.offset, Infinity);
    if (this.damage) this.noteDamage();
    this.aborts.reset(this.segments);
    return () => finishAll(dropped.map((segment) => segment.remove()));
  }

  /** Forgets everything from the cut on. Nothing may be appended until the removal has finished. */
  truncate({ offset, keptBytes }: Cut): Removal {
    const last = this.segmentAt(offset);
    const end = { offset, position: last.start.position + keptBytes };
    const dropped = this.segments.splice(this.segments.indexOf(last) + (keptBytes > 0 ? 1 : 0));
    if (keptBytes > 0) last.cut(end);
    this.tail.cut(end);
    this.end = end;
    this.synced = earlier(this.synced, end);
    this.checkpointed = earlier(this.checkpointed, end);
    this.writer.noteCut(end);
    this.highWatermark = Math.min(this.highWatermark, offset);
    this.deletedBelow = Math.min(this.deletedBelow, offset);
    this.truncations++;
    this.#epochs = this.#epochs.filter(({ startOffset }) => startOffset < offset);
    this.producers.rollBack(offset);
    this.transactions.rollBack(offset);
    if (this.damage) this.noteDamage();

    // Durable at once, since recovery takes any bytes past a log's end for records that the journal has lost.
    return async ({ inReplay }) => {
      const { disk } = this.#files.context;
      if (keptBytes > 0) await last.cutFile(keptBytes, inReplay);
      if (dropped.length === 0 || (await disk.sizeOf(this.folder)) === undefined) return;
      await finishAll(dropped.map((segment) => segment.remove()));
      await this.#files.syncs(() => mustSync(this.folder, disk.syncFolder(this.folder)));
    };
  }

  swap({ segment: state, highWatermark, tombstoneFloor }: Swap): Removal {
    const { segments } = this;
    const first = segments.indexOf(this.segmentAt(state.baseOffset));
    const last = this.segmentAt(state.endOffset - 1);
    invariant(
      segments[first]?.baseOffset === state.baseOffset && last.end.offset === state.endOffset,
      'a swap replaces whole segments',
    );
    // First, since in replay it settles markers in the segments that go.
    this.highWatermark = Math.max(this.highWatermark, highWatermark);
    // It ends where they did, so no later position changes.
    const segment = new Segment(this.#files, this.folder, last.end.position - state.sizeBytes, state);
    const replaced = segments.splice(first, segments.indexOf(last) + 1 - first, segment);
    for (const old of replaced) old.isReplaced = true;
    if (first === 0) this.start = segment.start;
    this.aborts.reset(segments);
    this.tombstoneFloor = tombstoneFloor;
    return () => finishAll(replaced.map((old) => old.remove()));
  }

  noteDamage(): void {
    this.damage = this.segments.find((segment) => segment.damage)?.damage;
  }

  async removeFiles(): Promise<void> {
    this.#removed = true;
    await Promise.allSettled([this.writer.flushing, this.compacting]);
    this.tail.cut(this.tail.start);
    await finishAll(this.segments.map((segment) => segment.retire()));
    await this.#files.syncs(() => this.#files.context.disk.remove(this.folder));
  }

  readonly #indexAbort = (abort: Abort): void => this.aborts.add(abort, this.segmentAt(abort.markerOffset));

  #roll(timeMs: number): Segment {
    if (this.tail.start === this.end) void this.segments.at(-1)?.saveIndexes();
    return this.#addSegment(emptySegment(this.end.offset, timeMs));
  }

  #addSegment(state: SegmentState): Segment {
    const segment = new Segment(this.#files, this.folder, this.end.position, state);
    this.segments.push(segment);
    return segment;
  }
}
