import { TailraceError } from '@tailrace/errors';
import type { DurationCounts } from '@tailrace/metrics';
import { type Clock, type Deferred, type Disk, deferred, type Random } from '@tailrace/platform';
import { buildMarker, type Marker, stampBatch, startsWithMarker } from '@tailrace/records';
import type { Logger } from 'pino';
import type { ShardFolders } from './checkpoint-file.js';
import type { StorageContext } from './context.js';
import { DiskSpace } from './disk-space.js';
import { asDiskFailure, corrupt } from './faults.js';
import { FileCache } from './file-cache.js';
import { ChunkPool } from './journal/chunk-pool.js';
import { EntryKind, jsonPayload } from './journal/entries.js';
import { Journal } from './journal/journal.js';
import { JournalFiles } from './journal/journal-files.js';
import type { StorageLimits } from './limits.js';
import { locate } from './log/log-reader.js';
import type { Cut, LogSeed } from './log/log-state.js';
import type { PartitionLog } from './log/partition-log.js';
import { shouldRoll } from './log/policy.js';
import type { Creation, LogSet } from './log-set.js';
import { type Recovered, recover } from './recovery.js';
import { StallWatch } from './stall-watch.js';
import { UnsyncedAppends } from './unsynced-appends.js';
import { Upkeep, type UpkeepHost } from './upkeep.js';
import { WriteAhead } from './write-ahead.js';

/** As large as any entry that compaction makes. */
const COMPACTION_ENTRY_BYTES = 2048;
/** Enough to keep the disk busy through a hiccup. */
const MAX_BACKLOG_MS = 100;

export interface LogStoreOptions {
  readonly disk: Disk;
  readonly clock: Clock;
  readonly random: Random;
  readonly logger: Logger;
  readonly folders: ShardFolders;
  readonly limits: StorageLimits;
  /** Called once, after a failed sync or write. Nothing more is synced, and the owner should stop. */
  onFailure(error: Error): void;
}

export interface StoreUsage {
  readonly syncs: DurationCounts;
  /** Of the journal's files, and of the memory for tails. */
  readonly journalShare: number;
  readonly bufferShare: number;
  /** Of the data disk, when it was last measured. */
  readonly availableBytes: number;
  readonly totalBytes: number;
}

/** One shard's logs behind one journal, so that a single sync makes appends to any number of partitions durable. */
export class LogStore {
  /** If that commit was damaged and not torn, the logs lack records that were acknowledged. */
  readonly droppedTornCommit: boolean;
  readonly #context: StorageContext;
  readonly #files: FileCache;
  readonly #logs: LogSet;
  readonly #journalFiles: JournalFiles;
  readonly #journal: Journal;
  readonly #pool: ChunkPool;
  readonly #upkeep: Upkeep;
  readonly #space: DiskSpace;
  readonly #stallWatch: StallWatch;
  readonly #writeAhead: WriteAhead;
  readonly #unsynced = new UnsyncedAppends();
  readonly #removals = new Set<Promise<void>>();
  #roomChanged: Deferred<void> | undefined;
  #refusal: Error | undefined;
  #failed = false;

  static async open(options: LogStoreOptions): Promise<LogStore> {
    let store: LogStore | undefined;
    let failure: Error | undefined;
    const fail = (cause: unknown) => {
      if (failure) return;
      failure = asDiskFailure(cause);
      if (store) store.#fail(failure);
      options.onFailure(failure);
    };
    const context = { ...options, fail };
    const files = new FileCache(context);
    try {
      store = new LogStore(context, files, options.folders, await recover(context, files, options.folders));
      await store.#journalFiles.open();
      await store.#upkeep.start();
      if (failure) throw failure;
      return store;
    } catch (error) {
      failure ??= asDiskFailure(error);
      if (store) store.#fail(failure);
      await (store ?? files).close();
      throw failure;
    }
  }

