import { join, resolve } from 'node:path';
import { TailraceError } from '@tailrace/errors';
import {
  type Disk,
  type FolderLock,
  makeDurableFolder,
  mustSync,
  type Random,
  randomId,
  readStateFile,
  writeStateFile,
} from '@tailrace/platform';
import { logsFolder, type ShardFolders, writeCheckpoint } from './checkpoint-file.js';
import { isDiskFull } from './faults.js';
import { FORMAT_VERSIONS } from './format-versions.js';
import { FIRST_POINT, wholeBlocks } from './journal/format.js';
import { createJournal } from './journal/journal-files.js';
import { MAX_SHARDS, type StorageLimits } from './limits.js';
import { isIdentity } from './shapes.js';

const FORMAT = { kind: 'data-directory', version: FORMAT_VERSIONS.identity, hasShape: isIdentity };
/** Exists while the directory is being created: shards found beside it are empty, and may be made again. */
const UNFINISHED = 'unfinished';
/** On a small file system the journal's files shrink, so that together they take no more than this share. */
const MAX_JOURNAL_SHARE = 1 / 16;
const MIN_JOURNAL_FILE_BYTES = 64 * 1024;

export interface DirectoryIdentity {
  /** Random. It tells a broker that has kept its data from one that came back empty. */
  readonly directoryId: string;
  readonly brokerId: number;
  /** Empty until the broker has first registered. */
  readonly clusterId: string;
  /** The last that the controller gave this directory, or 0. */
  readonly brokerEpoch: number;
  readonly shards: number;
}

interface DirectoryPaths {
  readonly path: string;
  readonly journalPath?: string | undefined;
}

export interface DataDirectoryOptions extends DirectoryPaths {
  readonly disk: Disk;
  readonly random: Random;
  readonly brokerId: number;
  /** What the user asked for, if anything. */
  readonly shards: number | undefined;
  readonly defaultShards: number;
  readonly limits: StorageLimits;
}

/** A broker's folder: locked while in use, and tied to one broker of one cluster. */
export class DataDirectory {
  readonly #options: DataDirectoryOptions;
  readonly #lock: FolderLock;
  readonly #isNew: boolean;
  #identity: DirectoryIdentity;

