import { KafkaError } from '@tailrace/kafka-protocol';
import type { Partition } from '@tailrace/rpc';
import type { Handler } from '../handler.js';
import { Nodes } from '../nodes.js';

export const listPartitionReassignments: Handler<'ListPartitionReassignments'> = {
  versions: [0, 0],
  handle({ topics }, { core, guard, listener }) {
    if (!guard.may('describeCluster'))
      return { errorCode: KafkaError.CLUSTER_AUTHORIZATION_FAILED, topics: [] };
    const { cluster } = core.partitions;
    const nodes = new Nodes(cluster, listener);
    const wanted =
      topics && new Map(topics.map(({ name, partitionIndexes }) => [name, new Set(partitionIndexes)]));
    const listed = Array.from(cluster.topics.values(), ({ topic: { name }, partitions }) => ({
      name,
      partitions: partitions
        .filter(({ partition, target }) => target.length > 0 && (!wanted || wanted.get(name)?.has(partition)))
        .map((partition) => moveOf(nodes, partition)),
    }));
    return {
      topics: listed.filter(
        ({ name, partitions }) => partitions.length > 0 && guard.may('describeTopic', name),
      ),
    };
  },
};

function moveOf(nodes: Nodes, partition: Partition) {
  const idsOutside = (brokerIds: readonly number[]) =>
    partition.replicas
      .filter(({ brokerId }) => !brokerIds.includes(brokerId))
      .map((each) => nodes.idOf(each));
  return {
    partitionIndex: partition.partition,
    replicas: partition.replicas.map((each) => nodes.idOf(each)),
    addingReplicas: idsOutside(partition.origin),
    removingReplicas: idsOutside(partition.target),
  };
}
