import type { Topic } from '@tailrace/rpc';
import type { Subscriber } from './assignment/assign.js';
import type { SizedTopic } from './assignment/spread.js';
import { MAX_COUNTS } from './limits.js';

export interface TopicSubscriber extends Subscriber {
  readonly topics: readonly Topic[];
}

/**
 * A join that would pass a group's limits is refused, but topics can grow past them afterwards. The group then keeps what
 * it holds, and takes up the rest in order of name for as long as there is room.
 */
export function withinLimits(subscribers: readonly TopicSubscriber[]): {
  subscribers: readonly Subscriber[];
  leftOutCount: number;
} {
  const lists = new Set(subscribers.map(({ topics }) => topics));
  const wanted = new Set<Topic>();
  for (const list of lists) for (const topic of list) wanted.add(topic);
  let wantedCount = 0;
  for (const { partitionCount } of wanted) wantedCount += partitionCount;
  const maxTopics = Math.floor(MAX_COUNTS['members times topics'] / subscribers.length);
  if (wantedCount <= MAX_COUNTS.partitions && wanted.size <= maxTopics)
    return { subscribers, leftOutCount: 0 };

  const taken = new Map<Topic, SizedTopic>();
  let takenCount = 0;
  const take = (topic: Topic, upTo: number) => {
    const before = taken.get(topic)?.partitionCount ?? 0;
    const added = Math.min(upTo - before, MAX_COUNTS.partitions - takenCount);
    if (added <= 0 || (before === 0 && taken.size === maxTopics)) return;
    taken.set(topic, { id: topic.id, partitionCount: before + added });
    takenCount += added;
  };
  const byName = [...wanted].sort((a, b) => (a.name < b.name ? -1 : 1));
  const heldEnds = new Map<string, number>();
  for (const { topicId, partition } of subscribers.flatMap(({ held }) => held))
    heldEnds.set(topicId, Math.max(heldEnds.get(topicId) ?? 0, partition + 1));
  for (const topic of byName) take(topic, Math.min(heldEnds.get(topic.id) ?? 0, topic.partitionCount));
  for (const topic of byName) take(topic, topic.partitionCount);

  const cut = new Map(Array.from(lists, (list) => [list, list.flatMap((topic) => taken.get(topic) ?? [])]));
  return {
    subscribers: subscribers.map((each) => ({ ...each, topics: cut.get(each.topics) ?? [] })),
    leftOutCount: wantedCount - takenCount,
  };
}
