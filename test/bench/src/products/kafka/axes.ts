// What the sweep tries. Each list starts with a good guess, and the rest of Kafka's settings stay at
// their defaults, which include acks=all and idempotence.

import type { Settings } from '../../drivers/commands.js';
import type { Workload } from '../../workloads.js';
import type { Jvm } from './deploy.js';
import type { Jdk } from './install.js';
import type { Axes } from './search.js';

const KiB = 2 ** 10;
const MiB = 2 ** 20;
const SIZED_BY_KERNEL = -1;

export function jvmAxes(jdks: readonly [Jdk, ...Jdk[]]): Axes<Jvm> {
  return { jdk: jdks, collector: ['G1', 'Parallel'], brokerHeap: ['1g', '2g', '6g'] };
}

const FEW_PARTITIONS: Axes<Settings> = {
  'max.request.size': [16 * MiB, MiB],
  'batch.size': [256 * KiB, 16 * KiB, 64 * KiB, MiB],
  'linger.ms': [100, 5, 20],
  'buffer.memory': [128 * MiB, 32 * MiB],
  'max.in.flight.requests.per.connection': [5, 1],
  'send.buffer.bytes': [SIZED_BY_KERNEL, 128 * KiB],
};

/**
 * Every partition of every request in flight holds a whole batch.size of the buffer. Once the buffer runs
 * out, the producer sends batches of a record or two and slows twentyfold, so it is never short here.
 */
const MANY_PARTITIONS: Axes<Settings> = {
  'max.request.size': [32 * MiB, 8 * MiB],
  'batch.size': [64 * KiB, 16 * KiB, 256 * KiB],
  'linger.ms': [500, 20, 100, 2000],
  'buffer.memory': [1536 * MiB],
  'max.in.flight.requests.per.connection': [1, 2, 5],
  'send.buffer.bytes': [SIZED_BY_KERNEL],
};

export function hasManyPartitions({ partitions }: Workload): boolean {
  return partitions > 100;
}

export function producerAxes(workload: Workload): Axes<Settings> {
  return hasManyPartitions(workload) ? MANY_PARTITIONS : FEW_PARTITIONS;
}

export const CONSUMER_AXES: Axes<Settings> = {
  'max.partition.fetch.bytes': [4 * MiB, 256 * KiB, MiB, 16 * MiB],
  'fetch.max.bytes': [50 * MiB, MiB, 4 * MiB],
  'max.poll.records': [5000, 500, 100_000],
  'receive.buffer.bytes': [SIZED_BY_KERNEL, 64 * KiB],
  // A fetch that names only finished partitions would otherwise hold up the rest for half a second.
  'fetch.max.wait.ms': [10],
};

/** For brokers that replicate at full speed. Not swept, since each trial would need a new cluster. */
export const REPLICATION_SETTINGS: Settings = {
  // A fetcher syncs its partitions one after another. Not 3, which gives one fetcher all that a broker leads.
  'num.replica.fetchers': 4,
  // Room for all of the largest produce request, so that one round trip replicates it.
  'replica.fetch.max.bytes': 16 * MiB,
  'replica.fetch.response.max.bytes': 32 * MiB,
  'replica.socket.receive.buffer.bytes': SIZED_BY_KERNEL,
};

/** For one broker that coordinates transactions. */
export const TRANSACTION_SETTINGS: Settings = {
  'transaction.state.log.replication.factor': 1,
  'transaction.state.log.min.isr': 1,
  // A transaction's first batch is tried again after this long while the one before is ending. The default is 20.
  'add.partitions.to.txn.retry.backoff.ms': 1,
};
