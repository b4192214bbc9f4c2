import { TailraceError } from '@tailrace/errors';
import { KafkaError, type RequestOf, type ResponseInput, ZERO_UUID } from '@tailrace/kafka-protocol';
import { abortable } from '@tailrace/platform';
import { isInternalTopic, isTopicName, type Partition, type TopicView } from '@tailrace/rpc';
import { kafkaFailure } from '../errors.js';
import type { Handler, RequestContext } from '../handler.js';
import { type KafkaNode, kafkaClusterId, NO_NODE, Nodes } from '../nodes.js';
import { clusterOperations, topicOperations } from '../operations.js';

/**
 * Kafka takes about this long to miss a broker, and @platformatic/kafka relies on that: it gives up a coordinator that it
 * fails to reach, but waits for ever for one that is no longer listed.
 */
const LISTED_AFTER_DEPARTURE_MS = 10_000;

type TopicEntry = ResponseInput<'Metadata'>['topics'][number];
/** A topic, or what to say in its place. */
type Found = TopicView | TopicEntry;

export const metadata: Handler<'Metadata'> = {
  versions: [0, 13],
  async handle(request, context) {
    const { core, listener } = context;
    const clusterId = kafkaClusterId(core.membership.clusterId);
    const found = await findTopics(request, context);
    const { cluster, departures } = core.partitions;
    const nodes = new Nodes(cluster, listener);
    const listed = new Set(
      nodes.all.filter(({ brokerId }) => departures.wasLiveWithin(brokerId, LISTED_AFTER_DEPARTURE_MS)),
    );
    const allowed = (name: string) =>
      request.includeTopicAuthorizedOperations && {
        topicAuthorizedOperations: topicOperations(context, name),
      };
    const topics = found.map((each): TopicEntry => {
      if (!('topic' in each)) return each.name === null ? each : { ...each, ...allowed(each.name) };
      return {
        name: each.topic.name,
        topicId: each.topic.id,
        isInternal: isInternalTopic(each.topic.name),
        partitions: each.partitions.map((partition) => describePartition(partition, nodes, listed)),
        ...allowed(each.topic.name),
      };
    });
    return {
      brokers: [...listed],
      clusterId,
      controllerId: nodes.controllerId(core.brokerId),
      topics,
      ...(request.includeClusterAuthorizedOperations && {
        clusterAuthorizedOperations: clusterOperations(context),
      }),
    };
  },
};

async function findTopics(
  { topics, allowAutoTopicCreation }: RequestOf<'Metadata'>,
  { core, guard, version, signal }: RequestContext,
): Promise<Found[]> {
  const { cluster } = core.partitions;
  const isShown = (name: string) => guard.may('describeTopic', name);
  if (topics === null || (version === 0 && topics.length === 0))
    return [...cluster.topics.values()].filter(({ topic }) => isShown(topic.name));

  const ids = new Set(topics.map(({ topicId }) => topicId).filter((id) => id !== ZERO_UUID));
  if (version < 12 && (ids.size > 0 || topics.some(({ name }) => name === null))) {
    const errorCode = KafkaError.INVALID_REQUEST;
    return topics.map(({ name, topicId }) => ({ errorCode, name, topicId, partitions: [] }));
  }
  if (ids.size > 0) {
    return Array.from(ids, (topicId) => {
      const view = cluster.topics.get(topicId);
      if (view && isShown(view.topic.name)) return view;
      const errorCode = view ? KafkaError.TOPIC_AUTHORIZATION_FAILED : KafkaError.UNKNOWN_TOPIC_ID;
      return { errorCode, name: null, topicId, partitions: [] };
    });
  }

  const names = [...new Set(topics.map(({ name }) => name ?? ''))];
  const creating = core.createMissing(
    allowAutoTopicCreation ? names.filter(isTopicName).filter(isShown) : [],
    guard,
    signal,
  );
  const failures = await abortable(creating, signal).catch(() => undefined);
  return names.map((name) => {
    if (!isShown(name)) return { errorCode: KafkaError.TOPIC_AUTHORIZATION_FAILED, name, partitions: [] };
    return (
      cluster.topicNamed(name) ?? { errorCode: whyMissing(name, failures?.get(name)), name, partitions: [] }
    );
  });
}

function whyMissing(name: string, failureToCreate: unknown): number {
  if (!isTopicName(name)) return KafkaError.INVALID_TOPIC_EXCEPTION;
  if (failureToCreate === undefined) return KafkaError.UNKNOWN_TOPIC_OR_PARTITION;
  const isFinal = failureToCreate instanceof TailraceError && !failureToCreate.retriable;
  return isFinal ? kafkaFailure(failureToCreate).errorCode : KafkaError.LEADER_NOT_AVAILABLE;
}

/** Adds the leader to `listed`: one that the controller cannot hear may well be able to serve its clients. */
function describePartition(partition: Partition, nodes: Nodes, listed: Set<KafkaNode>) {
  const { replicas, leaderEpoch, inSync } = partition;
  const leader = nodes.leaderOf(partition);
  if (leader) listed.add(leader);
  return {
    errorCode: leader ? KafkaError.NONE : KafkaError.LEADER_NOT_AVAILABLE,
    partitionIndex: partition.partition,
    leaderId: leader?.nodeId ?? NO_NODE,
    leaderEpoch,
    replicaNodes: replicas.map((replica) => nodes.idOf(replica)),
    isrNodes: nodes.idsOf(partition, inSync),
    offlineReplicas: replicas
      .filter((replica) => !nodes.of(replica)?.live)
      .map((replica) => nodes.idOf(replica)),
  };
}
