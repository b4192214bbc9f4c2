import { basename, join, parse } from 'node:path';
import { TailraceError } from '@tailrace/errors';
import { type Disk, makeDurableFolder, mustSync, randomId } from '@tailrace/platform';
import { fillerBatch, readBatchHeader } from '@tailrace/records';
import {
  asideFolder,
  type Checkpoint,
  logsFolder,
  type ShardFolders,
  writeCheckpoint,
} from '../checkpoint-file.js';
import type { StorageContext } from '../context.js';
import { FileCache } from '../file-cache.js';
import { type Entry, EntryKind, isBatch, readPayload } from '../journal/entries.js';
import { FIRST_POINT, journalFilePath } from '../journal/format.js';
import { intactCommits } from '../journal/intact-commits.js';
import { createJournal } from '../journal/journal-files.js';
import type { Cut, Swap } from '../log/log-state.js';
import type { PartitionLog } from '../log/partition-log.js';
import { emptySegment, Segment } from '../log/segment.js';
import { type Creation, LogSet } from '../log-set.js';
import { findShortSegments } from '../recovery.js';
import { Replay } from '../replay.js';
import { isCount, isCreation, isCut, isHighWatermarks, isSwap } from '../shapes.js';
import { copyRange, scanFile } from './file-scan.js';
import { offsetsText, placeOf, type Report } from './finding.js';
import { redoLostSwaps } from './lost-swaps.js';

export interface SalvageOptions {
  readonly folders: ShardFolders;
  readonly checkpoint: Checkpoint;
  readonly report: Report;
  isReplicated(log: PartitionLog): boolean;
}

/**
 * Replays whichever commits of a damaged journal are intact, takes what the others held from the segments where it got
 * that far, and begins a new journal. Until its checkpoint is written, it can be run again from the start.
 */
export class JournalSalvage {
  readonly #context: StorageContext;
  readonly #options: SalvageOptions;
  readonly #files: FileCache;
  readonly #logs: LogSet;
  /** The ids of logs that take no more entries. */
  readonly #ended = new Set<number>();
  #isPastGap = false;

  constructor(context: StorageContext, options: SalvageOptions) {
    this.#context = context;
    this.#options = options;
    this.#files = new FileCache(context);
    this.#logs = new LogSet(this.#files, logsFolder(options.folders), options.checkpoint);
  }

