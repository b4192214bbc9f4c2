import { KafkaError } from '@tailrace/kafka-protocol';
import { type CallController, changeAll } from '../admin/changes.js';
import { findLeader } from '../data/leaders.js';
import { isFailure } from '../errors.js';
import type { Handler, RequestContext } from '../handler.js';

interface Ending {
  readonly producerId: number;
  readonly producerEpoch: number;
  readonly commit: boolean;
  readonly topic: string;
  readonly partition: number;
}

/**
 * Tailrace's coordinators have their own way to send markers, so this serves only `kafka-transactions abort`. The
 * controller aborts a transaction that hangs, and refuses to tear one that its coordinator will end.
 */
export const writeTxnMarkers: Handler<'WriteTxnMarkers'> = {
  versions: [1, 2],
  async handle({ markers }, context) {
    const items = markers.flatMap(({ producerId, producerEpoch, transactionResult: commit, topics }) =>
      topics.flatMap(({ name: topic, partitionIndexes }) =>
        partitionIndexes.map(
          (partition): Ending => ({ producerId, producerEpoch, commit, topic, partition }),
        ),
      ),
    );
    const outcomes = await changeAll(context, {
      items,
      keyOf: ({ producerId, topic, partition }) => `${producerId}/${partition}/${topic}`,
      async change(ending, call) {
        context.guard.require('alterCluster');
        return { errorCode: await abort(context, ending, call) };
      },
    });
    const errorCodes = outcomes.map(({ outcome }) => outcome.errorCode).values();
    return {
      markers: markers.map(({ producerId, topics }) => ({
        producerId,
        topics: topics.map(({ name, partitionIndexes }) => ({
          name,
          partitions: partitionIndexes.map((partitionIndex) => ({
            partitionIndex,
            errorCode: errorCodes.next().value as number,
          })),
        })),
      })),
    };
  },
};

async function abort(context: RequestContext, ending: Ending, call: CallController): Promise<number> {
  const { producerId, producerEpoch, topic, partition } = ending;
  const leader = findLeader(context, 'describeTopic', { name: topic }, partition);
  if (isFailure(leader)) return leader.errorCode;
  if (ending.commit) return KafkaError.INVALID_REQUEST;
  const open = leader.log.transactions.openOf(producerId);
  if (!open) return KafkaError.NONE;
  if (producerEpoch < open.epoch) return KafkaError.INVALID_PRODUCER_EPOCH;
  await call('abortHangingTransactions', { topic, partition, firstOffset: open.firstOffset });
  return KafkaError.NONE;
}
