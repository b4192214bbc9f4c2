import { lookUpOffsets, type Router } from '@tailrace/connection';
import { DataCalls, TRANSACTIONS_TOPIC, TransactionState } from '@tailrace/rpc';
import { callPartition } from '../call-partition.js';

const UNFINISHED: Partial<Record<TransactionState, string>> = {
  [TransactionState.TRANSACTION_STATE_OPEN]: 'open',
  [TransactionState.TRANSACTION_STATE_COMMITTING]: 'committing',
  [TransactionState.TRANSACTION_STATE_ABORTING]: 'aborting',
};
const LOOKUP_TIMEOUT_MS = 1000;

/** Describes a transaction that a coordinator, or a partition of these topics, has not seen the end of. */
export async function findHanging(
  router: Router,
  topics: readonly { readonly topic: string; readonly partitions: number }[],
): Promise<string | undefined> {
  for (const partition of (await router.topic(TRANSACTIONS_TOPIC)).partitions.keys()) {
    const { response } = await callPartition(
      router,
      TRANSACTIONS_TOPIC,
      partition,
      DataCalls.transactionList,
      {
        partitions: [partition],
      },
    );
    const status = response.transactions.find(({ state }) => UNFINISHED[state]);
    if (status)
      return `the transaction of ${status.producer?.transactionalId} is ${UNFINISHED[status.state]}`;
  }
  const lookups = topics.flatMap(({ topic, partitions }) =>
    Array.from({ length: partitions }, (_, partition) => ({ topic, partition })),
  );
  const offsets = await lookUpOffsets(router, lookups, { timeoutMs: LOOKUP_TIMEOUT_MS });
  const held = offsets.find(({ stableOffset, endOffset }) => stableOffset !== endOffset);
  return held && `${held.topic}/${held.partition} is stable to ${held.stableOffset} of ${held.endOffset}`;
}
