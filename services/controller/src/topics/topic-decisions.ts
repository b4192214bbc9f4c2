import { TailraceError } from '@tailrace/errors';
import {
  type AlterTopicRequest,
  type CreateTopicRequest,
  checkPartitionCount,
  checkReplicaCount,
  checkSettingName,
  checkTopicConfig,
  checkTopicName,
  type DeleteTopicRequest,
  invalidTopicField,
  type Partition,
  type Placement,
  type Topic,
} from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { Decision } from '../metadata/metadata-writer.js';
import { withTopicMinimum } from '../moves/moves.js';
import { revised } from '../partitions/transitions.js';
import { checkRequestId } from '../request-id.js';
import { existingTopic } from './look-up.js';
import { brokerShortage, newPartitions } from './new-partitions.js';

const GIVEN_COUNT = 'the replicas asked for';
const DEFAULT_COUNT = "the controller's --default-replicas";

export interface NewTopic {
  readonly topic: Topic;
  readonly requestId: string;
  readonly ifNotExists: boolean;
  /** Where its replica count came from, for messages. */
  readonly countSource: string;
  readonly placement: Placement | undefined;
}

/** Checks all that does not depend on the cluster's state. */
export function newTopic(request: CreateTopicRequest, id: string, defaultReplicas: number): NewTopic {
  const { name, partitions = 1, replicas = defaultReplicas, requestId, ifNotExists, placement } = request;
  checkTopicName(name);
  checkPartitionCount(partitions);
  checkReplicaCount(replicas);
  checkRequestId(requestId);
  const config = checkTopicConfig(request.config);
  const topic = { id, name, partitionCount: partitions, replicaCount: replicas, config };
  checkMinimum(topic);
  checkCompactionLags(topic);
  const countSource = request.replicas === undefined ? DEFAULT_COUNT : GIVEN_COUNT;
  return { topic, requestId, ifNotExists, countSource, placement };
}

export function decideCreation(
  state: ClusterState,
  { topic, requestId, ifNotExists, countSource, placement }: NewTopic,
): Decision<{ topic: Topic; created: boolean }> {
  const existing = state.topicNamed(topic.name)?.topic;
  if (existing) {
    const repeated = requestId !== '' && requestId === state.requestIdOf(existing.id);
    if (repeated || ifNotExists) return { result: { topic: existing, created: repeated } };
    throw new TailraceError('TOPIC_EXISTS', `The topic "${topic.name}" already exists.`);
  }
  const shortage = brokerShortage(state, topic, countSource);
  if (shortage) throw shortage;
  const partitions = newPartitions(state, topic, [], placement);
  return { change: { topics: [{ topic, requestId }], partitions }, result: { topic, created: true } };
}

/** A new replica count is only recorded here. Automatic work moves the partitions to it. */
export function decideAlteration(state: ClusterState, request: AlterTopicRequest): Decision<Topic> {
  const given = checkTopicConfig(request.setConfig);
  const { topic: old, partitions: existing } = existingTopic(state, request.name);
  const config = { ...old.config, ...given };
  for (const name of request.resetConfig) {
    checkSettingName(name);
    if (name in given) throw invalidTopicField('config', `${name} cannot be both set and reset.`);
    delete config[name];
  }
  const { partitions: partitionCount = old.partitionCount, replicas: replicaCount = old.replicaCount } =
    request;
  checkPartitionCount(partitionCount);
  checkReplicaCount(replicaCount);
  if (partitionCount < old.partitionCount) {
    throw invalidTopicField(
      'partitions',
      `"${old.name}" has ${old.partitionCount} partitions, and they cannot be removed. Give that many or more.`,
    );
  }
  const topic = { ...old, partitionCount, replicaCount, config };
  checkMinimum(topic);
  checkCompactionLags(topic);

  const addsPartitions = partitionCount > old.partitionCount;
  const shortage =
    (addsPartitions || replicaCount > old.replicaCount) && brokerShortage(state, topic, GIVEN_COUNT);
  if (shortage) throw shortage;
  const partitions = [
    ...existing
      .map((each) => withTopicMinimum(each, topic))
      .filter((each) => each !== existing[each.partition]),
    ...(addsPartitions ? newPartitions(state, topic, existing, request.placement) : []),
  ];
  return {
    change: { topics: [{ topic, requestId: state.requestIdOf(topic.id) }], partitions },
    result: topic,
  };
}

/** The result is the topic that was deleted, if it was not gone already. */
export function decideDeletion(
  state: ClusterState,
  { name, topicId }: DeleteTopicRequest,
): Decision<Topic | undefined> {
  if (topicId !== '' && !state.topics.has(topicId)) return { result: undefined };
  const { topic } = existingTopic(state, name);
  if (topicId !== '' && topicId !== topic.id) {
    throw new TailraceError('INVALID_ARGUMENT', `The id ${topicId} belongs to another topic than "${name}".`);
  }
  // A broker that has not yet heard of a move may hold a replica that no partition lists.
  const tombstone = {
    topicId: topic.id,
    version: state.cluster.version + 1,
    holders: [...state.brokers.keys()],
  };
  return { change: { deletedTopics: [topic], tombstones: [tombstone] }, result: topic };
}

/** `checked` is the partition as it was when `beforeOffset` was found to be within its committed records. */
export function decideRecordDeletion(
  state: ClusterState,
  checked: Partition,
  beforeOffset: number,
): Decision<number> {
  const partition = state.topics.get(checked.topicId)?.partitions[checked.partition];
  if (!partition) throw new TailraceError('UNKNOWN_TOPIC', 'The topic has just been deleted.');
  if (beforeOffset <= partition.deletedBelow) return { result: partition.deletedBelow };
  // An election that accepted data loss can have moved the end back.
  if (partition.leaderEpoch !== checked.leaderEpoch) {
    throw new TailraceError('UNAVAILABLE', "The partition's leader has just changed. Try again.");
  }
  return {
    change: { partitions: [revised(partition, { deletedBelow: beforeOffset })] },
    result: beforeOffset,
  };
}

function checkCompactionLags({ config }: Topic): void {
  const minLagMs = Number(config['min.compaction.lag.ms'] ?? 0);
  const maxLagMs = Number(config['max.compaction.lag.ms'] ?? -1);
  if (maxLagMs < 0 || minLagMs <= maxLagMs) return;
  throw invalidTopicField(
    'config',
    `min.compaction.lag.ms is ${minLagMs}, above max.compaction.lag.ms of ${maxLagMs}. Change one of them.`,
  );
}

function checkMinimum({ config, replicaCount }: Topic): void {
  const minInSync = Number(config['min.insync.replicas'] ?? 1);
  if (minInSync <= replicaCount) return;
  throw invalidTopicField(
    'config',
    `min.insync.replicas is ${minInSync}, above the replica count of ${replicaCount}, so no write could succeed. ` +
      'Lower it, or give more replicas.',
  );
}
