import { setTimeout as sleep } from 'node:timers/promises';
import { compareStoredLogs, Violation } from '@tailrace/checker';
import { nodePlatform } from '@tailrace/platform/node';
import type { Cluster } from './cluster.js';
import { BROKERS, brokerName, TOPIC } from './topology.js';

const IN_SYNC_WITHIN_MS = 60_000;

interface PartitionState {
  partition: number;
  replicas: number[];
  inSync: number[];
}

/** Waits for every replica to be in sync, stops the brokers, and compares what they have stored. */
export async function checkReplicas(cluster: Cluster, endOffsets: number[], signal: AbortSignal) {
  const partitions = await allInSync(cluster, signal);
  await Promise.all(cluster.services(BROKERS).map((broker) => broker.stop()));
  for (const { partition, replicas } of partitions) {
    const stored = replicas
      .map(brokerName)
      .map((name) => ({ name, disk: nodePlatform.disk, dataDirectory: cluster.dataDirectory(name) }));
    await compareStoredLogs(stored, { topic: TOPIC, partition, endOffset: endOffsets[partition] as number });
  }
}

async function allInSync(cluster: Cluster, signal: AbortSignal): Promise<PartitionState[]> {
  const deadline = AbortSignal.timeout(IN_SYNC_WITHIN_MS);
  for (;;) {
    const described = await cluster.tailrace('topic', 'describe', TOPIC, '--json');
    const partitions: PartitionState[] = JSON.parse(described).partitions;
    const behind = partitions.filter(({ replicas, inSync }) => inSync.length < replicas.length);
    if (behind.length === 0) return partitions;
    if (deadline.aborted) {
      throw new Violation('no progress', `replicas stay out of sync: ${JSON.stringify(behind)}`);
    }
    await sleep(1000, undefined, { signal });
  }
}
