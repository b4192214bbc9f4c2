import { type RequestOf, ZERO_UUID } from '@tailrace/kafka-protocol';
import type { Topic } from '@tailrace/rpc';
import { KafkaRefusal } from '../errors.js';
import type { Handler, RequestContext } from '../handler.js';
import { changeAll } from './changes.js';
import { knownTopic } from './look-up.js';

type Named = RequestOf<'DeleteTopics'>['topics'][number];

export const deleteTopics: Handler<'DeleteTopics'> = {
  versions: [1, 6],
  async handle({ topics, topicNames, timeoutMs }, context) {
    // Looked up before any is deleted, so that a topic's name and its id count as a repeat.
    const items = [...topics, ...topicNames.map((name) => ({ name, topicId: ZERO_UUID }))].map((named) => ({
      ...named,
      key: identityOf(context, named),
    }));
    const outcomes = await changeAll(context, {
      items,
      timeoutMs,
      keyOf: ({ key }) => key,
      async change(named, call) {
        const { name, id: topicId } = topicOf(context, named);
        await call('deleteTopic', { name, topicId });
        return { name, topicId };
      },
    });
    const answers = new Map<string, Named>();
    for (const { item, outcome } of outcomes) {
      const earlier = answers.get(item.key);
      const topicId = item.topicId === ZERO_UUID ? (earlier?.topicId ?? ZERO_UUID) : item.topicId;
      answers.set(item.key, { name: item.name ?? earlier?.name ?? null, topicId, ...outcome });
    }
    return { responses: [...answers.values()] };
  },
};

function identityOf({ core, guard }: RequestContext, { name, topicId }: Named): string {
  const known = name !== null && topicId === ZERO_UUID && core.partitions.cluster.topicNamed(name);
  return known && guard.may('describeTopic', name) ? known.topic.id : `${topicId}${name ?? ''}`;
}

function topicOf(context: RequestContext, { name, topicId }: Named): Topic {
  if ((name === null) === (topicId === ZERO_UUID))
    throw new KafkaRefusal('INVALID_REQUEST', "Give either a topic's name or its id.");
  if (name !== null) return knownTopic(context, 'describeTopic', name).topic;
  const refusal = context.guard.refusalById('describeTopic', topicId);
  if (refusal) throw refusal;
  const view = context.core.partitions.cluster.topics.get(topicId);
  if (!view) throw new KafkaRefusal('UNKNOWN_TOPIC_ID', 'There is no topic with that id.');
  return view.topic;
}
