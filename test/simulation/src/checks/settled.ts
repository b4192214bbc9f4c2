import {
  compareCompactedLogs,
  compareStoredLogs,
  type KeyHistory,
  readStoredRecords,
  type StoredReplica,
  Violation,
} from '@tailrace/checker';
import { TailraceError } from '@tailrace/errors';
import type { Partition } from '@tailrace/rpc';
import { DATA_DIRECTORY } from '../cluster/broker-node.js';
import { type Cluster, TOPIC } from '../cluster/cluster.js';
import { insist } from '../cluster/operator.js';
import { describe } from './metadata.js';

/** Waits until every broker is live, every move has ended and every replica is in sync. */
export async function awaitFullHealth(cluster: Cluster): Promise<void> {
  await insist(cluster, 'see the cluster healthy', async () => {
    const health = await cluster.admin.describeCluster({});
    const problems = Object.entries({
      'brokers that are not live':
        cluster.brokers.length - health.brokers.filter(({ broker }) => broker?.live).length,
      'offline partitions': health.offline?.count,
      'under-replicated partitions': health.underReplicated?.count,
      'moving partitions': health.movingPartitionCount,
    }).filter(([, count]) => count);
    if (problems.length === 0) return;
    const counts = problems.map(([what, count]) => `${what}: ${count}`);
    throw new TailraceError(
      'UNAVAILABLE',
      [...counts, ...cluster.metadata.partitions.map(describe)].join('; '),
    );
  });
}

/** Stops the brokers cleanly, so that their segments hold all their records. */
export async function stopCluster(cluster: Cluster): Promise<void> {
  const forever = () => new Promise(() => {});
  for (const controller of cluster.controllers) void controller.stop('kill', forever);
  const exits = cluster.brokers.map(({ process }) => process?.killed);
  for (const broker of cluster.brokers) void broker.stop('clean stop', forever);
  await Promise.all(exits);
}

/** The in-sync replicas of the main topic must be alike byte for byte. */
export async function compareReplicas(cluster: Cluster, endOffsets: readonly number[]): Promise<void> {
  for (const [partition, endOffset] of endOffsets.entries()) {
    const { inSync, minInSync, deletedBelow } = cluster.metadata.partitions[partition] as Partition;
    if (inSync.length < minInSync)
      throw new Violation('no progress', `${TOPIC}/${partition} fell out of sync again.`);
    const replicas = soundReplicas(cluster, inSync);
    await compareStoredLogs(replicas, { topic: TOPIC, partition, startOffset: deletedBelow, endOffset });
  }
}

interface Located {
  readonly topic: string;
  readonly partition: number;
  readonly endOffset: number;
  readonly inSync: readonly number[];
}

/** Where a partition ends and who holds it. */
export function locate(cluster: Cluster, topic: string, partition: number): Promise<Located> {
  return insist(
    cluster,
    `describe ${topic}`,
    async () => {
      const { partitions } = await cluster.admin.describeTopic({ name: topic });
      const state = partitions[partition];
      const [offsets] = (await cluster.admin.listOffsets({ topic, partitions: [partition] })).partitions;
      if (!state || !offsets || offsets.failure)
        throw new TailraceError('UNAVAILABLE', `${topic} has no end.`);
      return { topic, partition, endOffset: offsets.endOffset, inSync: state.inSync };
    },
    ['UNKNOWN_TOPIC'],
  );
}

/** The replicas must agree on every key, with each other and the history. Resolves with the most records that one has shed. */
export async function compareCompactedReplicas(
  cluster: Cluster,
  log: Located,
  history?: KeyHistory,
): Promise<number> {
  const name = `${log.topic}/${log.partition}`;
  const stored = await readStoredRecords(soundReplicas(cluster, log.inSync), log);
  for (const [replica, records] of stored) history?.check(`${name} on ${replica}`, records);
  compareCompactedLogs(name, stored);
  return log.endOffset - Math.min(...[...stored.values()].map(({ length }) => length));
}

function soundReplicas(cluster: Cluster, brokerIds: readonly number[]): StoredReplica[] {
  return brokerIds
    .map((id) => cluster.broker(id))
    .filter(({ isDamaged }) => !isDamaged)
    .map(({ name, machine }) => ({ name, disk: machine.start().disk, dataDirectory: DATA_DIRECTORY }));
}
