import type { ClusterDescription } from '@tailrace/admin';
import { TailraceError } from '@tailrace/errors';
import {
  formatBrokerState,
  formatBrokers,
  formatCount,
  formatSample,
  formatTable,
} from '../terminal/format.js';
import { print, printJson } from '../terminal/output.js';
import { type AdminFlags, withAdmin } from './with-admin.js';

export async function status(flags: AdminFlags & { check?: boolean }): Promise<void> {
  const cluster = await withAdmin(flags, (admin) => admin.describeCluster());
  await (flags.json ? printJson(cluster) : print(report(cluster)));
  if (flags.check && !cluster.healthy) throw new TailraceError('UNAVAILABLE', 'The cluster is not healthy.');
}

function report(cluster: ClusterDescription): string {
  const { id, controller, topicCount, partitionCount, movingPartitionCount: moving } = cluster;
  const size = `${formatCount(topicCount, 'topic')}, and ${formatCount(partitionCount, 'partition')} counting those of internal topics`;
  const rows = cluster.brokers.map((broker) => [
    broker.id,
    formatBrokerState(broker),
    broker.shards[0]?.address ?? '',
    broker.rack ?? '-',
    broker.shards.length,
    broker.replicaCount,
    broker.leaderCount,
  ]);
  return [
    `Cluster ${id}: ${size}. The active controller is ${controller}.\n`,
    `${formatTable([['BROKER', 'STATE', 'ADDRESS', 'RACK', 'SHARDS', 'REPLICAS', 'LEADS'], ...rows])}\n`,
    ...(cluster.healthy ? ['Healthy.'] : problems(cluster)),
    ...(moving > 0
      ? [`Moving: ${formatCount(moving, 'partition')}. "tailrace cluster moves" lists them.`]
      : []),
  ].join('\n');
}

function* problems(cluster: ClusterDescription): Generator<string> {
  const { brokers, offline, belowMinimum, underReplicated } = cluster;
  if (cluster.needsRecovery) {
    yield `The controllers' metadata is lost or out of date. Waiting for recovery: ${formatBrokers(cluster.waitingBrokers)}.`;
    yield '  When every broker is running, run "tailrace cluster recover".';
    // The rest would describe the outdated metadata.
    return;
  }
  if (brokers.length === 0) yield 'No broker has joined. Start one with "tailrace broker".';
  const down = brokers.filter(({ live }) => !live).map(({ id }) => id);
  if (down.length > 0) {
    yield `Down: ${formatBrokers(down)}.`;
    yield '  Start what is down. For a broker that is gone for good, run "tailrace cluster remove BROKER".';
  }
  if (offline.count > 0) {
    yield `Offline: ${formatSample(offline)}.`;
    yield '  "tailrace cluster elect TOPIC PARTITION" shows which replicas could lead.';
  }
  if (belowMinimum.count > 0)
    yield `Refusing writes, with too few replicas in sync: ${formatSample(belowMinimum)}.`;
  if (underReplicated.count > 0) yield `Under-replicated: ${formatSample(underReplicated)}.`;
}
