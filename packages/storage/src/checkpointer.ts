import pLimit from 'p-limit';
import { type Checkpoint, type ShardFolders, writeCheckpoint } from './checkpoint-file.js';
import type { StorageContext } from './context.js';
import { finishAll } from './faults.js';
import type { FileCache } from './file-cache.js';
import type { Journal } from './journal/journal.js';
import type { JournalFiles } from './journal/journal-files.js';
import type { LogSet } from './log-set.js';
import type { WriteAhead } from './write-ahead.js';

export interface CheckpointParts {
  readonly folders: ShardFolders;
  readonly files: FileCache;
  readonly logs: LogSet;
  readonly journal: Journal;
  readonly journalFiles: JournalFiles;
  readonly writeAhead: WriteAhead;
  /** Removals of files that are under way. */
  readonly removals: ReadonlySet<Promise<void>>;
}

/** Moves what the journal holds into durable segments, so that its files can be used again. Appends go on meanwhile. */
export class Checkpointer {
  readonly #context: StorageContext;
  readonly #parts: CheckpointParts;
  #sequence: number;
  #running: Promise<void> | undefined;

  constructor(context: StorageContext, parts: CheckpointParts, checkpointedSequence: number) {
    this.#context = context;
    this.#parts = parts;
    this.#sequence = checkpointedSequence;
  }

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  get isCurrent(): boolean {
    return this.#parts.journal.nextSequence === this.#sequence;
  }

  /** Covers everything journaled before the call. */
  async checkpoint(): Promise<void> {
    const wanted = this.#parts.journal.nextSequence;
    while (this.#sequence < wanted) {
      this.#running ??= this.#run().finally(() => {
        this.#running = undefined;
      });
      await this.#running;
    }
  }

  async idle(): Promise<void> {
    while (this.#running) await Promise.allSettled([this.#running]);
  }

  async #run(): Promise<void> {
    const { folders, files, logs, journal, journalFiles, writeAhead } = this.#parts;
    // No await until the state is captured: it must be exactly what the entries before the cut add up to.
    const all = [...logs.byId.values()];
    const checkpoint: Checkpoint = {
      journal: journalFiles.layout,
      next: journal.cut(),
      nextLogId: logs.nextLogId,
      logs: all.map((log) => log.state()),
    };
    writeAhead.endPermits();
    const cuts = all.map((log) => ({ log, end: log.end, truncations: log.truncations }));
    const changed = cuts.filter(({ log, end }) => end.position > log.checkpointed.position);
    const abortFiles = all.flatMap((log) => log.aborts.unsavedFiles.map((file) => ({ log, file })));
    // A deletion is forgotten with the journal, so its files must be gone by then.
    const removals = [...this.#parts.removals];

    await journal.synced();
    // A few at a time, so that the writes which a commit waits for do not queue behind thousands.
    const inTurn = pLimit(this.#context.limits.diskConcurrency + 1);
    await finishAll(changed.map(({ log, end }) => inTurn(() => log.writer.flush(end))));
    await finishAll([
      ...changed.map(({ log, end }) => log.writer.syncSegments(end, files.syncs)),
      ...removals,
    ]);
    // What has been trimmed or deleted since the cut was not flushed, and so may have no folder.
    const kept = abortFiles.filter(({ log, file }) => !log.removed && log.aborts.has(file));
    await finishAll(kept.map(({ file }) => inTurn(() => file.save())));
    await logs.syncFolder();
    // A truncation or trim since the cut may have dropped bytes that the checkpoint counts on. Its entry must outlast them.
    await journal.synced();
    await writeCheckpoint(this.#context.disk, folders, checkpoint);

    this.#sequence = checkpoint.next.sequence;
    for (const { log, end, truncations } of cuts) {
      log.checkpointedTruncations = truncations;
      if (log.truncations !== truncations || end.position <= log.checkpointed.position) continue;
      log.checkpointed = end;
      log.writer.noteSegmentsSynced(end);
    }
    journalFiles.releaseBefore(checkpoint.next.file);
  }
}
