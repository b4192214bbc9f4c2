import {
  coordinatingPartition,
  GROUPS_TOPIC,
  type PartitionRef,
  type TransactionalProducer,
  TransactionState,
  type TransactionStatus,
} from '@tailrace/rpc';
import type { Core } from '../../core/core.js';
import { compilePattern } from '../../groups/topic-catalog.js';
import { byNamedTopic } from '../groups/topics.js';
import type { Handler } from '../handler.js';
import { answerInTurns } from '../lists.js';
import { transactionErrorCode } from './failures.js';
import { fieldsOf } from './producer.js';

const STATE_NAMES = new Map<TransactionState, string>([
  [TransactionState.TRANSACTION_STATE_EMPTY, 'Empty'],
  [TransactionState.TRANSACTION_STATE_OPEN, 'Ongoing'],
  [TransactionState.TRANSACTION_STATE_COMMITTING, 'PrepareCommit'],
  [TransactionState.TRANSACTION_STATE_ABORTING, 'PrepareAbort'],
  [TransactionState.TRANSACTION_STATE_COMMITTED, 'CompleteCommit'],
  [TransactionState.TRANSACTION_STATE_ABORTED, 'CompleteAbort'],
]);
/** A filter may also name the two that Kafka only passes through. */
const KAFKA_STATES = new Set([...STATE_NAMES.values(), 'PrepareEpochFence', 'Dead']);

/** Each id is answered once, so that a short request cannot ask for a huge reply. */
export const describeTransactions: Handler<'DescribeTransactions'> = {
  versions: [0, 0],
  async handle({ transactionalIds }, context) {
    const { core, guard } = context;
    const describe = async (transactionalId: string) => {
      try {
        guard.require('describeTransaction', transactionalId);
        const status = await core.transactions.inspect({ transactionalId });
        return {
          transactionalId,
          transactionState: stateOf(status),
          transactionTimeoutMs: status.timeoutMs,
          transactionStartTimeMs: status.startedMs,
          ...fieldsOf(status.producer),
          topics: topicsOf(core, status).filter(({ topic }) => guard.may('describeTopic', topic)),
        };
      } catch (error) {
        const errorCode = transactionErrorCode(error, { UNKNOWN_TRANSACTION: 'TRANSACTIONAL_ID_NOT_FOUND' });
        return { transactionalId, errorCode };
      }
    };
    return { transactionStates: await answerInTurns(context, [...new Set(transactionalIds)], describe) };
  },
};

/** Clients ask every node, and each lists the transactional ids that it coordinates. */
export const listTransactions: Handler<'ListTransactions'> = {
  versions: [0, 2],
  async handle({ stateFilters, producerIdFilters, durationFilter, transactionalIdPattern }, context) {
    const { core, guard } = context;
    const [states, producerIds] = [new Set(stateFilters), new Set(producerIdFilters)];
    try {
      const pattern = transactionalIdPattern ? compilePattern(transactionalIdPattern) : undefined;
      const all = await core.transactions.listHere();
      const nowMs = core.clock.now();
      const listed = await answerInTurns(context, all, (status) => {
        const { transactionalId, producerId } = status.producer as TransactionalProducer;
        const transactionState = stateOf(status);
        const isWanted =
          guard.may('describeTransaction', transactionalId) &&
          (states.size === 0 || states.has(transactionState)) &&
          (producerIds.size === 0 || producerIds.has(producerId)) &&
          (durationFilter < 0 || nowMs - status.startedMs > durationFilter) &&
          (!pattern || pattern.matches(transactionalId));
        return isWanted ? [{ transactionalId, producerId, transactionState }] : [];
      });
      return {
        unknownStateFilters: [...states].filter((state) => !KAFKA_STATES.has(state)),
        transactionStates: listed.flat(),
      };
    } catch (error) {
      return {
        errorCode: transactionErrorCode(error, {
          INVALID_ARGUMENT: 'INVALID_REGULAR_EXPRESSION',
          // After a change of leader the same node is asked again: there is no coordinator to look for.
          NOT_LEADER: 'COORDINATOR_LOAD_IN_PROGRESS',
        }),
      };
    }
  },
};

function stateOf({ state }: TransactionStatus): string {
  return STATE_NAMES.get(state) as string;
}

/** As in Kafka, a group shows as its partition of the internal topic. */
function topicsOf({ groups: { topics } }: Core, { partitions, groups }: TransactionStatus) {
  const all: PartitionRef[] = [...partitions];
  const internal = topics.named(GROUPS_TOPIC);
  if (internal) {
    const indexes = new Set(groups.map((group) => coordinatingPartition(group, internal.partitionCount)));
    for (const partition of indexes) all.push({ topicId: internal.id, partition });
  }
  return byNamedTopic(all, topics).map(({ topicName, partitions }) => ({ topic: topicName, partitions }));
}
