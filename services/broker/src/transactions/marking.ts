import { TailraceError, toWireError } from '@tailrace/errors';
import { MARKER_BYTES, NO_SERIAL } from '@tailrace/records';
import {
  type CommitResult,
  isInternalTopic,
  type MarkerDelivery,
  type OpenTransactions,
  type PartitionRef,
} from '@tailrace/rpc';
import type { Core } from '../core/core.js';
import type { Leader } from '../core/leader.js';
import { settled } from '../core/waiters.js';
import { withDeadline } from './deadline.js';

const MAX_EPOCH = 2 ** 15 - 1;
/** It is within the time that one shard gives another to answer. */
const COMMIT_TIMEOUT_MS = 3000;

/** A marker that is slow to commit fails by itself. If the whole request timed out, the others would fail with it. */
export function takeMarkers(core: Core, deliveries: readonly MarkerDelivery[]): Promise<CommitResult[]> {
  return withDeadline(core.clock, COMMIT_TIMEOUT_MS, (due) => {
    const late = due.then(() => ({
      failure: toWireError(
        new TailraceError('TIMEOUT', `The marker did not commit within ${COMMIT_TIMEOUT_MS} ms.`),
      ),
    }));
    return Promise.all(deliveries.map((delivery) => Promise.race([takeMarker(core, delivery), late])));
  });
}

/** Ends a transaction in a partition that this shard leads, or a group that it coordinates. */
async function takeMarker(core: Core, delivery: MarkerDelivery): Promise<CommitResult> {
  try {
    checkMarker(delivery);
    if (delivery.partition) await markPartition(core, delivery.partition, delivery);
    else await core.groups.endTransaction(delivery.group, delivery);
    return { failure: undefined };
  } catch (error) {
    if (!(error instanceof TailraceError)) throw error;
    return { failure: toWireError(error) };
  }
}

export function openTransactionsOf(
  { partitions }: Core,
  { topicId, partition }: PartitionRef,
): OpenTransactions {
  try {
    return {
      failure: undefined,
      transactions: partitions.currentLeader(topicId, partition).log.transactions.open(),
    };
  } catch (error) {
    if (!(error instanceof TailraceError)) throw error;
    return { failure: toWireError(error), transactions: [] };
  }
}

function checkMarker({ producerId, epoch, serial }: MarkerDelivery): void {
  if (producerId >= 0 && epoch >= 0 && epoch <= MAX_EPOCH && serial >= NO_SERIAL) return;
  throw new TailraceError('INVALID_ARGUMENT', "A marker's producer id, epoch or serial is out of range.");
}

async function markPartition(
  { store, partitions }: Core,
  at: PartitionRef,
  delivery: MarkerDelivery,
): Promise<void> {
  while (store.mustWait(MARKER_BYTES)) await store.roomChanged();
  const leader = partitions.currentLeader(at.topicId, at.partition);
  // No producer has written there, whatever it asked to add.
  if (isInternalTopic(leader.log.name.topic)) return;
  if (delivery.serial === NO_SERIAL) checkStillOpen(leader, delivery);
  const endOffset = leader.appendMarker(delivery);
  await settled((settle) => leader.whenAcknowledged({ endOffset, settle }, 'all'));
}

function checkStillOpen({ log, replica }: Leader, { producerId, firstOffset }: MarkerDelivery): void {
  if (firstOffset !== undefined && log.transactions.openOf(producerId)?.firstOffset === firstOffset) return;
  throw new TailraceError(
    'INVALID_TRANSACTION_STATE',
    `Producer ${producerId} has no open transaction from offset ${firstOffset} of ${replica.name}.`,
  );
}
