import { availableParallelism, hostname } from 'node:os';
import { serverPlatform } from '@tailrace/linux';
import { DEFAULT_STORAGE_LIMITS, type StorageLimits } from '@tailrace/storage/limits';
import { Broker, type RunningBroker } from './supervisor/broker.js';
import type { BrokerOptions } from './supervisor/broker-options.js';
import { spawnShardThread } from './supervisor/shard-thread.js';

/** Reading, writing and syncing segments share half of a shard's threads. Its commits have the other half. */
const DISK_LANES = 3;
/** An open index is also a map, and Linux allows a process 65,530 of those by default. */
const MAX_OPEN_FILES = 32_768;
/** Of the descriptors that storage leaves. The rest are for brokers, journals, and files that replies keep open. */
const CLIENTS_SHARE = 2 / 3;

export interface StartBrokerOptions extends BrokerOptions {
  readonly storage?: Partial<StorageLimits> | undefined;
}

/** Starts a broker on this machine, with each shard on a thread of its own. */
export function startBroker(options: StartBrokerOptions): Promise<RunningBroker> {
  // Half of the process's descriptors are left for sockets.
  const descriptors = openFileLimit();
  const forStorage = Math.min(descriptors / 2, MAX_OPEN_FILES);
  const openFiles = options.storage?.openFiles ?? forStorage;
  const poolThreads = Number(process.env.UV_THREADPOOL_SIZE) || 4;
  return Broker.start(options, {
    platform: serverPlatform(),
    defaultShards: Math.max(1, Math.floor(availableParallelism() / 2)),
    hostname: hostname(),
    createShard: spawnShardThread,
    connectionsAllowed: (shards) => Math.floor(((descriptors - forStorage) * CLIENTS_SHARE) / shards),
    limits: (shards) => ({
      ...DEFAULT_STORAGE_LIMITS,
      openFiles: Math.min(DEFAULT_STORAGE_LIMITS.openFiles, Math.floor(openFiles / shards)),
      diskConcurrency: Math.max(1, Math.floor(poolThreads / shards / 2 / DISK_LANES)),
      commitConcurrency: Math.max(1, Math.floor(poolThreads / shards / 2)),
      ...options.storage,
    }),
  });
}

function openFileLimit(): number {
  const report = process.report.getReport() as {
    userLimits?: { open_files: { soft: number | 'unlimited' } };
  };
  return Number(report.userLimits?.open_files.soft) || Infinity;
}
