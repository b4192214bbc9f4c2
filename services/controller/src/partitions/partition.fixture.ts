import { Partition } from '@tailrace/rpc';

export const TOPIC_ID = 'a'.repeat(32);

/** On brokers 1, 2 and 3, all in sync and led by 1, unless told otherwise. */
export function partitionWith({ on = [1, 2, 3], ...fields } = {}) {
  return Partition.create({
    topicId: TOPIC_ID,
    replicas: on.map((brokerId) => ({ brokerId, shard: 0 })),
    leader: on[0],
    inSync: on,
    minInSync: 2,
    ...fields,
  });
}

/** The decision that creates a topic `t` with exactly these partitions. */
export function topicWith(...partitions) {
  const replicaCount = partitions[0].replicas.length;
  const topic = { id: TOPIC_ID, name: 't', partitionCount: partitions.length, replicaCount, config: {} };
  const numbered = partitions.map((each, partition) => ({ ...each, partition }));
  return { change: { topics: [{ topic, requestId: '' }], partitions: numbered } };
}