  static async open(options: DataDirectoryOptions): Promise<DataDirectory> {
    const { disk, path } = options;
    if ((await disk.sizeOf(identityPath(options))) === undefined)
      await makeDurableFolder(disk, resolve(path));
    const lock = await disk.lock(path);
    try {
      const stored = await readIdentity(disk, options);
      if (stored) checkIdentity(stored, options);
      const identity = stored ?? (await create(options));
      await finishCreation(options);
      const directory = new DataDirectory(options, lock, identity, !stored);
      for (let shard = 0; shard < identity.shards; shard++) await directory.#finishAbandoning(shard);
      return directory;
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  private constructor(
    options: DataDirectoryOptions,
    lock: FolderLock,
    identity: DirectoryIdentity,
    isNew: boolean,
  ) {
    this.#isNew = isNew;
    this.#options = options;
    this.#lock = lock;
    this.#identity = identity;
  }

  get identity(): DirectoryIdentity {
    return this.#identity;
  }

  shardFolders(shard: number): ShardFolders {
    return { ...shardFolders(this.#options, this.#identity.directoryId, shard), isNew: this.#isNew };
  }

  async noteRegistration(clusterId: string, brokerEpoch: number): Promise<void> {
    if (this.#identity.clusterId !== '' && this.#identity.clusterId !== clusterId) {
      throw wrong(
        `${this.#options.path} belongs to cluster ${this.#identity.clusterId}, not to ${clusterId}.`,
      );
    }
    const identity = { ...this.#identity, clusterId, brokerEpoch };
    try {
      await writeIdentity(this.#options.disk, this.#options, identity);
    } catch (error) {
      // A broker must start on a full disk. An older epoch here only makes its replicas unsure at the next start.
      if (!isDiskFull(error) || this.#identity.clusterId === '') throw error;
    }
    this.#identity = identity;
  }

  /** Makes a shard empty. Its old folders stay beside the new ones, with ".abandoned." in their names. */
  async abandonShard(shard: number): Promise<void> {
    await makeDurableFolder(this.#options.disk, this.#abandoningMark(shard));
    await this.#finishAbandoning(shard);
  }

  close(): Promise<void> {
    return this.#lock.release();
  }

  #abandoningMark(shard: number): string {
    return resolve(this.#options.path, `abandoning-${shard}`);
  }

  async #finishAbandoning(shard: number): Promise<void> {
    const { disk, random, path } = this.#options;
    if ((await disk.sizeOf(this.#abandoningMark(shard))) === undefined) return;
    await mustSync(path, disk.syncFolder(path));
    const folders = this.shardFolders(shard);
    const suffix = `.abandoned.${randomId(random).slice(0, 8)}`;
    for (const folder of [folders.data, folders.journal]) {
      if ((await disk.sizeOf(folder)) !== undefined) await disk.rename(folder, folder + suffix);
    }
    await createShard(this.#options, folders, this.#identity.shards);
    await disk.remove(this.#abandoningMark(shard));
    await mustSync(path, disk.syncFolder(path));
  }
}

function checkIdentity(stored: DirectoryIdentity, { path, brokerId, shards }: DataDirectoryOptions): void {
  if (stored.brokerId !== brokerId) {
    throw wrong(
      `${path} belongs to broker ${stored.brokerId}, not to broker ${brokerId}. Check --id and --data.`,
    );
  }
  if (shards !== undefined && shards !== stored.shards) {
    throw wrong(
      `${path} was created with --shards ${stored.shards}, and that cannot change. Leave the flag out, or use a ` +
        'new data directory.',
    );
  }
}

/** The identity is written last, so a directory that has one is complete and anything missing from it is a loss. */
async function create(options: DataDirectoryOptions): Promise<DirectoryIdentity> {
  const { disk, random, path, brokerId } = options;
  const directoryId = randomId(random);
  const identity = {
    directoryId,
    brokerId,
    clusterId: '',
    brokerEpoch: 0,
    shards: options.shards ?? options.defaultShards,
  };
  if (identity.shards > MAX_SHARDS)
    throw new TailraceError('INVALID_ARGUMENT', `A broker has at most ${MAX_SHARDS} shards.`);
  const names = await disk.list(path);
  if (!names.includes(UNFINISHED) && names.some((name) => /^shard-\d+$/.test(name))) {
    throw wrong(
      `${path} holds a broker's data, but ${identityPath(options)} is missing. Nothing was changed.`,
    );
  }

  await makeDurableFolder(disk, resolve(path, UNFINISHED));
  for (let shard = 0; shard < identity.shards; shard++) {
    await createShard(options, shardFolders(options, directoryId, shard), identity.shards);
  }
  await writeIdentity(disk, options, identity);
  return identity;
}

async function finishCreation({ disk, path }: DataDirectoryOptions): Promise<void> {
  if ((await disk.sizeOf(join(path, UNFINISHED))) === undefined) return;
  await mustSync(path, disk.syncFolder(path));
  await disk.remove(join(path, UNFINISHED));
  await mustSync(path, disk.syncFolder(path));
}

async function createShard(
  options: DataDirectoryOptions,
  folders: ShardFolders,
  shards: number,
): Promise<void> {
  const { disk, random, limits } = options;
  await makeDurableFolder(disk, logsFolder(folders));
  await makeDurableFolder(disk, folders.journal);
  const { totalBytes } = await disk.space(folders.journal);
  const shareBytes = wholeBlocks((totalBytes * MAX_JOURNAL_SHARE) / shards / limits.journalFiles);
  const journal = {
    id: randomId(random),
    files: limits.journalFiles,
    fileBytes: Math.min(limits.journalFileBytes, Math.max(shareBytes, MIN_JOURNAL_FILE_BYTES)),
  };
  await createJournal(disk, folders.journal, journal);
  await writeCheckpoint(disk, folders, { journal, next: FIRST_POINT, nextLogId: 1, logs: [] });
}

export function shardFolders(
  { path, journalPath }: DirectoryPaths,
  directoryId: string,
  shard: number,
): ShardFolders {
  const data = resolve(path, `shard-${shard}`);
  // Brokers that are given the same journal device get a folder each, and cannot overwrite one another.
  const journal = journalPath ? resolve(journalPath, directoryId, `shard-${shard}`) : join(data, 'journal');
  return { data, journal };
}

export function readIdentity(disk: Disk, paths: DirectoryPaths): Promise<DirectoryIdentity | undefined> {
  return readStateFile<DirectoryIdentity>(disk, identityPath(paths), FORMAT);
}

export function writeIdentity(disk: Disk, paths: DirectoryPaths, identity: DirectoryIdentity): Promise<void> {
  return writeStateFile(disk, identityPath(paths), FORMAT, identity);
}

export function identityPath({ path }: DirectoryPaths): string {
  return join(path, 'identity');
}

function wrong(message: string): TailraceError {
  return new TailraceError('WRONG_DATA_DIRECTORY', message);
}
