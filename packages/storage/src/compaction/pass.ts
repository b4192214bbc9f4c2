import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import {
  type BatchHeader,
  type BatchRecord,
  emptiedBatch,
  endsStep,
  fillerBatch,
  filterBatch,
  isMarker,
  MAX_BATCH_BYTES,
  NO_PRODUCER_ID,
  readBatchHeader,
  readMarker,
  type Steps,
  scanBatch,
  startsWithMarker,
} from '@tailrace/records';
import type { DiskSpace } from '../disk-space.js';
import { corrupt, isUnreadable } from '../faults.js';
import type { FileCache } from '../file-cache.js';
import { EntryKind } from '../journal/entries.js';
import type { LogPoint } from '../log/log-point.js';
import { locate, readIntactBatches } from '../log/log-reader.js';
import type { Swap } from '../log/log-state.js';
import type { PartitionLog } from '../log/partition-log.js';
import { shouldMerge } from '../log/policy.js';
import type { Segment } from '../log/segment.js';
import type { KeyMap } from './key-map.js';
import type { OffsetSet } from './offset-set.js';
import { withOutcomes } from './outcomes.js';
import type { Pacer } from './pacer.js';
import { type CompactionProgress, withMark } from './progress.js';
import { type Horizon, type Plan, survives } from './rules.js';
import { SegmentWriter } from './segment-writer.js';

const STEP_BYTES = 256 * 1024;
/** On a full disk, compaction may be the only thing that can make room. */
const RESERVE_SHARE = 1 / 2;

/** What compaction needs of the store. */
export interface CompactionHost {
  readonly files: FileCache;
  readonly space: DiskSpace;
  /**
   * Journals and applies a change, and resolves when it is durable. `make` is called at the last moment, and can
   * refuse by throwing.
   */
  commit(kind: number, log: PartitionLog, make: () => unknown): Promise<void>;
}

export interface PassTools {
  readonly keys: KeyMap;
  /** The records, among those whose keys were learnt, that have a newer one. It spares looking them up again. */
  readonly displaced: OffsetSet;
  readonly pacer: Pacer;
}

/**
 * One pass over a log. It learns the newest offset of as many keys as fit, from where the last pass stopped, and then
 * rewrites the segments up to there, oldest first. The log is whole and correct after each swap.
 */
export class Pass implements Horizon {
  readonly dropsTombstonesBelow: number;
  readonly #host: CompactionHost;
  readonly #keys: KeyMap;
  readonly #displaced: OffsetSet;
  readonly #pacer: Pacer;
  readonly #log: PartitionLog;
  readonly #truncations: number;
  /** Lowered when the keys do not fit. */
  #endOffset: number;
  /** After the newest tombstone or marker that this pass has kept. */
  #tombstonesEnd = 0;

  constructor(host: CompactionHost, tools: PassTools, log: PartitionLog, plan: Plan) {
    this.#host = host;
    this.#keys = tools.keys;
    this.#displaced = tools.displaced;
    this.#pacer = tools.pacer;
    this.#log = log;
    this.#truncations = log.truncations;
    this.#endOffset = plan.endOffset;
    this.dropsTombstonesBelow = plan.dropsTombstonesBelow;
  }

  isDisplaced(key: Buffer, offset: number): boolean {
    return this.#displaced.covers(offset) ? this.#displaced.has(offset) : offset < this.#keys.get(key);
  }

