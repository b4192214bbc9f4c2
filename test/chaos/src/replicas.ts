import { setTimeout as sleep } from 'node:timers/promises';
import { compareCompactedLogs, compareStoredLogs, readStoredRecords, Violation } from '@tailrace/checker';
import { nodePlatform } from '@tailrace/platform/node';
import { coordinatingPartition, GROUPS_TOPIC } from '@tailrace/rpc';
import type { Cluster } from './cluster.js';
import { BROKERS, brokerName, GROUP, TOPIC } from './topology.js';

const IN_SYNC_WITHIN_MS = 60_000;

interface PartitionState {
  partition: number;
  replicas: number[];
  inSync: number[];
  endOffset: number;
}

/** Waits for every replica to be in sync, stops the brokers, and compares what they have stored. */
export async function checkReplicas(cluster: Cluster, endOffsets: number[], signal: AbortSignal) {
  const partitions = await allInSync(cluster, TOPIC, signal);
  const internal = await allInSync(cluster, GROUPS_TOPIC, signal);
  await Promise.all(cluster.services(BROKERS).map((broker) => broker.stop()));
  const stored = (replicas: number[]) =>
    replicas
      .map(brokerName)
      .map((name) => ({ name, disk: nodePlatform.disk, dataDirectory: cluster.dataDirectory(name) }));
  for (const { partition, replicas } of partitions) {
    await compareStoredLogs(stored(replicas), {
      topic: TOPIC,
      partition,
      endOffset: endOffsets[partition] as number,
    });
  }
  const { partition, replicas, endOffset } = internal[
    coordinatingPartition(GROUP.group, internal.length)
  ] as PartitionState;
  const records = await readStoredRecords(stored(replicas), { topic: GROUPS_TOPIC, partition, endOffset });
  compareCompactedLogs(`${GROUPS_TOPIC}/${partition}`, records);
}

async function allInSync(cluster: Cluster, topic: string, signal: AbortSignal): Promise<PartitionState[]> {
  const deadline = AbortSignal.timeout(IN_SYNC_WITHIN_MS);
  for (;;) {
    const described = await cluster.tailrace('topic', 'describe', topic, '--json');
    const partitions: PartitionState[] = JSON.parse(described).partitions;
    // The end is null while the leader cannot be asked.
    const behind = partitions.filter(
      ({ replicas, inSync, endOffset }) => inSync.length < replicas.length || endOffset === null,
    );
    if (behind.length === 0) return partitions;
    if (deadline.aborted) {
      throw new Violation('no progress', `replicas stay out of sync: ${JSON.stringify(behind)}`);
    }
    await sleep(1000, undefined, { signal });
  }
}
