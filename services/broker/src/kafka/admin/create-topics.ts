import { KafkaError, type RequestOf } from '@tailrace/kafka-protocol';
import { randomId } from '@tailrace/platform';
import {
  type CreateTopicRequest,
  checkPartitionCount,
  checkReplicaCount,
  checkSettingName,
  invalidTopicField,
  type Topic,
} from '@tailrace/rpc';
import { KafkaRefusal } from '../errors.js';
import type { Handler } from '../handler.js';
import { onePerKey } from '../lists.js';
import { Nodes } from '../nodes.js';
import { changeAll } from './changes.js';
import { topicEntries } from './config-entries.js';
import { placementOf } from './look-up.js';

type Wanted = RequestOf<'CreateTopics'>['topics'][number];

const USE_DEFAULT = -1;

export const createTopics: Handler<'CreateTopics'> = {
  versions: [2, 7],
  async handle({ topics, timeoutMs, validateOnly }, context) {
    const { core, guard, listener } = context;
    const nodes = new Nodes(core.partitions.cluster, listener);
    const outcomes = await changeAll(context, {
      items: topics,
      timeoutMs,
      keyOf: ({ name }) => name,
      async change(wanted, call) {
        const created = await call('createTopic', {
          name: wanted.name,
          ...layoutOf(wanted, nodes),
          config: configOf(wanted),
          ifNotExists: false,
          requestId: randomId(core.random),
          validateOnly,
        });
        const topic = created.topic as Topic;
        if (!guard.may('describeTopicSettings', topic.name))
          return { topicId: topic.id, topicConfigErrorCode: KafkaError.TOPIC_AUTHORIZATION_FAILED };
        return {
          topicId: topic.id,
          numPartitions: topic.partitionCount,
          replicationFactor: topic.replicaCount,
          configs: topicEntries(topic),
        };
      },
    });
    const results = outcomes.map(({ item, outcome }) => ({ name: item.name, ...outcome }));
    return { topics: onePerKey(results, ({ name }) => name) };
  },
};

function layoutOf(
  { numPartitions, replicationFactor, assignments }: Wanted,
  nodes: Nodes,
): Pick<CreateTopicRequest, 'partitions' | 'replicas' | 'placement'> {
  const partitions = numPartitions === USE_DEFAULT ? undefined : numPartitions;
  const replicas = replicationFactor === USE_DEFAULT ? undefined : replicationFactor;
  if (assignments.length === 0) {
    // The controller's API cannot carry a negative count.
    if (replicas !== undefined) checkReplicaCount(replicas);
    if (partitions !== undefined) checkPartitionCount(partitions);
    return { partitions, replicas };
  }
  if (partitions !== undefined || replicas !== undefined) {
    throw new KafkaRefusal(
      'INVALID_REQUEST',
      'With a manual assignment, give -1 for the partition count and the replication factor.',
    );
  }
  checkPartitionCount(assignments.length);
  const placed = assignments.map(({ partitionIndex, brokerIds }) =>
    placementOf(nodes, partitionIndex, brokerIds),
  );
  return {
    partitions: placed.length,
    replicas: placed[0]?.replicas.length,
    placement: { partitions: placed },
  };
}

function configOf({ configs }: Wanted): Record<string, string> {
  const config: Record<string, string> = {};
  for (const { name, value } of configs) {
    checkSettingName(name);
    if (value === null) throw invalidTopicField('config', `${name} needs a value.`);
    config[name] = value;
  }
  return config;
}