  async run(): Promise<void> {
    const { disk } = this.#context;
    const { folders, checkpoint } = this.#options;
    if ((await disk.sizeOf(folders.journal)) === undefined) {
      throw new TailraceError(
        'WRONG_DATA_DIRECTORY',
        `${folders.journal} is missing. Check --journal-dir. If the journal is gone for good, make that folder, empty.`,
      );
    }
    try {
      for (const log of this.#logs.byId.values()) await findShortSegments(this.#context, log.segments);
      const commits = intactCommits(
        disk,
        folders.journal,
        checkpoint.journal,
        checkpoint.next.sequence,
        () => {
          this.#isPastGap = true;
        },
      );
      await new Replay(this.#context, this.#logs).run(commits, (entry) => this.#admit(entry));
      for (const log of this.#logs.byId.values()) await this.#finish(log);
      await this.#logs.syncFolder();
      await this.#beginJournal();
    } finally {
      await this.#files.close();
    }
  }

  /** Whether the entry applies to what came before it, once any batches that are missing have been made up for. */
  async #admit(entry: Entry): Promise<boolean> {
    const { kind, logId } = entry;
    const { byId } = this.#logs;
    if (kind === EntryKind.highWatermarks) {
      const marks = readPayload<[number, number][]>(entry, isHighWatermarks);
      return marks.every(([id, offset]) => offset <= (byId.get(id)?.end.offset ?? -1));
    }
    if (kind === EntryKind.create) {
      const { replaces } = readPayload<Creation>(entry, isCreation);
      if (replaces === undefined || byId.has(replaces)) return true;
    }
    const log = byId.get(logId);
    if (!log) await this.#noteUnknown(logId);
    if (!log || kind === EntryKind.delete || kind === EntryKind.label) return log !== undefined;
    if (this.#ended.has(logId)) return false;
    if (kind === EntryKind.trim) return readPayload<number>(entry, isCount) <= log.end.offset;
    const fits = isBatch(entry) ? await this.#reach(log, entry) : await this.#fitsChange(log, entry);
    if (!fits) this.#ended.add(logId);
    return fits;
  }

  async #noteUnknown(logId: number): Promise<void> {
    if (this.#ended.has(logId)) return;
    this.#ended.add(logId);
    this.#logs.nextLogId = Math.max(this.#logs.nextLogId, logId + 1);
    const { folders, report } = this.#options;
    const message = `The creation of log ${logId} was in a lost commit, so its partition starts empty here. Its folder, which ends in ".${logId}", moves to ${asideFolder(folders)} at the next start.`;
    await report({ status: 'lost', part: 'journal', file: folders.journal, message });
  }

  async #fitsChange(log: PartitionLog, entry: Entry): Promise<boolean> {
    if (entry.kind === EntryKind.truncate) {
      const { offset } = readPayload<Cut>(entry, isCut);
      await this.#adopt(log, offset);
      return offset >= log.start.offset && offset < log.end.offset;
    }
    if (entry.kind !== EntryKind.swap) return true;
    const { baseOffset, endOffset } = readPayload<Swap>(entry, isSwap).segment;
    const { segments } = log;
    return (
      segments.some((each) => each.baseOffset === baseOffset) &&
      segments.some(({ end }) => end.offset === endOffset)
    );
  }

  /** Brings the log's end to where this batch starts, if that can be done. */
  async #reach(log: PartitionLog, { payload, timeMs }: Entry): Promise<boolean> {
    const { baseOffset, leaderEpoch } = readBatchHeader(payload);
    if (log.end.offset < baseOffset) await this.#adopt(log, baseOffset);
    if (this.#isPastGap && this.#mayHideCut(log, leaderEpoch)) return false;
    const startOffset = log.end.offset;
    // Other replicas have those records, so this one must not claim to.
    if (startOffset >= baseOffset || this.#options.isReplicated(log)) return startOffset === baseOffset;
    const open = log.transactions.open().map(({ producerId }) => producerId);
    const filler = fillerBatch(startOffset, baseOffset, leaderEpoch);
    log.append(filler, log.segments.at(-1)?.isSealed ?? true, timeMs, undefined);
    const doubt = ` A marker of producer ${open.join(' or ')} may be among them. Its transaction then stays open, or shares the outcome of the next: see \`tailrace txn partitions\`.`;
    await this.#options.report({
      ...{ status: 'lost', part: 'records', file: this.#options.folders.journal, ...placeOf(log) },
      ...{ startOffset, endOffset: baseOffset },
      message: `${offsetsText(startOffset, baseOffset)} lost with a commit, and readers pass over the hole.${open.length > 0 ? doubt : ''}`,
    });
    return true;
  }

  /** Appends the sound batches that the log's files have past its end. */
  async #adopt(log: PartitionLog, limitOffset: number): Promise<void> {
    const { disk, clock } = this.#context;
    for (let before = -1; before < log.end.offset && log.end.offset < limitOffset; ) {
      before = log.end.offset;
      const next = new Segment(this.#files, log.folder, 0, emptySegment(before, 0));
      const segment = (await disk.sizeOf(next.file.path)) ? next : log.segments.at(-1);
      if (!segment || segment.generation) return;
      const { path } = segment.file;
      const start = { offset: before, position: segment.sizeBytes };
      const end = { offset: limitOffset, position: (await disk.sizeOf(path)) ?? 0 };
      for await (const found of scanFile(disk, path, { start, end, epochs: undefined })) {
        if (!Array.isArray(found)) break;
        const doubtful = found.findIndex(({ header }) => this.#mayHideCut(log, header.leaderEpoch));
        for (const { bytes, position } of doubtful < 0 ? found : found.slice(0, doubtful))
          log.append(bytes, position === 0, clock.now(), undefined);
        await flush(log);
        if (doubtful >= 0) return;
      }
    }
  }

  /**
   * A lost commit may have truncated the log. A leader compares only where a log ends, so with a later epoch on top, the
   * records that were to be cut would pass for its own.
   */
  #mayHideCut(log: PartitionLog, leaderEpoch: number): boolean {
    return log.segments.length > 0 && leaderEpoch !== log.lastEpoch && this.#options.isReplicated(log);
  }

  async #finish(log: PartitionLog): Promise<void> {
    const { folders, report, isReplicated } = this.#options;
    if (!this.#ended.has(log.id)) await this.#adopt(log, Infinity);
    // A replica with peers heals from them, since it has also lost the tombstone floor that it compacted by.
    if (!isReplicated(log)) await redoLostSwaps(this.#files, log, report);
    await flush(log);
    await log.writer.syncSegments(log.end, this.#files.syncs);
    for (const file of log.aborts.unsavedFiles) await file.save();
    await this.#setAsideTheRest(log);
    const rest = isReplicated(log)
      ? 'It gets anything later from its other replicas.'
      : 'If a lost commit had later records, they are gone, and their offsets will be given out again.';
    const message = `The log ends at offset ${log.end.offset}. ${rest}`;
    await report({
      status: 'note',
      part: 'journal',
      file: folders.journal,
      ...placeOf(log),
      endOffset: log.end.offset,
      message,
    });
  }

  async #setAsideTheRest(log: PartitionLog): Promise<void> {
    const { disk, clock } = this.#context;
    if ((await disk.sizeOf(log.folder)) === undefined) return;
    const aside = join(asideFolder(this.#options.folders), `${basename(log.folder)}.${clock.now()}`);
    const last = log.segments.at(-1);
    if (last && (await copyRange(disk, last.file.path, join(aside, 'past-the-end'), last.sizeBytes)))
      await last.cutFile(last.sizeBytes, true);
    const stems = new Set(log.segments.map((segment) => parse(segment.file.path).name));
    const strays = (await disk.list(log.folder)).filter((name) => !stems.has(parse(name).name));
    await moveAll(disk, strays, log.folder, aside);
  }

  async #beginJournal(): Promise<void> {
    const { disk, clock, random } = this.#context;
    const { folders, checkpoint, report } = this.#options;
    const aside = join(folders.journal, `damaged.${clock.now()}`);
    const message = `A new journal takes the place of the damaged one, whose files are kept in ${aside}.`;
    await report({ status: 'lost', part: 'journal', file: folders.journal, message });
    const journal = { ...checkpoint.journal, id: randomId(random) };
    await writeCheckpoint(disk, folders, {
      journal,
      next: FIRST_POINT,
      nextLogId: this.#logs.nextLogId,
      logs: Array.from(this.#logs.byId.values(), (log) => log.state()),
    });
    const names = Array.from({ length: journal.files }, (_, number) => journalFilePath('', number));
    const found = (await disk.list(folders.journal)).filter((name) => names.includes(name));
    await moveAll(disk, found, folders.journal, aside);
    await createJournal(disk, folders.journal, journal);
  }
}

function flush(log: PartitionLog): Promise<void> {
  log.synced = log.end;
  return log.writer.flush();
}

async function moveAll(disk: Disk, names: readonly string[], from: string, to: string): Promise<void> {
  if (names.length === 0) return;
  await makeDurableFolder(disk, to);
  for (const name of names) await disk.rename(join(from, name), join(to, name));
  for (const folder of [to, from]) await mustSync(folder, disk.syncFolder(folder));
}
