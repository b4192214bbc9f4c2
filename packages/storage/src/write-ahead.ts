import type { CheckpointParts } from './checkpointer.js';
import type { StorageContext } from './context.js';
import { finishAll, isShortage } from './faults.js';
import { EntryKind, jsonPayload } from './journal/entries.js';
import type { LogPoint } from './log/log-point.js';
import type { PartitionLog } from './log/partition-log.js';

/** Writing ahead adds a second sync to a commit's wait, which is repaid only by this many times the least run. */
const MIN_RUNS = 8;
/** That is for a sync of up to this long. A slower one takes more bytes to repay, in proportion. */
const QUICK_SYNC_MS = 4;

/** The batches that one commit adds to one log. */
export interface Run {
  readonly log: PartitionLog;
  end: LogPoint;
  sizeBytes: number;
}

/**
 * Spares large runs their second write. They are written and synced in their segments ahead of their commit, which
 * then holds only their headers.
 *
 * A crash can leave such bytes past a log's end, where recovery would otherwise take them for records that the journal
 * has lost. So a log is written ahead only under a permit: a journal entry that is durable and no checkpoint covers.
 */
export class WriteAhead {
  readonly #context: StorageContext;
  readonly #parts: Pick<CheckpointParts, 'files' | 'logs' | 'journal'>;
  /** The commit that holds each log's permit. */
  readonly #permits = new Map<PartitionLog, number>();
  #lastRemovalSequence = 0;

  constructor(context: StorageContext, parts: Pick<CheckpointParts, 'files' | 'logs' | 'journal'>) {
    this.#context = context;
    this.#parts = parts;
  }

  isWorthwhile(sizeBytes: number): boolean {
    const slowness = Math.max(1, this.#parts.journal.syncMs / QUICK_SYNC_MS);
    return sizeBytes >= slowness * MIN_RUNS * this.#context.limits.writeAheadBytes;
  }

  /** For the commit that is written next. Resolves with the ids of the logs whose runs are durable in their segments. */
  start(sequence: number, runs: readonly Run[]): Promise<ReadonlySet<number>> | undefined {
    const large = runs.filter((run) => this.#suits(run));
    if (!this.isWorthwhile(large.reduce((total, run) => total + run.sizeBytes, 0))) return undefined;
    for (const { log } of large) if (!this.#permits.has(log)) this.#permit(log);
    const permitted = large.filter(({ log }) => (this.#permits.get(log) ?? Infinity) < sequence);
    return permitted.length > 0 ? this.#write(sequence, permitted) : undefined;
  }

  /** At a checkpoint's cut. */
  endPermits(): void {
    this.#permits.clear();
  }

  /** This commit gives up segments. */
  noteRemoval(sequence: number): void {
    this.#lastRemovalSequence = sequence;
  }

  #suits({ log, sizeBytes }: Run): boolean {
    const { writeAheadBytes, chunkBytes } = this.#context.limits;
    return (
      sizeBytes >= writeAheadBytes &&
      sizeBytes <= chunkBytes &&
      // Replay would cut the file again, and have nothing to put back.
      log.truncations === log.checkpointedTruncations &&
      this.#parts.logs.byId.has(log.id)
    );
  }

  #permit(log: PartitionLog): void {
    const { journal } = this.#parts;
    const { clock, limits } = this.#context;
    const payload = jsonPayload(limits.chunkBytes);
    if (!journal.hasRoomForAddition(payload.length)) return;
    const entry = { kind: EntryKind.permit, logId: log.id, timeMs: clock.now(), payload };
    this.#permits.set(log, journal.add(entry).sequence);
  }

  async #write(sequence: number, runs: readonly Run[]): Promise<ReadonlySet<number>> {
    const { files, logs } = this.#parts;
    let hasNewFiles = false;
    try {
      await finishAll(
        runs.map(async ({ log, end }) => {
          await log.writer.writeAhead(end);
          if (await log.writer.syncSegments(end, files.commitSyncs)) hasNewFiles = true;
        }),
      );
      if (hasNewFiles) await logs.syncFolder();
    } catch (error) {
      // The commit still has its room in the journal.
      if (isShortage(error)) return new Set();
      throw error;
    }
    // Headers vouch for all of their log before them, and a segment that was given up has not been synced.
    if (this.#lastRemovalSequence >= sequence) return new Set();
    for (const { log, end } of runs) log.writer.noteSegmentsSynced(end);
    return new Set(runs.map(({ log }) => log.id));
  }
}
