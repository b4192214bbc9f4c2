import { compareStoredLogs, Violation } from '@tailrace/checker';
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

/** Stops the brokers cleanly, and compares what the in-sync replicas then store. */
export async function compareReplicas(cluster: Cluster, endOffsets: readonly number[]): Promise<void> {
  const forever = () => new Promise(() => {});
  for (const controller of cluster.controllers) void controller.stop('kill', forever);
  const exits = cluster.brokers.map(({ process }) => process?.killed);
  for (const broker of cluster.brokers) void broker.stop('clean stop', forever);
  await Promise.all(exits);

  for (const [partition, endOffset] of endOffsets.entries()) {
    const { inSync, minInSync, deletedBelow } = cluster.metadata.partitions[partition] as Partition;
    if (inSync.length < minInSync)
      throw new Violation('no progress', `${TOPIC}/${partition} fell out of sync again.`);
    const replicas = inSync
      .map((id) => cluster.broker(id))
      .filter(({ isDamaged }) => !isDamaged)
      .map(({ name, machine }) => ({ name, disk: machine.start().disk, dataDirectory: DATA_DIRECTORY }));
    await compareStoredLogs(replicas, { topic: TOPIC, partition, startOffset: deletedBelow, endOffset });
  }
}
