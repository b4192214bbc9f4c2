import { CompactedWorkload, type DriverOptions } from '@tailrace/checker';
import type { Cluster } from '../cluster/cluster.js';
import { createTopic, insist } from '../cluster/operator.js';
import type { World } from '../world.js';

export const COMPACTED_TOPIC = 'table';

/** Settings under which records and tombstones go within seconds. */
export function compactedConfig(world: World): Record<string, string> {
  return {
    'segment.bytes': world.pick(['1024', '2048']),
    'delete.retention.ms': world.pick(['0', '500', '2000']),
    'min.cleanable.dirty.ratio': world.pick(['0', '0.1', '0.5']),
  };
}

/** Waits for an internal topic to be created, and has it compacted within a run. */
export async function shrinkSegments(cluster: Cluster, name: string): Promise<void> {
  const change = { name, setConfig: compactedConfig(cluster.world), resetConfig: [] };
  await insist(cluster, `shrink the segments of ${name}`, () => cluster.admin.alterTopic(change), [
    'UNKNOWN_TOPIC',
  ]);
}

export async function startCompactedTopic(
  cluster: Cluster,
  clients: DriverOptions,
): Promise<CompactedWorkload> {
  const { world } = cluster;
  await createTopic(cluster, COMPACTED_TOPIC, 1, { 'cleanup.policy': 'compact', ...compactedConfig(world) });
  const workload = new CompactedWorkload({ ...clients, topic: COMPACTED_TOPIC });
  workload.failure.catch(world.fail);
  return workload;
}
