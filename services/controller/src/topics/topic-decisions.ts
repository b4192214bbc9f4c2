import { didYouMean, TailraceError } from '@tailrace/errors';
import {
  type AlterTopicRequest,
  type CreateTopicRequest,
  checkPartitionCount,
  checkReplicaCount,
  checkSettingName,
  checkTopicConfig,
  checkTopicName,
  type DeleteTopicRequest,
  MAX_PARTITIONS,
  type Topic,
  type TopicView,
} from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { Decision } from '../metadata/metadata-writer.js';
import { placePartitions } from './placement.js';

const MAX_REQUEST_ID_LENGTH = 64;

export interface NewTopic {
  readonly topic: Topic;
  readonly requestId: string;
  readonly ifNotExists: boolean;
}

/** Checks all that does not depend on the cluster's state. */
export function newTopic(request: CreateTopicRequest, id: string, defaultReplicas: number): NewTopic {
  const { name, partitions = 1, replicas = defaultReplicas, requestId, ifNotExists } = request;
  checkTopicName(name);
  checkPartitionCount(partitions);
  checkReplicaCount(replicas);
  if (requestId.length > MAX_REQUEST_ID_LENGTH) {
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `A request id has at most ${MAX_REQUEST_ID_LENGTH} characters.`,
    );
  }
  const config = checkTopicConfig(request.config);
  return { topic: { id, name, partitionCount: partitions, config }, requestId, ifNotExists };
}

export function decideCreation(
  state: ClusterState,
  { topic, requestId, ifNotExists }: NewTopic,
): Decision<{ topic: Topic; created: boolean }> {
  const existing = state.topicNamed(topic.name)?.topic;
  if (existing) {
    const repeated = requestId !== '' && requestId === state.requestIdOf(existing.id);
    if (repeated || ifNotExists) return { result: { topic: existing, created: repeated } };
    throw new TailraceError('TOPIC_EXISTS', `The topic "${topic.name}" already exists.`);
  }
  if (state.partitionCount + topic.partitionCount > MAX_PARTITIONS) {
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `A cluster holds at most ${MAX_PARTITIONS} partitions. This one has ${state.partitionCount}, so there is no ` +
        `room for ${topic.partitionCount} more. Ask for fewer, or delete a topic.`,
    );
  }
  const candidates = state
    .liveBrokers()
    .map((broker) => ({ brokerId: broker.id, shardReplicas: state.shardReplicas(broker) }));
  if (candidates.length === 0) {
    throw new TailraceError(
      'NOT_ENOUGH_BROKERS',
      `The topic "${topic.name}" needs a live broker for its replica, and there is none. Start a broker, then try again.`,
    );
  }

  const partitions = placePartitions(candidates, topic.partitionCount).map((replica, partition) => ({
    topicId: topic.id,
    partition,
    replicas: [replica],
    leader: replica.brokerId,
    leaderEpoch: 0,
    inSync: [replica.brokerId],
    partitionEpoch: 0,
  }));
  return { change: { topics: [{ topic, requestId }], partitions }, result: { topic, created: true } };
}

export function decideAlteration(state: ClusterState, request: AlterTopicRequest): Decision<Topic> {
  const given = checkTopicConfig(request.setConfig);
  const { topic: old } = existingTopic(state, request.name);
  const config = { ...old.config, ...given };
  for (const name of request.resetConfig) {
    checkSettingName(name);
    if (name in given) throw new TailraceError('INVALID_ARGUMENT', `${name} cannot be both set and reset.`);
    delete config[name];
  }
  const topic = { ...old, config };
  return { change: { topics: [{ topic, requestId: state.requestIdOf(topic.id) }] }, result: topic };
}

/** The result is the topic that was deleted, if it was not gone already. */
export function decideDeletion(
  state: ClusterState,
  { name, topicId }: DeleteTopicRequest,
): Decision<Topic | undefined> {
  if (topicId !== '' && !state.topics.has(topicId)) return { result: undefined };
  const { topic, partitions } = existingTopic(state, name);
  if (topicId !== '' && topicId !== topic.id) {
    throw new TailraceError('INVALID_ARGUMENT', `The id ${topicId} belongs to another topic than "${name}".`);
  }
  const holders = new Set(partitions.flatMap(({ replicas }) => replicas.map((replica) => replica.brokerId)));
  const tombstone = { topicId: topic.id, version: state.cluster.version + 1, holders: [...holders] };
  return { change: { deletedTopics: [topic], tombstones: [tombstone] }, result: topic };
}

export function existingTopic(state: ClusterState, name: string): TopicView {
  checkTopicName(name);
  const found = state.topicNamed(name);
  if (found) return found;
  const names = Array.from(state.topics.values(), ({ topic }) => topic.name);
  throw new TailraceError('UNKNOWN_TOPIC', `There is no topic "${name}".${didYouMean(name, names)}`);
}