  async run(): Promise<void> {
    const log = this.#log;
    await this.#learnKeys();
    for (let offset = 0; Math.max(offset, log.start.offset) < this.#endOffset; ) {
      const segment = log.segmentAt(Math.max(offset, log.start.offset));
      offset = (await this.#canStay(segment)) ? segment.end.offset : await this.#rewriteFrom(segment);
    }
    await this.#host.commit(EntryKind.compacted, log, () => this.#progress());
  }

  async #learnKeys(): Promise<void> {
    const log = this.#log;
    const fromOffset = Math.max(log.compaction.cleanOffset, log.start.offset);
    this.#keys.reset(Math.max(0, this.#endOffset - fromOffset));
    this.#displaced.reset(fromOffset, this.#endOffset);
    if (fromOffset >= this.#endOffset) return;
    for await (const batch of this.#batches(await reading(locate(log, fromOffset)), this.#endOffset)) {
      if (startsWithMarker(batch)) continue;
      const unlearntOffset = await this.#unlessMalformed(this.#learn(batch, fromOffset));
      if (unlearntOffset === undefined) continue;
      this.#endOffset = unlearntOffset;
      return;
    }
  }

  /** Gives the offset of the first record whose key does not fit. */
  *#learn(batch: Buffer, fromOffset: number): Steps<number | undefined> {
    const reader = scanBatch(batch);
    // Nothing is learnt from a batch until all of it has proved readable.
    while (reader.next()) if (endsStep(reader)) yield;
    reader.rewind();
    for (let record = reader.next(); record; record = reader.next()) {
      const { key, offset } = record;
      if (key !== null && offset >= fromOffset) {
        const previousOffset = this.#keys.replace(key, offset);
        if (previousOffset === undefined) return offset;
        this.#displaced.add(previousOffset);
      }
      if (endsStep(reader)) yield;
    }
    return undefined;
  }

  /** Whether a segment that was compacted before would lose nothing now, and is not worth merging either. */
  async #canStay(segment: Segment): Promise<boolean> {
    if (!segment.generation) return false;
    if (this.#nextToMerge(segment, segment)) {
      // A segment that outweighs all after it can wait for them to grow, and the segments still stay few.
      const laterBytes = this.#log.segmentAt(this.#endOffset - 1).end.position - segment.end.position;
      if (segment.sizeBytes < Math.max(laterBytes, STEP_BYTES)) return false;
    }
    for await (const batch of this.#batches(segment.start, segment.end.offset)) {
      const header = readBatchHeader(batch);
      if (header.producerId !== NO_PRODUCER_ID && this.#isSpent(header)) return false;
      if ((await this.#filter(batch)) !== batch) return false;
    }
    return true;
  }

  /** Replaces this segment, and as many after it as are worth merging. Resolves to the offset where they end. */
  async #rewriteFrom(first: Segment): Promise<number> {
    const log = this.#log;
    const writer = new SegmentWriter(this.#host.files, log, first);
    let isSwapped = false;
    try {
      let last = first;
      for (let next: Segment | undefined = first; next; next = this.#nextToMerge(writer.segment, last)) {
        last = next;
        await this.#copy(last, writer);
      }
      writer.fillHole();
      await this.#write(writer);
      const segment = await writer.finish(last.lastAppendMs);
      await this.#host.commit(EntryKind.swap, log, (): Swap => {
        this.#checkWanted(first.baseOffset);
        isSwapped = true;
        return { segment, highWatermark: log.highWatermark, tombstoneFloor: log.tombstoneFloor };
      });
      return segment.endOffset;
    } finally {
      if (!isSwapped) await writer.segment.remove();
    }
  }

  #nextToMerge(written: Segment, last: Segment): Segment | undefined {
    this.#checkWanted(written.baseOffset);
    if (last.end.offset >= this.#endOffset) return undefined;
    const next = this.#log.segmentAt(last.end.offset);
    return shouldMerge(this.#log.policy, written, next) ? next : undefined;
  }

  async #copy(segment: Segment, writer: SegmentWriter): Promise<void> {
    for await (const batch of this.#batches(segment.start, segment.end.offset)) {
      const kept = await this.#filter(batch);
      const header = readBatchHeader(kept);
      if (kept.length > MAX_BATCH_BYTES) {
        const message = `The batch at offset ${header.baseOffset} would be too large once compressed again.`;
        throw new TailraceError('RECORD_TOO_LARGE', message);
      }
      if (this.#isSpent(header)) writer.leaveOut(header);
      // A copy, since a small batch would otherwise hold on to all that was read with it.
      else writer.add(kept === batch ? Buffer.from(batch) : kept);
      if (writer.unwrittenBytes >= STEP_BYTES) await this.#write(writer);
    }
  }

  #isSpent(header: BatchHeader): boolean {
    return header.recordCount === 0 && !this.#log.producers.needs(header);
  }

