import { hasCode, messageOf } from '@tailrace/errors';
import { readBatchHeader } from '@tailrace/records';
import { type Checkpoint, logsFolder, type ShardFolders } from '../checkpoint-file.js';
import type { StorageContext } from '../context.js';
import { FileCache } from '../file-cache.js';
import { isBatch, isHeaderOnly, readEntries } from '../journal/entries.js';
import { JournalReader } from '../journal/journal-reader.js';
import type { PartitionLog } from '../log/partition-log.js';
import { epochAt } from '../log/segment-scan.js';
import { LogSet } from '../log-set.js';
import { checkFolder } from '../recovery.js';
import { Replay } from '../replay.js';
import { readOnlyDisk } from './read-only-disk.js';

/** A shard's logs as a broker would find them at its start. No file is changed, and no batch is kept in memory. */
export class ShardView {
  /** Why a broker would refuse the journal. The logs then end where it can no longer be read. */
  journalFault: string | undefined;
  /** A start would drop the remains of a commit. */
  isTorn = false;
  /** The journal holds commits that the checkpoint does not cover. */
  hasCommits = false;
  readonly context: StorageContext;
  readonly folders: ShardFolders;
  readonly #checkpoint: Checkpoint;
  readonly #files: FileCache;
  readonly #logs: LogSet;

  static async open(
    context: StorageContext,
    folders: ShardFolders,
    checkpoint: Checkpoint,
  ): Promise<ShardView> {
    const view = new ShardView({ ...context, disk: readOnlyDisk(context.disk) }, folders, checkpoint);
    try {
      await view.#replay();
    } catch (error) {
      if (!isRefusal(error)) throw error;
      view.journalFault = messageOf(error);
    }
    return view;
  }

  private constructor(context: StorageContext, folders: ShardFolders, checkpoint: Checkpoint) {
    this.context = context;
    this.folders = folders;
    this.#checkpoint = checkpoint;
    this.#files = new FileCache(context);
    this.#logs = new LogSet(this.#files, logsFolder(folders), checkpoint);
  }

  get logs(): PartitionLog[] {
    return [...this.#logs.byId.values()];
  }

  /** The batches of these logs that are only sure to be in the journal, in its order. */
  async *journaledBatches(
    logs: readonly PartitionLog[],
  ): AsyncGenerator<{ log: PartitionLog; bytes: Buffer }> {
    const places = new Map(logs.map((log) => [log.id, { log, offset: writtenEndOffset(log) }]));
    if (!this.hasCommits) return;
    try {
      for await (const commit of this.#reader().commits()) {
        for (const entry of readEntries(commit)) {
          const place = places.get(entry.logId);
          if (!place || !isBatch(entry) || isHeaderOnly(entry)) continue;
          const { log, offset } = place;
          const { baseOffset, endOffset, leaderEpoch } = readBatchHeader(entry.payload);
          // Anything else was cut by a truncation.
          if (
            baseOffset !== offset ||
            endOffset > log.end.offset ||
            leaderEpoch !== epochAt(log.epochs, offset)
          )
            continue;
          place.offset = endOffset;
          yield { log, bytes: entry.payload };
        }
      }
    } catch (error) {
      if (!this.journalFault || !isRefusal(error)) throw error;
    }
  }

  close(): Promise<void> {
    return this.#files.close();
  }

  #reader(): JournalReader {
    const { journal, next } = this.#checkpoint;
    return new JournalReader(this.context, this.folders.journal, journal, next);
  }

  async #replay(): Promise<void> {
    const reader = this.#reader();
    const replay = new Replay(this.context, this.#logs);
    try {
      await replay.preview(reader.commits());
    } finally {
      this.hasCommits = reader.next.sequence > this.#checkpoint.next.sequence;
    }
    this.isTorn = reader.endsTorn;
    for (const log of this.logs) {
      // Its files still have what the truncation is to cut.
      if (log.truncations > 0) continue;
      const leftovers = await checkFolder(this.context, log, replay.aheadBytes.get(log.id));
      if (leftovers?.extraBytes) this.isTorn = true;
    }
  }
}

/** Whether this is what stops a broker that starts on damaged files. */
export function isRefusal(error: unknown): boolean {
  return hasCode(error, 'CORRUPT_DATA', 'WRONG_DATA_DIRECTORY', 'EIO');
}

function writtenEndOffset({ segments, end }: PartitionLog): number {
  return (segments.find((segment) => segment.written.offset < segment.end.offset)?.written ?? end).offset;
}
