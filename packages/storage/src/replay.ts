import { InvariantViolation, invariant, TailraceError } from '@tailrace/errors';
import { BATCH_HEADER_BYTES, isMarker, MARKER_BYTES, readBatchHeader } from '@tailrace/records/header';
import type { StorageContext } from './context.js';
import { corrupt, finishAll, isShortage } from './faults.js';
import { type Entry, EntryKind, isBatch, isHeaderOnly, readEntries, readPayload } from './journal/entries.js';
import type { PartitionLog, Removal } from './log/partition-log.js';
import type { Segment } from './log/segment.js';
import type { LogSet } from './log-set.js';
import { isCount } from './shapes.js';

/**
 * Applies the journal's commits to the logs of a checkpoint. It writes the same bytes to the same places as the first
 * time, so it can be interrupted and run again.
 */
export class Replay {
  /** For each log with a permit, how far its files may have been written ahead of the journal. */
  readonly aheadBytes = new Map<number, number>();
  readonly #context: StorageContext;
  readonly #logs: LogSet;
  /** Of the files that were written ahead, which replay does not lengthen. */
  readonly #fileSizes = new Map<Segment, number | undefined>();

  constructor(context: StorageContext, logs: LogSet) {
    this.#context = context;
    this.#logs = logs;
  }

  /** Entries that `admits` refuses are left out. */
  async run(commits: AsyncIterable<Buffer>, admits?: (entry: Entry) => Promise<boolean>): Promise<void> {
    let heldBytes = 0;
    let window: ArrayBufferLike | undefined;
    for await (const commit of commits) {
      for (const entry of readEntries(commit)) {
        if (admits && !(await admits(entry))) continue;
        const pending = this.#apply(entry, true);
        if (pending) await pending;
      }
      // A batch in a tail keeps all that was read with it, which for a commit of headers is far more than the commit.
      if (commit.buffer !== window) heldBytes += commit.buffer.byteLength;
      window = commit.buffer;
      if (heldBytes < this.#context.limits.bufferBytes) continue;
      this.#markSynced();
      await this.#flushAll();
      heldBytes = 0;
    }
    // The rest is written behind the first requests.
    this.#markSynced();
  }

  /** Changes the logs in memory only, and keeps no tail. A segment's `written` shows how much its file is sure to hold. */
  async preview(commits: AsyncIterable<Buffer>): Promise<void> {
    for await (const commit of commits) {
      for (const entry of readEntries(commit)) {
        await this.#apply(entry, false);
        const log = this.#logs.byId.get(entry.logId);
        log?.tail.skipTo(log.end);
      }
    }
  }

  #markSynced(): void {
    for (const log of this.#logs.byId.values()) log.synced = log.end;
  }

  #apply(entry: Entry, removesFiles: boolean): Promise<void> | undefined {
    if (entry.kind === EntryKind.permit) {
      this.aheadBytes.set(entry.logId, readPayload(entry, isCount));
      return undefined;
    }
    if (isBatch(entry)) checkBatch(entry);
    const removal = this.#change(entry);
    if (!isHeaderOnly(entry)) return removesFiles ? removal?.({ inReplay: true }) : undefined;
    const log = this.#logs.byId.get(entry.logId);
    invariant(log, 'an entry that was applied has a log');
    return this.#findInSegments(log);
  }

  /** What would be a bug in a change made now is damage in one that was read. */
  #change(entry: Entry): Removal | undefined {
    try {
      return this.#logs.apply(entry);
    } catch (cause) {
      if (!(cause instanceof InvariantViolation)) throw cause;
      const message = `The journal is damaged: an entry of kind ${entry.kind} does not fit log ${entry.logId}.`;
      throw new TailraceError('CORRUPT_DATA', message, { cause });
    }
  }

  /** The log's whole tail was synced in its segments before the header that has just been applied was journaled. */
  async #findInSegments(log: PartitionLog): Promise<void> {
    for (const segment of log.writer.unsyncedSegments(log.end)) {
      if (!this.#fileSizes.has(segment))
        this.#fileSizes.set(segment, await this.#context.disk.sizeOf(segment.file.path));
      if (!segment.damage) segment.checkFileSize(this.#fileSizes.get(segment));
      await segment.assumeWritten();
    }
    log.tail.skipTo(log.end);
    log.writer.noteSegmentsSynced(log.end);
  }

  async #flushAll(): Promise<void> {
    try {
      await finishAll(Array.from(this.#logs.byId.values(), (log) => log.writer.flush()));
    } catch (error) {
      // The broker must start on a full disk, or nothing could be deleted. The tails wait in memory.
      if (!isShortage(error)) throw error;
    }
  }
}

function checkBatch(entry: Entry): void {
  const { length } = entry.payload;
  const header = length >= BATCH_HEADER_BYTES && readBatchHeader(entry.payload);
  const isSound =
    header &&
    header.endOffset > header.baseOffset &&
    (header.sizeBytes === length || isHeaderOnly(entry)) &&
    (!isMarker(header) || length >= MARKER_BYTES);
  if (!isSound)
    throw corrupt(`The journal is damaged: an entry for log ${entry.logId} holds no whole batch.`);
}
