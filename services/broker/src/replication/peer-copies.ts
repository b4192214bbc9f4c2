import { hasCode } from '@tailrace/errors';
import type { StoredBatches, StoredBatchesRequest } from '@tailrace/rpc';
import { locate, type PartitionLog, type PeerCopy, readIntactBatches } from '@tailrace/storage';
import { asReadFailure } from '../core/read-failure.js';
import type { Replica } from '../core/replica.js';
import type { Peers } from './peers.js';

const MAX_COPIED_BYTES = 2 ** 20;

/** The partition's other live replicas. Any will do, in sync or not, and even one that is damaged somewhere else. */
export function peerCopiesOf({ label, context }: Replica, peers: Peers): PeerCopy[] {
  const { topicId, partition, replicas } = label.partition;
  return replicas
    .filter(({ brokerId }) => brokerId !== context.brokerId && context.isLive(brokerId))
    .map((place) => (offset, maxBytes) => peers.copy(place, { topicId, partition, offset, maxBytes }));
}

/** The other end: this replica's sound batches from that offset on, if it has any. */
export async function readStoredBatches(
  log: PartitionLog | undefined,
  { offset, maxBytes }: StoredBatchesRequest,
): Promise<StoredBatches | undefined> {
  if (!log || offset >= log.end.offset) return undefined;
  // The first batch can be sound where a later one is not.
  for (const runBytes of [Math.min(maxBytes, MAX_COPIED_BYTES), 0]) {
    try {
      const { batches } = await readIntactBatches(log, await locate(log, offset), runBytes);
      return { batches: Buffer.concat(batches), isCompacted: log.isCompacted };
    } catch (error) {
      if (!hasCode(asReadFailure(error), 'CORRUPT_DATA', 'DISK_FAILED')) break;
    }
  }
  return undefined;
}
