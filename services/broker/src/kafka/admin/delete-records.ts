import { TailraceError } from '@tailrace/errors';
import { isInternalTopic } from '@tailrace/rpc';
import { append } from '../../core/maps.js';
import { KafkaRefusal } from '../errors.js';
import type { Handler, RequestContext } from '../handler.js';
import { onePerKey } from '../lists.js';
import { changeAll } from './changes.js';
import { knownTopic } from './look-up.js';

interface Cut {
  readonly name: string;
  readonly partitionIndex: number;
  readonly offset: number;
}

const HIGH_WATERMARK = -1;

export const deleteRecords: Handler<'DeleteRecords'> = {
  versions: [0, 2],
  async handle({ topics, timeoutMs }, context) {
    const keyOf = ({ name, partitionIndex }: Cut) => `${partitionIndex}/${name}`;
    const cuts = topics.flatMap(({ name, partitions }) => partitions.map((each) => ({ name, ...each })));
    const outcomes = await changeAll(context, {
      items: onePerKey(cuts, keyOf),
      timeoutMs,
      keyOf,
      async change(cut, call) {
        const beforeOffset = offsetOf(context, cut);
        const request = { topic: cut.name, partition: cut.partitionIndex, beforeOffset };
        return { lowWatermark: (await call('deleteRecords', request)).startOffset };
      },
    });

    const byTopic = new Map<string, { partitionIndex: number; lowWatermark: number }[]>();
    for (const { item, outcome } of outcomes) {
      append(byTopic, item.name, { partitionIndex: item.partitionIndex, lowWatermark: -1, ...outcome });
    }
    return { topics: Array.from(byTopic, ([name, partitions]) => ({ name, partitions })) };
  },
};

function offsetOf(context: RequestContext, { name, partitionIndex, offset }: Cut): number {
  const { topic, partitions } = knownTopic(context, 'deleteRecords', name);
  if (!partitions[partitionIndex])
    throw new TailraceError('UNKNOWN_PARTITION', `"${name}" has no partition ${partitionIndex}.`);
  const leader = context.core.partitions.currentLeader(topic.id, partitionIndex);
  // Kafka's tools count on this refusal. The controller has its own for an internal topic.
  if (topic.config['cleanup.policy'] === 'compact' && !isInternalTopic(name))
    throw new KafkaRefusal('POLICY_VIOLATION', `The cleanup.policy of "${name}" does not include delete.`);
  return offset === HIGH_WATERMARK ? leader.endOffset : offset;
}
