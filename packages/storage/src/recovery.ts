import { basename, join, parse } from 'node:path';
import { makeDurableFolder, mustSync } from '@tailrace/platform';
import {
  asideFolder,
  type Checkpoint,
  logsFolder,
  readCheckpoint,
  type ShardFolders,
} from './checkpoint-file.js';
import type { StorageContext } from './context.js';
import { corrupt, finishAll } from './faults.js';
import type { FileCache } from './file-cache.js';
import type { JournalPoint } from './journal/format.js';
import { JournalReader } from './journal/journal-reader.js';
import type { PartitionLog } from './log/partition-log.js';
import type { Segment } from './log/segment.js';
import { readSegmentName } from './log/segment-name.js';
import { LogSet } from './log-set.js';
import { Replay } from './replay.js';

export interface Recovered {
  readonly checkpoint: Checkpoint;
  readonly logs: LogSet;
  readonly next: JournalPoint;
  readonly journalFilesInUse: readonly number[];
  readonly droppedTornCommit: boolean;
}

/** What a log's folder holds that is not part of the log. */
export interface Leftovers {
  /** Past the log's end. */
  readonly extraBytes: number;
  remove(): Promise<void>;
}

/**
 * Rebuilds a shard's logs from its checkpoint and journal, in a time that goes by the journal's size alone. It cuts only
 * what a truncation did, and what was written ahead of a commit that never followed.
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
  const replay = new Replay(context, logs);
  if (!folders.isNew) await replay.run(reader.commits());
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
  // A start that is refused must have cut nothing, so every folder is checked before any is tidied.
  const leftovers: Leftovers[] = [];
  await eachLog(async (log) => {
    const found = await checkFolder(context, log, replay.aheadBytes.get(log.id));
    if (found) leftovers.push(found);
  });
  await finishAll(leftovers.map(({ remove }) => remove()));
  await setAsideUnknownFolders(context, logs, folders);

  return {
    checkpoint,
    logs,
    next: reader.next,
    journalFilesInUse: reader.filesInUse,
    // Bytes that were written ahead are the remains of a commit too, and the journal may have lost it without a trace.
    droppedTornCommit: reader.endsTorn || leftovers.some(({ extraBytes }) => extraBytes > 0),
  };
}

export async function findShortSegments(
  { disk }: StorageContext,
  segments: readonly Segment[],
): Promise<void> {
  for (const segment of segments) segment.checkFileSize(await disk.sizeOf(segment.file.path));
}

/** Bytes past a log's end are records that the journal has lost, unless it permitted that many to be written ahead. */
export async function checkFolder(
  { disk, logger }: StorageContext,
  log: PartitionLog,
  aheadBytes: number | undefined,
): Promise<Leftovers | undefined> {
  if ((await disk.sizeOf(log.folder)) === undefined) return undefined;
  const last: Segment | undefined = log.segments.at(-1);
  let extraBytes = last ? Math.max(0, ((await disk.sizeOf(last.file.path)) ?? 0) - last.sizeBytes) : 0;
  if (last && extraBytes > (aheadBytes ?? 0)) throw journalBehind(last.file.path, log);

  const stems = new Set(log.segments.map((segment) => parse(segment.file.path).name));
  const unwanted: string[] = [];
  for (const name of await disk.list(log.folder)) {
    const baseOffset = readSegmentName(name)?.baseOffset;
    if (baseOffset === undefined) continue;
    const path = join(log.folder, name);
    const isAhead = baseOffset >= log.end.offset;
    if (isAhead && name.endsWith('.log')) extraBytes += (await disk.sizeOf(path)) ?? 0;
    if (isAhead && (aheadBytes === undefined || extraBytes > aheadBytes)) throw journalBehind(path, log);
    // Retention removed it, and a power cut brought it back.
    const isTrimmed = baseOffset < log.start.offset;
    // From one side or the other of a swap. In a damaged log it could be the only copy of some records.
    const isLeftOver = !stems.has(parse(name).name) && !log.damage;
    if (isAhead || isTrimmed || isLeftOver) unwanted.push(path);
  }

  const remove = async () => {
    if (extraBytes > 0) {
      logger.warn(
        `${extraBytes} bytes in ${log.folder}, from offset ${log.end.offset}, were written ahead of a commit that ` +
          'is not in the journal, and are dropped. After a crash or power cut this is expected.',
      );
    }
    for (const path of unwanted) await disk.remove(path);
    if (aheadBytes === undefined) return;
    // Durable before a checkpoint ends the permit, even if an interrupted start has already cut.
    await last?.cutFile(last.sizeBytes, true);
    await mustSync(log.folder, disk.syncFolder(log.folder));
  };
  return { extraBytes, remove };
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
  const aside = asideFolder(folders);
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
