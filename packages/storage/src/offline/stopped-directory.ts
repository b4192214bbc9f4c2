import { join } from 'node:path';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import type { FolderLock, Platform } from '@tailrace/platform';
import { pino } from 'pino';
import {
  type Checkpoint,
  checkpointPath,
  readCheckpoint,
  readCheckpointCopy,
  type ShardFolders,
  writeCheckpoint,
} from '../checkpoint-file.js';
import type { StorageContext } from '../context.js';
import {
  type DirectoryIdentity,
  identityPath,
  readIdentity,
  shardFolders,
  writeIdentity,
} from '../data-directory.js';
import { DEFAULT_STORAGE_LIMITS } from '../limits.js';
import type { PartitionLog } from '../log/partition-log.js';
import { dumpLogs, type StoredRun } from './dump.js';
import type { Finding, Report } from './finding.js';
import { repairShard } from './shard-repair.js';
import { isRefusal, ShardView } from './shard-view.js';
import { countBatch, journalFindings, type Totals, verifyLog } from './verify.js';

const OPEN_FILES = 64;

export interface StoppedDirectoryOptions {
  readonly platform: Pick<Platform, 'disk' | 'clock' | 'random'>;
  readonly path: string;
  readonly journalPath?: string | undefined;
  /** Only the logs of this topic, or this partition, are read. What a shard shares is read in any case. */
  readonly topic?: string | undefined;
  readonly partition?: number | undefined;
}

export interface RepairOptions {
  /** Whether records that have no other replica may be given up. */
  readonly acceptsLoss: boolean;
  readonly report: Report;
  /** Given the label that its owner keeps with a log. */
  isReplicated(label: unknown): boolean;
}

/** A data directory that no broker is using, and none can until this is closed. */
export class StoppedDirectory {
  readonly totals: Totals = { partitions: 0, batches: 0, sizeBytes: 0 };
  readonly #options: StoppedDirectoryOptions;
  readonly #context: StorageContext;
  readonly #lock: FolderLock;

  static async open(options: StoppedDirectoryOptions): Promise<StoppedDirectory> {
    const { platform, path } = options;
    const names = (await platform.disk.sizeOf(path)) === undefined ? [] : await platform.disk.list(path);
    if (!names.includes('identity') && !names.includes('shard-0')) {
      const hint = names.includes('broker-1')
        ? ` Name one of its brokers, such as ${join(path, 'broker-1')}.`
        : '';
      throw new TailraceError('WRONG_DATA_DIRECTORY', `${path} is not a broker's data directory.${hint}`);
    }
    try {
      return new StoppedDirectory(options, await platform.disk.lock(path));
    } catch (cause) {
      if (!hasCode(cause, 'DATA_DIRECTORY_IN_USE')) throw cause;
      const message = `A broker, or another command, is using ${path}, so its files may change at any moment. Stop that first.`;
      throw new TailraceError('DATA_DIRECTORY_IN_USE', message, { cause });
    }
  }

  private constructor(options: StoppedDirectoryOptions, lock: FolderLock) {
    const { disk, clock, random } = options.platform;
    const limits = { ...DEFAULT_STORAGE_LIMITS, openFiles: OPEN_FILES, scrubBytesPerSecond: 0 };
    this.#options = options;
    this.#lock = lock;
    // Only the closing of a file is reported this way, and by then whatever matters has been synced.
    this.#context = { disk, clock, random, limits, logger: pino({ enabled: false }), fail() {} };
  }

  verify(): AsyncGenerator<Finding> {
    const { totals } = this;
    return this.#eachView(async function* (view, logs) {
      for (const log of logs) yield* verifyLog(view.context.disk, log, totals);
      for await (const { bytes } of view.journaledBatches(logs)) countBatch(totals, bytes);
    });
  }

  dump(fromOffset = 0): AsyncGenerator<StoredRun | Finding> {
    return this.#eachView((view, logs) => {
      this.totals.partitions += logs.length;
      return dumpLogs(view, logs, fromOffset);
    });
  }

  async repair({ acceptsLoss, report, isReplicated }: RepairOptions): Promise<void> {
    const { disk } = this.#context;
    const identity = await this.#readIdentity();
    if ('status' in identity) return report(identity);
    for (const folders of this.#shardsOf(identity)) {
      const { checkpoint, fault } = await this.#readCheckpoint(folders);
      if (checkpoint && fault) await writeCheckpoint(disk, folders, checkpoint);
      if (fault) {
        const outcome = checkpoint
          ? 'It was restored from the other copy.'
          : 'Restore the directory from a backup.';
        await report({
          ...fault,
          status: checkpoint ? 'repaired' : 'fault',
          message: `${fault.message} ${outcome}`,
        });
      }
      if (!checkpoint) continue;
      const options = {
        ...{ folders, acceptsLoss, report, totals: this.totals, isSelected: this.#isSelected },
        isReplicated: (log: PartitionLog) => isReplicated(log.label),
        // To the controller, a directory that is behind on its broker epoch may be an old copy.
        markUnsure: () =>
          writeIdentity(disk, this.#options, {
            ...identity,
            brokerEpoch: Math.max(0, identity.brokerEpoch - 1),
          }),
      };
      await repairShard(this.#context, options, checkpoint);
    }
  }

  close(): Promise<void> {
    return this.#lock.release();
  }

  async *#eachView<T>(
    read: (view: ShardView, logs: PartitionLog[]) => AsyncIterable<T>,
  ): AsyncGenerator<T | Finding> {
    const identity = await this.#readIdentity();
    if ('status' in identity) {
      yield identity;
      return;
    }
    for (const folders of this.#shardsOf(identity)) {
      const { checkpoint, fault } = await this.#readCheckpoint(folders);
      if (fault) yield fault;
      if (!checkpoint) continue;
      const view = await ShardView.open(this.#context, folders, checkpoint);
      try {
        yield* journalFindings(view);
        yield* read(view, view.logs.filter(this.#isSelected));
      } finally {
        await view.close();
      }
    }
  }

  #shardsOf({ shards, directoryId }: DirectoryIdentity): ShardFolders[] {
    return Array.from({ length: shards }, (_, shard) => shardFolders(this.#options, directoryId, shard));
  }

  async #readIdentity(): Promise<DirectoryIdentity | Finding> {
    const file = identityPath(this.#options);
    const identity = await orRefusal(readIdentity(this.#context.disk, this.#options));
    if (typeof identity === 'object') return identity;
    return { status: 'fault', part: 'identity', file, message: identity ?? `${file} is missing.` };
  }

  /** With a fault, the checkpoint is whichever of its two files is sound. */
  async #readCheckpoint(
    folders: ShardFolders,
  ): Promise<{ checkpoint?: Checkpoint | undefined; fault?: Finding }> {
    const { disk } = this.#context;
    const both = [
      await orRefusal(readCheckpoint(disk, folders)),
      await orRefusal(readCheckpointCopy(disk, folders)),
    ];
    const checkpoint = both.find((each) => typeof each === 'object');
    const message = both.filter((each) => typeof each === 'string').join(' ');
    if (message === '') return { checkpoint };
    return {
      checkpoint,
      fault: { status: 'fault', part: 'checkpoint', file: checkpointPath(folders), message },
    };
  }

  readonly #isSelected = ({ name }: PartitionLog): boolean => {
    const { topic = name.topic, partition = name.partition } = this.#options;
    return name.topic === topic && name.partition === partition;
  };
}

async function orRefusal<T>(read: Promise<T>): Promise<T | string> {
  try {
    return await read;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return messageOf(error);
  }
}