  private constructor(
    context: StorageContext,
    files: FileCache,
    folders: ShardFolders,
    recovered: Recovered,
  ) {
    const { checkpoint, logs, next, journalFilesInUse: filesInUse } = recovered;
    const pool = new ChunkPool(context, this.#announceRoom);
    const journalFiles = new JournalFiles(
      context,
      { folder: folders.journal, layout: checkpoint.journal, filesInUse },
      () => this.#upkeep.afterJournalProgress(),
    );
    const journal = new Journal(
      context,
      { files: journalFiles, pool, next },
      {
        beforeCommit: (sequence, sizeBytes) =>
          writeAhead.isWorthwhile(sizeBytes)
            ? writeAhead.start(sequence, this.#unsynced.runsOf(sequence))
            : undefined,
        afterCommit: (sequence) => this.#synced(sequence),
      },
    );
    const writeAhead: WriteAhead = new WriteAhead(context, { files, logs, journal });
    this.#writeAhead = writeAhead;
    this.droppedTornCommit = recovered.droppedTornCommit;
    this.#context = context;
    this.#files = files;
    this.#logs = logs;
    this.#journalFiles = journalFiles;
    this.#journal = journal;
    this.#pool = pool;
    this.#stallWatch = new StallWatch(journal, files);
    this.#space = new DiskSpace(context, folders.data, () => {
      let total = 0;
      for (const log of this.logs) total += log.end.position - log.tail.start.position;
      return total;
    });
    const host: UpkeepHost = {
      ...{ folders, files, logs, journal, journalFiles, pool, writeAhead },
      removals: this.#removals,
      space: this.#space,
      stallWatch: this.#stallWatch,
      commit: (kind, log, make) => this.#commit(kind, log, make),
      trim: (log, offset) => this.#trim(log, offset),
      announceRoom: this.#announceRoom,
    };
    this.#upkeep = new Upkeep(context, host, checkpoint.next.sequence);
  }

  get logs(): Iterable<PartitionLog> {
    return this.#logs.byId.values();
  }

  get isFull(): boolean {
    return this.#space.isFull;
  }

  get usage(): StoreUsage {
    return {
      syncs: this.#journal.syncs,
      journalShare: this.#journalFiles.usedShare,
      bufferShare: this.#pool.usedShare,
      ...this.#space.measured,
    };
  }

  /** Whether more appends would only lengthen everyone's wait. If so, `roomChanged` follows. */
  get isBehind(): boolean {
    return this.#journal.backlogMs >= MAX_BACKLOG_MS;
  }

  /** Whether a journal sync hangs, or appends are held up by segments that make no progress. */
  get isStalled(): boolean {
    return this.#stallWatch.isStalled;
  }

