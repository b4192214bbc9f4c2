import { TailraceError } from '@tailrace/errors';
import { type PartitionPlacement, quote, type TopicView } from '@tailrace/rpc';
import type { Act } from '../../core/guard.js';
import { KafkaRefusal } from '../errors.js';
import type { RequestContext } from '../handler.js';
import type { Nodes } from '../nodes.js';

/** As this shard last heard of it. A change is confirmed only once every live broker has heard. */
export function knownTopic({ core, guard }: RequestContext, act: Act, name: string): TopicView {
  guard.require(act, name);
  const view = core.partitions.cluster.topicNamed(name);
  if (view) return view;
  throw new TailraceError('UNKNOWN_TOPIC', `There is no topic ${quote(name)}.`);
}

/** The shards that a manual assignment's node ids stand for. */
export function placementOf(nodes: Nodes, partition: number, nodeIds: readonly number[]): PartitionPlacement {
  if (nodeIds.length === 0 || nodeIds.length > nodes.all.length) {
    throw new KafkaRefusal(
      'INVALID_REPLICA_ASSIGNMENT',
      `Give partition ${partition} one or more different brokers, of those that the cluster has.`,
    );
  }
  const replicas = nodeIds.map((nodeId) => {
    const node = nodes.withId(nodeId);
    if (!node) throw new KafkaRefusal('INVALID_REPLICA_ASSIGNMENT', `There is no broker ${nodeId}.`);
    return { brokerId: node.brokerId, shard: node.shard };
  });
  return { partition, replicas };
}
