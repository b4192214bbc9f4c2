import type * as rpc from '@tailrace/rpc';
import { TransactionState } from '@tailrace/rpc';
import { present } from './descriptions.js';
import { completeList } from './incomplete-list.js';
import type { PartitionName } from './options.js';

/** Of a transactional id's latest transaction. */
export interface TransactionSummary {
  readonly transactionalId: string;
  /** `'empty'` until the producer begins one. `'committing'` and `'aborting'` are decided, but not yet marked everywhere. */
  readonly state: 'empty' | 'open' | 'committing' | 'aborting' | 'committed' | 'aborted';
  readonly producerId: number;
  readonly epoch: number;
  readonly timeoutMs: number;
  /** When it began, in milliseconds since 1970. Null, as is `ageMs`, while the state is `'empty'`. */
  readonly startedMs: number | null;
  readonly ageMs: number | null;
}

export interface TransactionDescription extends TransactionSummary {
  /** Those that it has written to, and that have yet to be marked. */
  readonly partitions: readonly PartitionName[];
  /** Those whose offsets it holds pending. */
  readonly groups: readonly string[];
}

/** A transaction that a partition holds open. */
export interface OpenTransaction extends PartitionName {
  readonly firstOffset: number;
  readonly producerId: number;
  readonly epoch: number;
  /** Null when no coordinator knows the producer. */
  readonly transactionalId: string | null;
  /** No coordinator will end it. Null, within an `IncompleteListError`, when that cannot be told. */
  readonly hanging: boolean | null;
}

const STATES = new Map<TransactionState, TransactionSummary['state']>([
  [TransactionState.TRANSACTION_STATE_EMPTY, 'empty'],
  [TransactionState.TRANSACTION_STATE_OPEN, 'open'],
  [TransactionState.TRANSACTION_STATE_COMMITTING, 'committing'],
  [TransactionState.TRANSACTION_STATE_ABORTING, 'aborting'],
  [TransactionState.TRANSACTION_STATE_COMMITTED, 'committed'],
  [TransactionState.TRANSACTION_STATE_ABORTED, 'aborted'],
]);

export function transactionListOf({
  transactions,
  failures,
}: rpc.ListTransactionsResponse): TransactionSummary[] {
  const consequence = 'Transactions may be missing, because a coordinator gave no answer.';
  return completeList(transactions.map(transactionSummaryOf), failures, consequence);
}

export function transactionOf({
  summary,
  partitions,
  groups,
}: rpc.DescribeTransactionResponse): TransactionDescription {
  return { ...transactionSummaryOf(summary), partitions, groups };
}

export function openTransactionListOf({
  transactions,
  failures,
}: rpc.ListOpenTransactionsResponse): OpenTransaction[] {
  const consequence =
    'Hanging transactions may go unnoticed, because a leader or a coordinator gave no answer.';
  return completeList(transactions.map(openTransactionOf), failures, consequence);
}

export function openTransactionOf(open: rpc.PartitionTransaction): OpenTransaction {
  const { topic, partition, firstOffset, producerId, epoch, transactionalId, hanging } = open;
  return {
    topic,
    partition,
    firstOffset,
    producerId,
    epoch,
    transactionalId: transactionalId || null,
    hanging: hanging ?? null,
  };
}

function transactionSummaryOf(summary: rpc.TransactionSummary | undefined): TransactionSummary {
  const { producer, state, timeoutMs, startedMs, ageMs } = present(summary);
  const { transactionalId, producerId, epoch } = present(producer);
  return {
    transactionalId,
    state: present(STATES.get(state)),
    producerId,
    epoch,
    timeoutMs,
    startedMs: startedMs ?? null,
    ageMs: ageMs ?? null,
  };
}
