// The older protocol's producers name each partition and group to the coordinator before they write to it.
import { KafkaError } from '@tailrace/kafka-protocol';
import { isInternalTopic, type TransactionEnlistRequest } from '@tailrace/rpc';
import { isGroupId } from '../groups/failures.js';
import { hasPartition } from '../groups/topics.js';
import type { Handler, RequestContext } from '../handler.js';
import { fencingNames, transactionErrorCode } from './failures.js';
import { producerOf } from './producer.js';

/** All of the partitions are added, or none. */
export const addPartitionsToTxn: Handler<'AddPartitionsToTxn'> = {
  versions: [0, 3],
  async handle(request, context) {
    const { cluster } = context.core.partitions;
    const { guard } = context;
    const mayTransact = guard.may('transact', request.transactionalId);
    const topics = request.topics.map(({ name, partitions }) => {
      const topic = cluster.topicNamed(name)?.topic;
      const refusalOf = (partition: number) => {
        if (!mayTransact) return KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
        if (isInternalTopic(name) || !guard.may('produce', name))
          return KafkaError.TOPIC_AUTHORIZATION_FAILED;
        return hasPartition(topic, partition) ? undefined : KafkaError.UNKNOWN_TOPIC_OR_PARTITION;
      };
      return { name, topicId: topic?.id ?? '', partitions, refusalOf };
    });
    const errorCode = topics.some(({ partitions, refusalOf }) => partitions.some(refusalOf))
      ? KafkaError.OPERATION_NOT_ATTEMPTED
      : await enlist(context, {
          producer: producerOf(request),
          partitions: topics.flatMap(({ topicId, partitions }) =>
            partitions.map((partition) => ({ topicId, partition })),
          ),
          groups: [],
        });
    return {
      topics: topics.map(({ name, partitions, refusalOf }) => ({
        name,
        partitions: partitions.map((index) => ({
          partitionIndex: index,
          errorCode: refusalOf(index) ?? errorCode,
        })),
      })),
    };
  },
};

export const addOffsetsToTxn: Handler<'AddOffsetsToTxn'> = {
  versions: [0, 4],
  async handle(request, context) {
    if (!isGroupId(request.groupId)) return { errorCode: KafkaError.INVALID_GROUP_ID };
    const additions = { producer: producerOf(request), partitions: [], groups: [request.groupId] };
    return { errorCode: await enlist(context, additions) };
  },
};

async function enlist(
  { core, guard, version }: RequestContext,
  additions: Omit<TransactionEnlistRequest, 'onlyChecks'>,
): Promise<number> {
  try {
    guard.require('transact', additions.producer?.transactionalId ?? '');
    for (const group of additions.groups) guard.require('join', group);
    await core.transactions.enlist({ ...additions, onlyChecks: false });
    return KafkaError.NONE;
  } catch (error) {
    return transactionErrorCode(error, fencingNames(version));
  }
}
