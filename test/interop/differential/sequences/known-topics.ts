import type { Sequence } from '../sequence.js';

export const UNKNOWN_TOPIC_ID = 'f'.repeat(32);
export const TIMEOUT_MS = 30_000;

export interface Topic {
  readonly name: string;
  readonly topicId: string;
  readonly partitions: readonly number[];
}

export interface Place {
  readonly topic: Topic;
  readonly partition: number;
}

export function upTo(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

export function settingList(settings: Record<string, string | null>) {
  return Object.entries(settings).map(([name, value]) => ({ name, value }));
}

export async function createTopic(
  s: Sequence,
  suffix: string,
  numPartitions: number,
  settings: Record<string, string> = {},
): Promise<Topic> {
  const name = s.name(suffix);
  const topics = [{ name, numPartitions, replicationFactor: 1, configs: settingList(settings) }];
  await s.call('CreateTopics', { topics, timeoutMs: TIMEOUT_MS });
  const reply = await s.call('Metadata', { topics: [{ name }] }, { version: s.version('Metadata', 10) });
  return { name, topicId: reply?.topics[0]?.topicId as string, partitions: upTo(numPartitions) };
}

export function deleteTopic(s: Sequence, { name }: Topic) {
  return s.call('DeleteTopics', { topicNames: [name], topics: [{ name }], timeoutMs: TIMEOUT_MS });
}

export function placesOf(topics: readonly Topic[]): Place[] {
  return topics.flatMap((topic) => topic.partitions.map((partition) => ({ topic, partition })));
}

/** The mistakes open to any request that names partitions. */
export function wrongPlaces(s: Sequence, topic: Topic): Record<string, Place> {
  const unknown = { name: s.name('unknown'), topicId: UNKNOWN_TOPIC_ID, partitions: [] };
  return {
    'an unknown topic': { topic: unknown, partition: 0 },
    'an unknown partition': { topic, partition: 99 },
    'a negative partition': { topic, partition: -1 },
  };
}

/** Groups places as requests do, with the topic under each name that some API or version gives it. */
export function byTopic<At extends Place, Entry>(places: readonly At[], entryFor: (place: At) => Entry) {
  return [...new Set(places.map((place) => place.topic))].map((topic) => ({
    name: topic.name,
    topic: topic.name,
    topicId: topic.topicId,
    partitions: places.filter((place) => place.topic === topic).map(entryFor),
  }));
}
