import { type RequestOf, ZERO_UUID } from '@tailrace/kafka-protocol';
import type { Topic } from '@tailrace/rpc';
import type { Core } from '../../core/core.js';
import { KafkaRefusal } from '../errors.js';
import type { Handler } from '../handler.js';
import { onePerKey } from '../lists.js';
import { changeAll } from './changes.js';
import { knownTopic } from './look-up.js';

type Named = RequestOf<'DeleteTopics'>['topics'][number];

export const deleteTopics: Handler<'DeleteTopics'> = {
  versions: [1, 6],
  async handle({ topics, topicNames, timeoutMs }, context) {
    const keyOf = ({ name, topicId }: Named) => `${topicId}${name ?? ''}`;
    const outcomes = await changeAll(context, {
      items: [...topics, ...topicNames.map((name) => ({ name, topicId: ZERO_UUID }))],
      timeoutMs,
      keyOf,
      async change(named, call) {
        const { name, id: topicId } = topicOf(context.core, named);
        await call('deleteTopic', { name, topicId });
        return { name, topicId };
      },
    });
    const answered = onePerKey(outcomes, ({ item }) => keyOf(item));
    return { responses: answered.map(({ item, outcome }) => ({ ...item, ...outcome })) };
  },
};

function topicOf(core: Core, { name, topicId }: Named): Topic {
  if ((name === null) === (topicId === ZERO_UUID))
    throw new KafkaRefusal('INVALID_REQUEST', "Give either a topic's name or its id.");
  const view = name === null ? core.partitions.cluster.topics.get(topicId) : knownTopic(core, name);
  if (!view) throw new KafkaRefusal('UNKNOWN_TOPIC_ID', 'There is no topic with that id.');
  return view.topic;
}
