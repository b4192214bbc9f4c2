import { encodeFrame, FrameType } from '@tailrace/protocol';
import type { Traffic } from '../shard/inlet.js';
import type { Link } from '../shard/request-queue.js';

const BETWEEN_BROKERS = new Set<number>([
  FrameType.reconcile,
  FrameType.replicate,
  FrameType.transactionEnlist,
  FrameType.transactionMark,
]);

/** Their replies can be far larger than their requests, and asking again does no harm. */
export const LISTINGS = new Set<number>([
  FrameType.metadata,
  FrameType.groupList,
  FrameType.groupInspect,
  FrameType.transactionList,
  FrameType.transactionInspect,
  FrameType.openTransactions,
]);

export function trafficOf({ peer: { principal } }: Link, type: number): Traffic {
  if (principal?.kind === 'service' || (principal?.kind === 'anyone' && BETWEEN_BROKERS.has(type)))
    return 'peer';
  return type === FrameType.produce ? 'metered' : 'client';
}

/** Tells a client that its requests wait for its quota, so that they do not time out. One notice is queued at most. */
export function throttleNotifier({ socket }: Link): () => void {
  let isQueued = false;
  return () => {
    if (isQueued) return;
    isQueued = true;
    socket.send(encodeFrame({ type: FrameType.throttled, flags: 0, requestId: 0 }, []), () => {
      isQueued = false;
    });
  };
}
