import { until } from '../kafka-broker.js';
import type { Sequence } from '../sequence.js';
import type { Side } from '../side.js';

/** Where the newer protocol begins. */
export const NEWER_VERSIONS = { Produce: 12, TxnOffsetCommit: 5, EndTxn: 5 };

export async function transactionStateAt(side: Side, transactionalId: string): Promise<string> {
  const reply = await side.ask('DescribeTransactions', { transactionalIds: [transactionalId] }, 0);
  return reply.transactionStates[0]?.transactionState ?? '';
}

/** Kafka replies to an end before it has written the markers. */
export async function untilEnded(s: Sequence, transactionalId: string): Promise<void> {
  for (const side of s.sides)
    await until(async () => /^(Complete|Empty)/.test(await transactionStateAt(side, transactionalId)));
}
