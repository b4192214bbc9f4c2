import { advanceSequence, NO_SERIAL } from '@tailrace/records';
import type { Leader } from '../../core/leader.js';
import { findLeader } from '../data/leaders.js';
import { isFailure } from '../errors.js';
import type { Handler } from '../handler.js';
import { answerInTurns, onePerKey } from '../lists.js';

/** Each partition is answered once, so that a short request cannot ask for a huge reply. */
export const describeProducers: Handler<'DescribeProducers'> = {
  versions: [0, 0],
  async handle(request, context) {
    const topics = [];
    for (const { name, partitionIndexes } of onePerKey(request.topics, (topic) => topic.name)) {
      const partitions = await answerInTurns(context, [...new Set(partitionIndexes)], (partitionIndex) => {
        const leader = findLeader(context, 'read', { name }, partitionIndex);
        return { partitionIndex, ...(isFailure(leader) ? leader : { activeProducers: producersOf(leader) }) };
      });
      topics.push({ name, partitions });
    }
    return { topics };
  },
};

function producersOf({ log }: Leader) {
  return log.producers.state().map(({ id, epoch, lastAppendMs, batches, serial = NO_SERIAL }) => {
    const [baseSequence = 0, recordCount = 0] = batches.at(-1) ?? [];
    return {
      producerId: id,
      producerEpoch: epoch,
      lastSequence: recordCount > 0 ? advanceSequence(baseSequence, recordCount - 1) : baseSequence - 1,
      lastTimestamp: lastAppendMs,
      coordinatorEpoch: serial,
      currentTxnStartOffset: log.transactions.openOf(id)?.firstOffset ?? -1,
    };
  });
}
