import { basename, join, parse } from 'node:path';
import { makeDurableFolder, mustSync } from '@tailrace/platform';
import { type Checkpoint, logsFolder, readCheckpoint, type ShardFolders } from './checkpoint-file.js';
import type { StorageContext } from './context.js';
import { corrupt, finishAll, isShortage } from './faults.js';
import type { FileCache } from './file-cache.js';
import { readEntries } from './journal/entries.js';
import { type JournalPoint, wholeBlocks } from './journal/format.js';
import { JournalReader } from './journal/journal-reader.js';
import type { PartitionLog } from './log/partition-log.js';
import { baseOffsetOf, type Segment } from './log/segment.js';
import { LogSet } from './log-set.js';

export interface Recovered {
  readonly checkpoint: Checkpoint;
  readonly logs: LogSet;
  readonly next: JournalPoint;
  readonly journalFilesInUse: readonly number[];
  readonly droppedTornCommit: boolean;
}

/**
 * Rebuilds a shard's logs from its checkpoint and journal. Replay writes the same bytes to the same places as the
 * first time, so it cuts only what a truncation did, can be interrupted and run again, and takes time by the journal's size alone.
 */
export async function recover(
  context: StorageContext,
  files: FileCache,
  folders: ShardFolders,
): Promise<Recovered> {
  const { disk } = context;
  const checkpoint = await readCheckpoint(disk, folders);
  // A killed broker may not have synced the checkpoint's rename, and the journal is about to be reused on its word.
  await mustSync(folders.data, disk.syncFolder(folders.data));
  const logs = new LogSet(files, logsFolder(folders), checkpoint);
  const eachLog = (check: (log: PartitionLog) => Promise<void>) =>
    finishAll(Array.from(logs.byId.values(), check));

  // Before replay, which could hide a short file by writing past its end.
  await eachLog((log) => findShortSegments(context, log.segments));
  const reader = new JournalReader(context, folders.journal, checkpoint.journal, checkpoint.next);
  await replay(context, reader, logs);
  // Replay can bring in compacted segments, and never writes to them.
  await eachLog((log) =>
    findShortSegments(
      context,
      log.segments.filter((segment) => segment.generation),
    ),
  );
  for (const log of logs.byId.values()) {
    log.noteDamage();
    if (log.damage) context.logger.error(log.damage.message);
  }
  await eachLog((log) => checkFolder(context, log));
  await setAsideUnknownFolders(context, logs, folders);

  return {
    checkpoint,
    logs,
    next: reader.next,
    journalFilesInUse: reader.filesInUse,
    droppedTornCommit: reader.endsTorn,
  };
}

async function findShortSegments({ disk }: StorageContext, segments: readonly Segment[]): Promise<void> {
  for (const segment of segments) {
    const sizeBytes = await disk.sizeOf(segment.file.path);
    if (sizeBytes === undefined) segment.markDamaged('is missing', 0);
    else if (sizeBytes < segment.sizeBytes)
      segment.markDamaged(`has ${sizeBytes} of its ${segment.sizeBytes} bytes`, sizeBytes);
  }
}

async function replay(context: StorageContext, reader: JournalReader, logs: LogSet): Promise<void> {
  const flushAll = async () => {
    for (const log of logs.byId.values()) log.synced = log.end;
    try {
      await finishAll(Array.from(logs.byId.values(), (log) => log.flush()));
    } catch (error) {
      // The broker must start on a full disk, or nothing could be deleted. The tails wait in memory.
      if (!isShortage(error)) throw error;
    }
  };

  let heldBytes = 0;
  for await (const commit of reader.commits()) {
    for (const entry of readEntries(commit)) {
      const removal = logs.apply(entry);
      if (removal) await removal({ inReplay: true });
    }
    heldBytes += wholeBlocks(commit.length);
    if (heldBytes < context.limits.bufferBytes) continue;
    await flushAll();
    heldBytes = 0;
  }
  await flushAll();
}

/** Only synced batches are ever written to segments, so bytes past a log's end are records that the journal has lost. */
async function checkFolder({ disk }: StorageContext, log: PartitionLog): Promise<void> {
  if ((await disk.sizeOf(log.folder)) === undefined) return;
  const last: Segment | undefined = log.segments.at(-1);
  if (last && ((await disk.sizeOf(last.file.path)) ?? 0) > last.sizeBytes)
    throw journalBehind(last.file.path, log);

  const stems = new Set(log.segments.map((segment) => parse(segment.file.path).name));
  for (const name of await disk.list(log.folder)) {
    const baseOffset = baseOffsetOf(name);
    if (baseOffset === undefined) continue;
    const path = join(log.folder, name);
    if (baseOffset >= log.end.offset) throw journalBehind(path, log);
    // Retention removed it, and a power cut brought it back.
    const isTrimmed = baseOffset < log.start.offset;
    // From one side or the other of a swap. In a damaged log it could be the only copy of some records.
    const isLeftOver = !stems.has(parse(name).name) && !log.damage;
    if (isTrimmed || isLeftOver) await disk.remove(path);
  }
}

function journalBehind(path: string, log: PartitionLog): Error {
  return corrupt(
    `${path} goes on past offset ${log.end.offset}, where the journal and checkpoint end. One of them is damaged ` +
      'or out of date, and acknowledged records would be lost. Nothing was cut.',
  );
}

async function setAsideUnknownFolders(
  context: StorageContext,
  logs: LogSet,
  folders: ShardFolders,
): Promise<void> {
  const { disk, clock, logger } = context;
  const known = new Set(Array.from(logs.byId.values(), (log) => basename(log.folder)));
  const aside = join(folders.data, 'set-aside');
  for (const name of await disk.list(logs.folder)) {
    if (known.has(name)) continue;
    const target = join(aside, `${name}.${clock.now()}`);
    await makeDurableFolder(disk, aside);
    await disk.rename(join(logs.folder, name), target);
    await mustSync(aside, disk.syncFolder(aside));
    logger.warn(
      `${name} in ${logs.folder} belongs to no log that this shard knows. It was moved to ${target}.`,
    );
  }
}
