import { fromWireError, TailraceError, toWireError } from '@tailrace/errors';
import { NO_SERIAL } from '@tailrace/records';
import {
  type AbortHangingTransactionsRequest,
  type AbortHangingTransactionsResponse,
  DataCalls,
  isInternalTopic,
  type ListOpenTransactionsRequest,
  type ListOpenTransactionsResponse,
  type Partition,
  type PartitionTransaction,
  quote,
} from '@tailrace/rpc';
import { type Asker, TOPIC } from '../guard/asker.js';
import { byPartitionName } from '../orders.js';
import { existingPartition, existingTopic } from '../topics/look-up.js';
import { judgeOpenTransactions } from './hanging.js';
import { type Exchange, passedOn, splitAnswers } from './leader-queries.js';
import type { Sources } from './offsets.js';

export async function listOpenTransactions(
  sources: Sources,
  { topic }: ListOpenTransactionsRequest,
  signal: AbortSignal,
  asker: Asker,
): Promise<ListOpenTransactionsResponse> {
  const { state } = sources;
  const topics = topic === '' ? [...state.topics.values()] : [existingTopic(state, topic)];
  const partitions = topics
    .filter(({ topic: { name } }) => !isInternalTopic(name) && asker.may(TOPIC.read(name)))
    .flatMap((each) => each.partitions);
  const { transactions, errors } = await judgeOpenTransactions(sources, partitions, signal);
  transactions.sort((a, b) => byPartitionName(a, b) || a.firstOffset - b.firstOffset);
  return { transactions, failures: errors.map(toWireError) };
}

export async function abortHangingTransactions(
  sources: Sources,
  request: AbortHangingTransactionsRequest,
  signal: AbortSignal,
): Promise<AbortHangingTransactionsResponse> {
  const partition = existingPartition(sources.state, request);
  const name = `${request.topic}/${request.partition}`;
  const { transactions: open, errors } = await judgeOpenTransactions(sources, [partition], signal);
  if (errors[0])
    throw passedOn(errors[0], `Nothing was aborted, because it is not known what hangs in ${name}.`);
  const transactions = open.filter(({ firstOffset }) => firstOffset === (request.firstOffset ?? firstOffset));
  const [oldest] = transactions.sort((a, b) => a.firstOffset - b.firstOffset);
  const aborted = transactions.filter(({ hanging }) => hanging);
  if (oldest && aborted.length === 0) {
    throw new TailraceError(
      'INVALID_TRANSACTION_STATE',
      `Nothing hangs in ${name}. The transaction that is open there from offset ${oldest.firstOffset} belongs to ` +
        `${quote(oldest.transactionalId)}, whose coordinator will end it. To end it sooner, abort it by that id.`,
    );
  }
  for (const transaction of aborted) {
    const [error] = splitAnswers(await sources.leaders.ask([partition], abortOf(transaction), signal)).errors;
    if (error) throw passedOn(error, `The leader of ${name} did not confirm the abort.`);
  }
  return { aborted };
}

/** The marker keeps the epoch, so it fences nobody, and its first offset keeps it from ending any other transaction. */
function abortOf({ producerId, epoch, firstOffset }: PartitionTransaction): Exchange<true> {
  const marker = { producerId, epoch, serial: NO_SERIAL, commit: false, group: '', firstOffset };
  const markerFor = ({ topicId, partition }: Partition) => ({ ...marker, partition: { topicId, partition } });
  return async (connection, partitions) => {
    const { markers } = await connection.call(DataCalls.transactionMark, {
      markers: partitions.map(markerFor),
    });
    return markers.map(({ failure }) => (failure ? fromWireError(failure) : true));
  };
}
