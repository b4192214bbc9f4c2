import { checkPartitionCount, invalidTopicField } from '@tailrace/rpc';
import type { Handler } from '../handler.js';
import { onePerKey } from '../lists.js';
import { Nodes } from '../nodes.js';
import { changeAll } from './changes.js';
import { knownTopic, placementOf } from './look-up.js';

export const createPartitions: Handler<'CreatePartitions'> = {
  versions: [0, 3],
  async handle({ topics, timeoutMs, validateOnly }, context) {
    const { core, listener } = context;
    const nodes = new Nodes(core.partitions.cluster, listener);
    const outcomes = await changeAll(context, {
      items: topics,
      timeoutMs,
      keyOf: ({ name }) => name,
      async change({ name, count, assignments }, call) {
        const { partitionCount } = knownTopic(context, 'addPartitions', name).topic;
        checkPartitionCount(count);
        // To the controller this is a repeated call, which succeeds.
        if (count === partitionCount)
          throw invalidTopicField('partitions', `"${name}" already has ${count} partitions.`);
        const placed = assignments?.map(({ brokerIds }, index) =>
          placementOf(nodes, partitionCount + index, brokerIds),
        );
        await call('alterTopic', {
          name,
          setConfig: {},
          resetConfig: [],
          partitions: count,
          placement: placed && { partitions: placed },
          validateOnly,
        });
        return {};
      },
    });
    const results = outcomes.map(({ item, outcome }) => ({ name: item.name, ...outcome }));
    return { results: onePerKey(results, ({ name }) => name) };
  },
};
