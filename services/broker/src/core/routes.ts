import { didYouMean, TailraceError, toWireError } from '@tailrace/errors';
import {
  type ClusterView,
  isInternalTopic,
  type PartitionRoute,
  type ShardAddress,
  type TopicRoutes,
  topicSettings,
} from '@tailrace/rpc';
import type { Guard } from './guard.js';

export type ListenerName = 'main' | 'external';

/** Suggestions cost a pass over every topic, so a request for many unknown names gets only a few. */
const MAX_SUGGESTIONS = 3;
const MAX_SHOWN_NAME_LENGTH = 250;

/** Where each partition of these topics is led, at the addresses of one listener. */
export function routesOf(
  cluster: ClusterView,
  names: readonly string[],
  listener: ListenerName,
  guard: Guard,
): { shards: ShardAddress[]; topics: TopicRoutes[] } {
  // A leader that the controller cannot hear may well be able to serve its clients.
  const leaders = new Set<number>();
  const refusals = names.map((name) => refusalToRoute(guard, name));
  for (const name of names.filter((_, index) => !refusals[index]))
    for (const { leader } of cluster.topicNamed(name)?.partitions ?? []) leaders.add(leader);

  const shards: ShardAddress[] = [];
  const firstShardOf = new Map<number, number>();
  for (const broker of cluster.brokers.values()) {
    if (!broker.live && !leaders.has(broker.id)) continue;
    firstShardOf.set(broker.id, shards.length);
    for (const [shard, endpoints] of broker.shards.entries()) {
      shards.push({
        brokerId: broker.id,
        shard,
        endpoint: endpoints[listener] ?? endpoints.main,
        down: !broker.live,
      });
    }
  }

  let suggestions = 0;
  const topics = names.map((name, index): TopicRoutes => {
    if (refusals[index]) return failedRoutes(name, refusals[index]);
    const view = cluster.topicNamed(name);
    if (!view)
      return failedRoutes(
        name,
        unknownTopic(name, suggestions++ < MAX_SUGGESTIONS ? namesFor(guard, cluster) : []),
      );
    const partitions = view.partitions.map(({ replicas, leader, leaderEpoch }): PartitionRoute => {
      const replica = replicas.find(({ brokerId }) => brokerId === leader);
      const firstShard = firstShardOf.get(leader);
      return {
        leader: replica && firstShard !== undefined ? firstShard + replica.shard : -1,
        leaderEpoch,
        brokerId: (replica ?? replicas[0])?.brokerId ?? -1,
      };
    });
    const { maxMessageBytes, compaction } = topicSettings(view.topic.config);
    const compacted = compaction !== undefined;
    return { name, failure: undefined, id: view.topic.id, maxMessageBytes, compacted, partitions };
  });
  return { shards, topics };
}

/** Every user may see where the internal topics are led, since that is how clients find coordinators. */
export function refusalToRoute(guard: Guard, name: string): TailraceError | undefined {
  return isInternalTopic(name) ? undefined : guard.refusal('describeTopic', name);
}

export function failedRoutes(name: string, error: unknown): TopicRoutes {
  return { name, failure: toWireError(error), id: '', maxMessageBytes: 0, compacted: false, partitions: [] };
}

function namesFor(guard: Guard, cluster: ClusterView): string[] {
  return cluster.userTopics().flatMap(({ name }) => (guard.may('describeTopic', name) ? name : []));
}

function unknownTopic(name: string, known: readonly string[]): TailraceError {
  const shown = name.slice(0, MAX_SHOWN_NAME_LENGTH);
  const advice =
    didYouMean(shown, known) || ' Create it with `tailrace topic create` or `Admin.createTopic`.';
  return new TailraceError('UNKNOWN_TOPIC', `There is no topic named ${JSON.stringify(shown)}.${advice}`);
}
