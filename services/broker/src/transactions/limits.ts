import { TailraceError } from '@tailrace/errors';
import { quote } from '@tailrace/rpc';

export const MAX_TRANSACTION_TIMEOUT_MS = 15 * 60 * 1000;
/** An id whose producer has done nothing for this long is forgotten. */
export const ID_LIFETIME_MS = 7 * 24 * 60 * 60 * 1000;
const MAX_IDS_PER_COORDINATOR = 100_000;
/** It keeps the change that completes a transaction within one batch. */
const MAX_PARTICIPANTS = 100_000;

export function checkTransactionTimeout(timeoutMs: number): void {
  if (timeoutMs >= 1 && timeoutMs <= MAX_TRANSACTION_TIMEOUT_MS) return;
  throw new TailraceError(
    'INVALID_ARGUMENT',
    `A transaction's timeout cannot be ${timeoutMs} ms. Give one from 1 to ${MAX_TRANSACTION_TIMEOUT_MS} ms.`,
    { field: 'timeoutMs' },
  );
}

export function checkRoomForId(count: number): void {
  if (count < MAX_IDS_PER_COORDINATOR) return;
  throw new TailraceError(
    'INVALID_ARGUMENT',
    `A coordinator has at most ${MAX_IDS_PER_COORDINATOR} transactional ids, and forgets one after 7 idle days. ` +
      'Let producers reuse their ids.',
  );
}

export function checkParticipantCount(id: string, count: number): void {
  if (count <= MAX_PARTICIPANTS) return;
  throw new TailraceError(
    'INVALID_ARGUMENT',
    `A transaction has at most ${MAX_PARTICIPANTS} partitions and groups, and that of ${quote(id)} would have ${count}.`,
  );
}
