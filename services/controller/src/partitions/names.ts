import type { Partition } from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';

const MAX_NAMED = 10;

export function keyOf({ topicId, partition }: Pick<Partition, 'topicId' | 'partition'>): string {
  return `${topicId}/${partition}`;
}

export function someOf(items: readonly (string | number)[]): string {
  const named = items.slice(0, MAX_NAMED).join(', ');
  return items.length > MAX_NAMED ? `${named} and ${items.length - MAX_NAMED} more` : named;
}

export function namesOf(state: ClusterState, partitions: readonly Partition[]): string {
  return someOf(
    partitions.map(({ topicId, partition }) => `${state.topics.get(topicId)?.topic.name}/${partition}`),
  );
}