  async #filter(batch: Buffer): Promise<Buffer> {
    const header = readBatchHeader(batch);
    if (isMarker(header)) return this.#filterMarker(batch, header);
    if (this.#displaced.hasAll(header.baseOffset, header.endOffset)) return emptiedBatch(batch);
    return (await this.#unlessMalformed(filterBatch(batch, this.#keeps))) ?? batch;
  }

  /** It goes when a tombstone there would. By then no replica has a transactional batch before it. */
  #filterMarker(batch: Buffer, { baseOffset, endOffset, leaderEpoch }: BatchHeader): Buffer {
    if (baseOffset < this.dropsTombstonesBelow && !this.#log.producers.needsMarker(readMarker(batch)))
      return fillerBatch(baseOffset, endOffset, leaderEpoch);
    if (baseOffset < this.#endOffset) this.#tombstonesEnd = endOffset;
    return batch;
  }

  /** A batch that is intact but malformed inside came that way from its producer. It stays whole, and displaces nothing. */
  async #unlessMalformed<T>(steps: Steps<T>): Promise<T | undefined> {
    try {
      return await this.#pacer.run(steps);
    } catch (error) {
      if (!hasCode(error, 'CORRUPT_DATA')) throw error;
      return undefined;
    }
  }

  readonly #keeps = (record: BatchRecord): boolean => {
    if (!survives(record, this)) return false;
    if (record.key && record.value === null && record.offset < this.#endOffset)
      this.#tombstonesEnd = record.offset + 1;
    return true;
  };

  async #write(writer: SegmentWriter): Promise<void> {
    const sizeBytes = writer.unwrittenBytes;
    if (sizeBytes === 0) return;
    this.#host.space.take(sizeBytes, RESERVE_SHARE);
    await writer.write();
    await this.#pacer.spend(sizeBytes);
  }

  async *#batches(start: LogPoint, endOffset: number): AsyncGenerator<Buffer> {
    for (let from = start; from.offset < endOffset; ) {
      this.#checkWanted(from.offset);
      const { batches, end } = await reading(readIntactBatches(this.#log, from, STEP_BYTES));
      await this.#pacer.spend(batches.reduce((total, batch) => total + batch.length, 0));
      const { aborts } = this.#log;
      yield* withOutcomes(batches, await reading(aborts.overlapping(from.offset, end.offset)));
      from = end;
    }
  }

  #progress(): CompactionProgress {
    this.#checkWanted(Infinity);
    const { cleanOffset, tombstones } = this.#log.compaction;
    const left = tombstones.filter((mark) => mark.endOffset > this.dropsTombstonesBelow);
    const mark = { endOffset: this.#tombstonesEnd, sinceMs: this.#host.files.context.clock.now() };
    return {
      cleanOffset: this.#endOffset,
      tombstones: mark.endOffset > cleanOffset ? withMark(left, mark) : left,
    };
  }

  #checkWanted(offset: number): void {
    const log = this.#log;
    const isSameLog = !log.removed && log.truncations === this.#truncations;
    if (isSameLog && log.policy.compaction && offset >= log.start.offset) return;
    throw new TailraceError('OFFSET_LOST', 'The log has changed under compaction.');
  }
}

async function reading<T>(read: Promise<T>): Promise<T> {
  try {
    return await read;
  } catch (error) {
    throw isUnreadable(error) ? corrupt(`It cannot be read: ${messageOf(error)}`) : error;
  }
}
