import { type TailraceError, toWireError } from '@tailrace/errors';
import {
  type AbortTransactionRequest,
  type AbortTransactionResponse,
  DataCalls,
  type DescribeTransactionRequest,
  type DescribeTransactionResponse,
  type ListTransactionsRequest,
  type ListTransactionsResponse,
  TransactionState,
  type TransactionStatus,
  type TransactionSummary,
} from '@tailrace/rpc';
import type { ControllerOptions } from '../controller-options.js';
import { byPartitionName, compareText } from '../orders.js';
import { transactionCoordinators } from './coordinators.js';
import type { Sources } from './offsets.js';

export interface TransactionSources extends Sources {
  readonly options: Pick<ControllerOptions, 'platform'>;
}

export async function listTransactions(
  sources: TransactionSources,
  { unfinished }: ListTransactionsRequest,
  signal: AbortSignal,
): Promise<ListTransactionsResponse> {
  const { statuses, errors } = await listStatuses(sources, signal);
  const nowMs = sources.options.platform.clock.now();
  const transactions = (unfinished ? statuses.filter(isUnfinished) : statuses)
    .sort((a, b) => compareText(idOf(a), idOf(b)))
    .map((status) => summaryOf(status, nowMs));
  return { transactions, failures: errors.map(toWireError) };
}

export async function describeTransaction(
  sources: TransactionSources,
  { transactionalId }: DescribeTransactionRequest,
  signal: AbortSignal,
): Promise<DescribeTransactionResponse> {
  const status = await inspectTransaction(sources, transactionalId, signal);
  if (!status) throw await unknownTransaction(sources, transactionalId, signal);
  const partitions = status.partitions.flatMap(({ topicId, partition }) => {
    const topic = sources.state.topics.get(topicId)?.topic.name;
    return topic === undefined ? [] : [{ topic, partition }];
  });
  return {
    summary: summaryOf(status, sources.options.platform.clock.now()),
    partitions: partitions.sort(byPartitionName),
    groups: status.groups.sort(compareText),
  };
}

export async function abortTransaction(
  sources: TransactionSources,
  request: AbortTransactionRequest,
  signal: AbortSignal,
): Promise<AbortTransactionResponse> {
  const { transactionalId: id } = request;
  const reply = await transactionCoordinators.call(sources, id, DataCalls.transactionAbort, request, signal);
  if (!reply) throw await unknownTransaction(sources, id, signal);
  return reply;
}

/** Without their partitions and groups. */
export async function listStatuses(
  sources: Sources,
  signal: AbortSignal,
): Promise<{ statuses: TransactionStatus[]; errors: TailraceError[] }> {
  const { replies, errors } = await transactionCoordinators.callAll(
    sources,
    DataCalls.transactionList,
    signal,
  );
  return { statuses: replies.flatMap(({ transactions }) => transactions), errors };
}

/** Undefined when there is no such transactional id. */
export function inspectTransaction(
  sources: Sources,
  id: string,
  signal: AbortSignal,
): Promise<TransactionStatus | undefined> {
  const request = { transactionalId: id };
  return transactionCoordinators.call(sources, id, DataCalls.transactionInspect, request, signal);
}

export function idOf({ producer }: TransactionStatus): string {
  return producer?.transactionalId ?? '';
}

export function isUnfinished({ state }: TransactionStatus): boolean {
  return (
    state === TransactionState.TRANSACTION_STATE_OPEN ||
    state === TransactionState.TRANSACTION_STATE_COMMITTING ||
    state === TransactionState.TRANSACTION_STATE_ABORTING
  );
}

async function unknownTransaction(sources: Sources, id: string, signal: AbortSignal): Promise<TailraceError> {
  return transactionCoordinators.unknown(id, (await listStatuses(sources, signal)).statuses.map(idOf));
}

function summaryOf(
  { producer, state, timeoutMs, startedMs }: TransactionStatus,
  nowMs: number,
): TransactionSummary {
  if (startedMs < 0) return { producer, state, timeoutMs };
  // The coordinator's clock can be ahead.
  return { producer, state, timeoutMs, startedMs, ageMs: Math.max(0, Math.floor(nowMs - startedMs)) };
}