  /**
   * The log can be appended to at once: its creation reaches the disk no later than its first batch. A log that it
   * replaces is deleted in the same step. Fails with `DISK_FULL` when only the room kept for deletions is left.
   */
  async createLog(seed: LogSeed, replaced?: PartitionLog): Promise<PartitionLog> {
    const payload = jsonPayload({ ...seed, replaces: replaced?.id } satisfies Creation);
    while (this.#additionMustWait(payload.length)) await this.roomChanged();
    if (!this.#journal.hasRoomForAddition(payload.length)) throw this.#space.refusal();
    const id = this.#logs.nextLogId;
    void this.#change(EntryKind.create, id, payload);
    return this.#logs.byId.get(id) as PartitionLog;
  }

  /** Resolves when the deletion is durable. The files go soon after, holding up nothing else. */
  async deleteLog(log: PartitionLog): Promise<void> {
    const payload = Buffer.alloc(0);
    while (this.#removalMustWait(payload)) await this.roomChanged();
    void this.#change(EntryKind.delete, log.id, payload);
    await this.synced();
  }

  /** When only the room kept for deletions is left, the label is not durable until the next checkpoint. */
  async setLabel(log: PartitionLog, label: unknown): Promise<void> {
    const payload = jsonPayload(label);
    while (this.#additionMustWait(payload.length)) await this.roomChanged();
    if (this.#journal.hasRoomForAddition(payload.length)) void this.#change(EntryKind.label, log.id, payload);
    else log.label = label;
  }

  /** Durably ends a log before the batch that holds `offset`. Nothing may be appended to it meanwhile. */
  async truncate(log: PartitionLog, offset: number): Promise<void> {
    await this.synced();
    const end = await locate(log, offset);
    if (end.offset === log.end.offset) return;
    const cut: Cut = {
      offset: end.offset,
      keptBytes: end.position - log.segmentAt(end.offset).start.position,
    };
    const payload = jsonPayload(cut);
    while (this.#removalMustWait(payload) || log.writer.flushing || log.mending) {
      await Promise.allSettled([log.writer.flushing ?? log.mending ?? this.roomChanged()]);
    }
    if (cut.offset < log.start.offset)
      throw new TailraceError('OFFSET_LOST', `Offset ${offset} has been removed.`);
    if (cut.offset < log.highWatermark && log.isCompacted)
      throw corrupt(`Compaction has relied on the records from offset ${offset}, which are to be cut.`);
    if (cut.offset < log.transactions.settledEnd)
      throw corrupt(`A transaction's marker had committed after offset ${offset}, and is to be cut.`);
    await this.#change(EntryKind.truncate, log.id, payload);
    if (this.#failed) throw this.#refusal;
  }

  /** Stores these logs' high watermarks, unless the journal is full. A checkpoint stores them all anyway. */
  storeHighWatermarks(logs: readonly PartitionLog[]): void {
    if (logs.length === 0 || this.#refusal) return;
    const payload = jsonPayload(logs.map((log) => [log.id, log.highWatermark]));
    if (this.#journal.hasRoomForAddition(payload.length))
      void this.#change(EntryKind.highWatermarks, 0, payload);
  }

  /** Resolves when every change so far is durable. */
  synced(): Promise<void> {
    return this.#journal.synced();
  }

  /** Whether the disk is behind, so that `append` may not be called until `roomChanged`. */
  mustWait(batchBytes: number): boolean {
    const mustWait = !this.#journal.hasRoomForBatch(batchBytes) && !this.#space.isFull && !this.#refusal;
    if (mustWait) this.#stallWatch.noteRefusal();
    return mustWait;
  }

  roomChanged(): Promise<void> {
    this.#roomChanged ??= deferred();
    this.#upkeep.flusher.run();
    return this.#roomChanged.promise;
  }

  /** Whether the log is old enough for the state of one of its producers to have expired. */
  mayHaveForgottenProducers({ start, segments }: PartitionLog): boolean {
    const { clock, limits } = this.#context;
    return (
      start.offset > 0 || (segments[0]?.firstAppendMs ?? Infinity) < clock.now() - limits.producerExpiryMs
    );
  }

  /** Copies a valid batch to the end of a log. It is durable once the log's `synced` has passed it. */
  append(log: PartitionLog, batch: Buffer, leaderEpoch: number): void {
    if (this.#refusal) throw this.#refusal;
    // A transaction that could not end would hold back the retention that makes room.
    const usesReserve = log.policy.usesReserve || startsWithMarker(batch);
    // A batch near a journal file's size or over it may make that file grow too, so it counts twice.
    const { fileBytes } = this.#journalFiles.layout;
    const costBytes = batch.length < fileBytes / 2 ? batch.length : 2 * batch.length;
    if (usesReserve && this.#journal.hasRoomForBatch(batch.length)) this.#space.takeEssential(costBytes);
    else this.#space.take(costBytes);
    const timeMs = this.#context.clock.now();
    const active = log.segments.at(-1);
    const rolls = !active || active.isSealed || shouldRoll(log.policy, active, batch.length, timeMs);
    const kind = rolls ? EntryKind.roll : EntryKind.append;
    const { payload, chunk, sequence } = this.#journal.add({ kind, logId: log.id, timeMs, payload: batch });
    stampBatch(payload, log.end.offset, leaderEpoch);
    this.#logs.apply({ kind, logId: log.id, timeMs, payload }, chunk);
    this.#unsynced.note(sequence, log, batch.length);
  }

  appendMarker(log: PartitionLog, marker: Marker, leaderEpoch: number): void {
    this.append(log, buildMarker(marker, this.#context.clock.now()), leaderEpoch);
  }

  /** Reads the whole log, and mends what it can from other replicas. False unless it is then known to be sound. */
  proveSound(log: PartitionLog): Promise<boolean> {
    return this.#upkeep.scrubber.proveSound(log);
  }

  /** Makes everything appended so far durable in its segment. It also happens by itself. */
  checkpoint(): Promise<void> {
    return this.#upkeep.checkpoint();
  }

  /** Syncs what was appended and checkpoints, so that the next start has nothing to replay. */
  async close(): Promise<void> {
    await this.#refuse(new TailraceError('UNAVAILABLE', 'The broker is stopping.'));
    if (!this.#failed) await this.checkpoint();
    // A checkpoint that stopped for lack of room may not have waited for the last commit.
    await Promise.allSettled([this.#journal.synced(), this.#upkeep.stopWriting()]);
    await Promise.all([...this.#removals, this.#journal.stop(this.#refusal as Error)]);
    if (!this.#failed) await Promise.all([...this.logs].map((log) => log.segments.at(-1)?.saveIndexes()));
    await this.#journalFiles.close();
    await this.#files.close();
  }

  #additionMustWait(sizeBytes: number): boolean {
    if (this.#refusal) throw this.#refusal;
    return !this.#journal.hasRoomForAddition(sizeBytes) && !this.#space.isFull;
  }

  #removalMustWait(payload: Buffer): boolean {
    if (this.#refusal) throw this.#refusal;
    return !this.#journal.hasRoomForRemoval(payload.length);
  }

  /** Journals and applies an entry that is not a batch. Resolves when any files that it gives up are gone. */
  #change(kind: number, logId: number, payload: Buffer): Promise<void> | undefined {
    const entry = { kind, logId, timeMs: this.#context.clock.now(), payload };
    const { sequence } = this.#journal.add(entry);
    const removal = this.#logs.apply(entry);
    if (!removal) return undefined;
    this.#writeAhead.noteRemoval(sequence);
    const done = this.#journal
      .synced()
      .then(() => removal({ inReplay: false }))
      .catch(this.#context.fail)
      .finally(() => this.#removals.delete(done));
    this.#removals.add(done);
    return done;
  }

  async #commit(kind: number, log: PartitionLog, make: () => unknown): Promise<void> {
    const mustWait = () => this.#additionMustWait(COMPACTION_ENTRY_BYTES) && this.#logs.byId.has(log.id);
    while (mustWait()) await this.roomChanged();
    if (!this.#logs.byId.has(log.id)) throw new TailraceError('OFFSET_LOST', 'The log has been deleted.');
    if (!this.#journal.hasRoomForAddition(COMPACTION_ENTRY_BYTES)) throw this.#space.refusal();
    await this.#change(kind, log.id, jsonPayload(make()));
    await this.synced();
  }

  #synced(sequence: number): void {
    const runs = this.#unsynced.take(sequence);
    let sizeBytes = 0;
    for (const run of runs) {
      run.log.synced = run.end;
      sizeBytes += run.sizeBytes;
    }
    const nowMs = this.#context.clock.monotonic();
    for (const { log } of runs) {
      log.onSynced?.();
      this.#upkeep.flusher.note(log, nowMs);
    }
    this.#upkeep.flusher.afterCommit(sizeBytes);
    this.#upkeep.afterJournalProgress();
  }

  #trim(log: PartitionLog, offset: number): void {
    const payload = jsonPayload(offset);
    if (this.#journal.hasRoomForRemoval(payload.length)) void this.#change(EntryKind.trim, log.id, payload);
  }

  readonly #announceRoom = (): void => {
    this.#roomChanged?.resolve();
    this.#roomChanged = undefined;
  };

  /** Resolves when compaction and the scrub have stopped. */
  #refuse(reason: Error): Promise<void> {
    this.#refusal ??= reason;
    this.#announceRoom();
    return this.#upkeep.halt();
  }

  #fail(error: Error): void {
    this.#failed = true;
    void this.#refuse(error);
    void this.#journal.stop(error);
    void this.#upkeep.stopWriting();
  }
}
