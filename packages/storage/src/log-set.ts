import { invariant } from '@tailrace/errors';
import { mustSync } from '@tailrace/platform';
import type { FileCache } from './file-cache.js';
import type { Chunk } from './journal/chunk-pool.js';
import { type Entry, EntryKind, isBatch, readPayload } from './journal/entries.js';
import type { LogSeed, LogState } from './log/log-state.js';
import { PartitionLog, type Removal } from './log/partition-log.js';
import { isAnything, isCount, isCreation, isCut, isHighWatermarks, isProgress, isSwap } from './shapes.js';

export interface Creation extends LogSeed {
  /** The id of a log that is deleted in the same step. */
  readonly replaces?: number | undefined;
}

/** A shard's logs, and the one function that changes them, live and in replay alike. */
export class LogSet {
  readonly folder: string;
  readonly byId = new Map<number, PartitionLog>();
  nextLogId: number;
  readonly #files: FileCache;

  constructor(files: FileCache, folder: string, state: { nextLogId: number; logs: readonly LogState[] }) {
    this.#files = files;
    this.folder = folder;
    this.nextLogId = state.nextLogId;
    for (const log of state.logs) this.#add(log);
  }

  apply(entry: Entry, chunk?: Chunk): Removal | undefined {
    const { kind, logId, timeMs, payload } = entry;
    if (isBatch(entry)) {
      this.#get(logId).append(payload, kind === EntryKind.roll, timeMs, chunk);
      return undefined;
    }
    if (kind === EntryKind.delete) return this.#delete(logId);

    switch (kind) {
      case EntryKind.create:
        return this.#create(logId, readPayload(entry, isCreation));
      case EntryKind.trim:
        return this.#get(logId).trim(readPayload(entry, isCount));
      case EntryKind.truncate:
        return this.#get(logId).truncate(readPayload(entry, isCut));
      case EntryKind.swap:
        return this.#get(logId).swap(readPayload(entry, isSwap));
      case EntryKind.compacted:
        this.#get(logId).compaction = readPayload(entry, isProgress);
        return undefined;
      case EntryKind.label:
        this.#get(logId).label = readPayload(entry, isAnything);
        return undefined;
      default:
        invariant(kind === EntryKind.highWatermarks, 'a journal entry has a known kind');
        for (const [id, offset] of readPayload<[number, number][]>(entry, isHighWatermarks))
          this.#get(id).highWatermark = offset;
        return undefined;
    }
  }

  /** Makes the creation and removal of logs' folders durable. */
  syncFolder(): Promise<void> {
    return mustSync(this.folder, this.#files.context.disk.syncFolder(this.folder));
  }

  #create(id: number, { replaces, ...seed }: Creation): Removal | undefined {
    this.#add({ ...seed, id, highWatermark: seed.startOffset, segments: [], epochs: [] });
    this.nextLogId = id + 1;
    return replaces === undefined ? undefined : this.#delete(replaces);
  }

  #delete(id: number): Removal {
    const log = this.#get(id);
    this.byId.delete(id);
    return () => log.removeFiles();
  }

  #get(id: number): PartitionLog {
    const log = this.byId.get(id);
    invariant(log, 'a journal entry names a log that exists');
    return log;
  }

  #add(state: LogState): void {
    this.byId.set(state.id, new PartitionLog(this.#files, this.folder, state));
  }
}
