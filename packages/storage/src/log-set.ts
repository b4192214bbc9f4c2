import { invariant } from '@tailrace/errors';
import { mustSync } from '@tailrace/platform';
import { finishAll } from './faults.js';
import type { FileCache } from './file-cache.js';
import type { Chunk } from './journal/chunk-pool.js';
import { type Entry, EntryKind } from './journal/entries.js';
import { emptyLog, type LogState, PartitionLog } from './log/partition-log.js';

/** Removes files. It may run only once the entry that asked for it is durable. */
export type Removal = () => Promise<void>;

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

  apply({ kind, logId, timeMs, payload }: Entry, chunk?: Chunk): Removal | undefined {
    if (kind === EntryKind.create) {
      this.#add(emptyLog(logId, JSON.parse(payload.toString())));
      this.nextLogId = logId + 1;
      return undefined;
    }

    const log = this.byId.get(logId);
    invariant(log, 'a journal entry names a log that exists');
    if (kind === EntryKind.append || kind === EntryKind.roll) {
      log.append(payload, kind === EntryKind.roll, timeMs, chunk);
      return undefined;
    }
    if (kind === EntryKind.trim) {
      const segments = log.trim(JSON.parse(payload.toString()));
      return () => finishAll(segments.map((segment) => segment.remove()));
    }
    invariant(kind === EntryKind.delete, 'a journal entry has a known kind');
    this.byId.delete(logId);
    return () => log.removeFiles();
  }

  /** Makes the creation and removal of logs' folders durable. */
  syncFolder(): Promise<void> {
    return mustSync(this.folder, this.#files.context.disk.syncFolder(this.folder));
  }

  #add(state: LogState): void {
    this.byId.set(state.id, new PartitionLog(this.#files, this.folder, state));
  }
}
